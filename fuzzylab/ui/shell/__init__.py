"""The parts of the main window that surround the panels."""
