"""The rule editor: the rules as a table, as text and as a matrix."""
