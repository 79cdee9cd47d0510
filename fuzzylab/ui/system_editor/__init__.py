"""The FIS editor: the diagram of a system, and edits of its variables."""
