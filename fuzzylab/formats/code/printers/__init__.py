"""A printer for each export language."""
