"""Sees through dither: gives back the colours that a pattern of a few palette entries stands for.

`detection` looks at a sample of small blocks, and measures how far apart the dither's colours are. `smoothing` averages
over differences up to that size and keeps larger ones, which are edges. `removing` joins the two.
"""
