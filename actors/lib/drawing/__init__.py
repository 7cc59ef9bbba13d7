"""The drawing model, and the writers of each format.

A drawing is a list of shapes in paint order (`model`). Its geometry is whole numbers on a grid (`paths`), and stays
numbers until a writer needs text (`path_data`). `grid` builds shapes from coordinates in pixels, `table` keeps
thousands of them in columns, and `stored` packs those for the disk. The rasteriser and Lottie see every outline as
cubic `curves`, which `flatten` turns into straight pieces and `stroking` widens. A `clip` puts drawings in time, and
`layers` finds the shapes that appear and vanish together, so that an animation stores each once.
"""
