"""Steadies a clip's frames, and finds the patches in which they differ."""
