"""Gives each region a flat colour or a gradient."""
