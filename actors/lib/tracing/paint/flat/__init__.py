"""Finds the artwork's original colours, its swatches. Anti-aliased regions take a neighbour's.

A wide region shows its colour plainly. A thin or small one shows only a blend of its colour and the ground around it,
and after lossy compression a disturbed one. `evidence` measures how far each region's tone can be trusted. `blends`
prices the ways to explain a tone by colours that are already known. `founding` goes through the regions from the most
telling to the least, and adds a swatch only where nothing known explains enough. `swatches` drives these three.
`edge_pixels` then reviews the pixels along each edge, now that the colours on both sides are known.
"""
