"""The window."""

from fuzzylab.ui.overrides import guard_overrides

guard_overrides()
