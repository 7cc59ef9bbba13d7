"""Describes a loop of weighted points by few lines, circular arcs and cubic Béziers.

A description has a price: the squared misses of the points, each times its weight, plus one for every number that it
takes to write the path down. `partition` makes a first description by dynamic programming, `least_squares` moves a
path's numbers to where its `misses` are least, and `search` tries the `edits` that change its structure, keeping those
that lower the price. Points are complex numbers, x + iy, in pixels.

The outliner fits one curve at a time between fixed ends, which is quicker. Here the nodes move too, under smooth joins
and alignments, so the two share only their geometry and their Douglas–Peucker.
"""
