"""Divides the pixels into regions."""
