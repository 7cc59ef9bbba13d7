"""Animation as objects and keyframes, and the writers of each animated format.

A composition (`model`) is a list of sprites: drawn objects whose properties follow `tracks` of keyframes. `playing`
gives its drawing at any time. The motion analysis makes one composition from each `window` of a clip.
"""
