"""The surface viewer."""
