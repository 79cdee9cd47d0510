"""Tuning and simplifying the current system."""
