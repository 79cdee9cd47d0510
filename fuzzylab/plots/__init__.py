"""Drawing shared by the panels and the report."""
