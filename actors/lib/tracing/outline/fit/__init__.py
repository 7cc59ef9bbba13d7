"""Fits a row of points with few lines and curves. Each point says by how much the path may miss it.

`sequence` runs the steps in order. `stairs` and `noise` smooth what is not the drawing's own form, and `corners`
rebuilds the corners that pixels round off. `polygon` picks the points at which pieces may meet, and `lines` finds the
polygon's sides that are truly straight. `curves` covers the rest with the longest curves that `bezier` can fit.

A miss is measured in units of what the point allows, so a piece fits if its worst miss is at most 1.
"""
