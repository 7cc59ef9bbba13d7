"""Pins what the tracer makes of a few inputs, so that no change to a result goes unseen.

`make goldens` accepts new results, and writes a page on which to compare them with the old ones.
"""
