"""Named, pure edits. Each returns a new system whose rules still mean what they meant."""
