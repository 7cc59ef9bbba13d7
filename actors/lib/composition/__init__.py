"""Animation as objects and keyframes, and the writers of each animated format.

A composition (`model`) is a list of sprites: drawn objects whose properties follow `tracks` of keyframes. `playing`
gives its picture at any time, and `stored` packs it for the disk. The motion analysis makes one from each `window` of
a clip. An `animation` puts those shots in a row, with the flipbook wherever there is none, and hands both to the
writers (`svg`, `lottie`) in the same form: as `placements` in one paint order.
"""
