"""The presets that have stages of their own. Each is the module of its name, loaded and compiled on first use.

`lineart` and `centerline` begin by telling ink from paper, in `ink`. The first then outlines the ink as the usual
stages would, and the second finds the pen's path through it, in `strokes`. `pixel` keeps every pixel: `pixel_grid`
and `smear` put enlarged, smeared art back on its grid, and `squares` follows the pixels' sides. `cut` runs the usual
stages for a logo, and then makes the result fit to be cut from a few sheets.
"""

SPECIAL_PRESETS = ("lineart", "pixel", "centerline", "cut")
