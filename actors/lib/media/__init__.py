"""Reading pictures and clips, and encoding video."""
