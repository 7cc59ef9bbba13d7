"""The drawing model, and the writers of each format."""
