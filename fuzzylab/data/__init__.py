"""Tables, their readers, data sets and splits."""

from fuzzylab.data.readers import DATA_SUFFIXES, read_table, table_from_text
from fuzzylab.data.table import Table, as_table

__all__ = ["DATA_SUFFIXES", "Table", "as_table", "read_table", "table_from_text"]
