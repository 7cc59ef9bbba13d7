"""Turns regions into lines and curves."""
