"""Gets the drawing back from a picture of flat artwork: the few shapes that would render as these very pixels.

`reading` finds how the picture was made and what it shows, as rough shapes in layers (packages `picture` and `layers`).
`fitting` renders those as the picture was made, and moves them until the two match (`comparison`, and `curves`).
`figures` then puts the simplest thing that fits in each shape's place (`forms`), and `emitting` writes the drawing.
`stage` calls these in order. It declines a picture that is not flat artwork, which the region tracer then takes.
"""
