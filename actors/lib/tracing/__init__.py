"""Turns the pixels of one picture into a drawing.

Start at `pipeline`, which has a line for each stage. `segment` divides the pixels into regions, `paint` gives each a
colour or a gradient, `outline` fits lines and curves around them, and `emit` makes shapes of those. The numbers that
steer the stages are in `tuning`. `presets` holds the presets that have stages of their own, and `temporal` what a clip
needs besides. The glossary in docs/internals/architecture.md defines the words used here.
"""
