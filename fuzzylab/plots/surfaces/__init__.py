"""Figures of an output over its inputs: in relief, as a map, as curves, and pair by pair."""
