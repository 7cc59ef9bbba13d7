"""Gets an animation back from its frames: whole objects, each stored once, and the keyframes that move them.

Start at `analysis`, which has a line for each stage. A *figure* is one filled outline in one frame, a *stack* is a
frame's figures in paint order, and a *trail* is the figures that are the same object. Every stack starts as its
frame's own tracing. `tracking` carries figures into neighbouring frames, where they replace those that they explain.
`keying` then turns each trail into keyframes. Both ask `picture` how a stack compares with the source's pixels.
"""
