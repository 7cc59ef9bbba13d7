"""GIF, APNG and animated WebP, played as a browser plays them.

Each is a list of subframes: small pictures that are drawn on a canvas in turn, and perhaps taken off again. A module
for each format finds them, and can give each as a still file of its own for Pillow to decode. `player` draws them.
Pillow and FFmpeg would do that too, but both fill in canvas that browsers leave clear, and Pillow does not blend.
"""
