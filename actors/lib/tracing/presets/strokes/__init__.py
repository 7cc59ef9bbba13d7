"""Finds the strokes of a pen in its ink, for the preset `centerline`.

`skeleton` thins the ink to chains of pixels, and `gauging` measures the stroke's true middle and width at each.
`network` joins the chains into a graph, and clears it of the spurs and split crossings that thinning invents. `joining`
decides which arms at each junction are one stroke, and `fitting` gives each stroke its lines and curves.
"""
