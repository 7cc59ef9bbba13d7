"""Turns outlines into the shapes of a drawing.

`shapes` is the stage's driver. `paths` rounds pieces to the drawing's grid, `painted` gives each path its region's
paint, and `backing` lays hidden paint beneath a crowded picture. Geometry stays numbers; only a writer makes text.
"""
