"""Divides a picture's pixels into regions, by region merging.

`links` joins neighbouring pixels of nearly one colour, and gives each anti-aliased pixel to the nearer side of its
edge. A photograph's `grain` is smoothed for that. `runs` gathers the linked pixels into small regions, and `graph`
finds which of those touch. `merging` then joins neighbours in rounds, for as long as the error that a merge adds is
worth the outline that it saves. Most `rounds` join regions of similar tone, and some absorb what is left of soft edges.
The result is a `Partition`.

Once its regions are painted it is a `Segmentation`. `slivers` and `necks` can rid that of whatever is too narrow, and
`stacking` puts it in paint order.
"""
