"""Turns a map of regions into whole shapes that lie on top of each other, as a designer would have drawn them.

`borders` walks round each region. `depth` decides which regions are holes, and which of two neighbours is on top.
`completion` continues each shape beneath the ones above it, and joins the pieces of one that another cuts in two.
"""
