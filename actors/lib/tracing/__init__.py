"""Pixels to a drawing."""
