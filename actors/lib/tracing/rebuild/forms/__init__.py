"""Recognises what an outline was meant to be, wherever a simpler model explains its targets about as well.

`primitives` finds circles, ellipses and rectangles, and `strokes` lines of even width. `copies` makes repeated outlines
the same, and `symmetry` makes the halves of one the same. `alignment` makes nearly equal numbers equal. Each weighs
the error that it adds against the numbers that it saves, so a wobble that is more than noise stays.
"""
