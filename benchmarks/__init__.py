"""Timings and accuracy figures."""
