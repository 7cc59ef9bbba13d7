"""The stage of a clip's window that goes from frame to frame in order. After it, each frame is traced on its own.

`steadying` holds each block of pixels until it has really changed, so that noise doesn't make still shapes shimmer, and
`scene_colors` keeps a limited set of colours. `patch_planning` then decides whether to trace the whole frame, or only
patches over the last whole one, which is the backdrop. `sequence` joins these steps, and gives each frame's layers.
`patch_tracing` traces a patch with some of its surroundings in view, and `blending` has `patch_matching` give its
shapes the backdrop's paints. The kernels are in `blocks` and `patch_cells`.
"""
