"""Draws a page of a canvas: `page.render` makes the SVG, and `raster.to_png` its pixels."""
