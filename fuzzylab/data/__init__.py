"""Tables, their readers, splits and metrics."""

from fuzzylab.data.table import Table, as_table

__all__ = ["Table", "as_table"]
