"""The membership-function editor."""
