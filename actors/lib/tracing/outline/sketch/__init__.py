"""Outlines a photograph's faint regions quickly.

They are many and small, so a close fit would take most of the time and not be seen. `gates` strings discs along each
loop, as wide as the miss allowed there, and `threading` passes a polygon through them in one sweep. For a still,
`rounding` and `spline` then make smooth curves of the sides that show. `sketching` is the driver. It leaves loops
along a bold contour, or beside transparency, to be fitted closely.
"""
