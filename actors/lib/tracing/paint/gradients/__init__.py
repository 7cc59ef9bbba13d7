"""Finds where a gradient paints a picture better than flat colours do.

Merging cuts a gradient into bands, which are regions of slightly different tones. `bands` joins neighbours that one
two-stop gradient explains, by least squares on sums alone. `stops` then fits each group's colours to its pixels.
`shading` drives both, lets gradients take in neighbours that continue them, and takes a gradient back from any region
that `errors` shows it to paint badly. Last, `glows` looks for shadows and glows: ellipses of one colour that fade out
over a flat or graded ground, which `layers` guesses and `refining` fits. `conversion` gives the results to the
drawing.
"""
