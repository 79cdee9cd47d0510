"""Starting systems, trainers and tuning."""
