"""Questions about a model: problems, surfaces, target search."""
