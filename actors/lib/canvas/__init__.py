"""Reads, edits and writes draw.io files."""
