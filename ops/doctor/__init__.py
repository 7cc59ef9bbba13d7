"""Finds what is wrong with a workspace or an installation, and mends a damaged log."""
