"""Describes a loop of weighted points by few lines, circular arcs and cubic Béziers.

A description has a price: the squared misses of the points, each times its weight, plus one for every number that it
takes to write the path down. `partition` makes a first description by dynamic programming, `least_squares` moves a
path's numbers to where they miss least, and `search` tries the `edits` that change its structure, keeping those that
lower the price. Points are complex numbers, x + iy, in pixels.
"""
