"""Finds the bands that one gradient paints better than flat colours do."""
