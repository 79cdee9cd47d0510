"""The rule viewer: how the rules produce the output at the probe point."""
