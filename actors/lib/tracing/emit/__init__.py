"""Turns outlines into the shapes of a drawing."""
