"""Writers of one picture, for printers, cutters and draw.io.

`writing` takes drawings and output settings to a file's bytes, and has the table of formats. `pdf` and `eps` share the
path operators in `operators`. `dxf` cuts along the edges that `visible` finds and `stretches` gathers.
"""
