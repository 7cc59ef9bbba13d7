"""Finds the strokes of a pen in its ink, for the preset `centerline`."""
