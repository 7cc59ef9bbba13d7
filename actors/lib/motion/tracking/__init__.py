"""Finds the same object in frame after frame.

`sweeps` goes through the clip. At each step `aligning` guesses where the last frame's figures have gone, by `matching`
their edges to those of this frame, and `merging` lets them replace the figures that they explain. `ordering` then gives
all trails one paint order.
"""
