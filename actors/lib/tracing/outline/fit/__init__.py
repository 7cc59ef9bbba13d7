"""Fits lines and curves to a row of points."""
