"""Writes, encodes and packs results."""
