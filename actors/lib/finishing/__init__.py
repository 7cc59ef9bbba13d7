"""What is done to a traced drawing on its way out, with no new trace.

`shares` measures its palette and finds its ground, the plain colour behind the artwork. `recolor` replaces colours,
and uses `booleans` and `welding` where that changes outlines. `framing` trims the page, and `contour` draws a sticker's
cut line. `page` applies all that the output settings ask for to one picture, and gives it its real size.
"""
