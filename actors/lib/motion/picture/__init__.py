"""Compares a stack of figures with a frame's pixels.

`spans` rasterises one figure. `cells` cuts the frame into runs within which no figure's coverage changes, so that
painting a stack takes time in proportion to its edges. `verdicts` says which figures belong in the picture and in what
order, and `edges` how far each should move.
"""
