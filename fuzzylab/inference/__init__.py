"""Models as arrays, and their evaluation."""
