"""Model files, and generated code."""
