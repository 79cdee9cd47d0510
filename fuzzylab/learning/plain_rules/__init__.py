"""Plain rules: a sum of a few constant effects, each under at most three conditions in words."""
