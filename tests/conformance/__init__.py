"""Holds every output format, frame by frame, against the plain SVG frames, in readers that others wrote.

`subjects` are what is traced or drawn, `table` says which reader judges which format, and `likeness` is the measure.
`make test` takes a few subjects, and `make conformance` the whole corpus.
"""
