"""Tables, their readers, splits and metrics."""
