"""Importing data, and the data panel."""
