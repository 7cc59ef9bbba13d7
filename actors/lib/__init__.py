"""What the actors compute with, free of messaging."""
