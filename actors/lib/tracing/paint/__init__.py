"""Gives each region a flat colour or a gradient.

`painting` is the stage's driver. `interiors` measures each region away from its edges, where its true colour shows.
`gradients` finds the bands that one gradient paints better, and `flat` finds the colours that artwork was drawn in.
Kernels read the result as the tables in `ramps`. If the settings ask, `background` then clears the background, and
`palette` limits the colours.
"""
