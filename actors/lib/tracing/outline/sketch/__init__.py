"""Outlines a photograph's faint regions quickly.

They are many and small, so a close fit would take most of the time and not be seen. `walkers` follow each region's
outer loop, and `sites` picks some of its sides. `gates` puts a disc on each, as wide as the miss allowed there, and
`threading` passes a polygon through them in one sweep. Those steps work in the lanes of vectors. For a still,
`rounding` and `spline` then make smooth curves of the sides that show. `sketching` is the driver. It leaves holes, and
loops along a bold contour or beside transparency, to be fitted closely.
"""
