"""Terms and rules for a system to start from."""
