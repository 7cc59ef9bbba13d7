"""The one writer of canvases."""
