"""Turns a stack of regions into lines and curves.

`outlines` is the stage's driver. `loops` walks around each region along the sides of its pixels. `gathering` turns a
loop into points: where the edge shows, `subpixel` places them between pixels by the cover that `coverage` measures, and
where a later region hides it, they lie beneath that region. `fit` finds the fewest pieces that pass near the points,
and `underlap` simplifies the hidden ones. `close_fitting` does all this for one loop after another.

A photograph has too many faint regions for that, so `sketch` draws most of its loops in a quicker way.
"""
