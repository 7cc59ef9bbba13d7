"""Turns trails into sprites with few keyframes.

`evidence` gathers what every frame says about each trail, as the squared error that any other pose, colour or outline
would add. `keyframes` then finds the description for which that error plus the price of the bytes is least. `poses`,
`morphs` and `colors` put their properties in its terms, `groups` finds what moves together, and `checking` holds the
outcome against the source.
"""
