"""Frees what nothing needs."""
