"""Every bound on size, count and time. docs/limits.md lists those that users can meet."""

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

# Messages and queues


# Media
MAX_PIXELS = 200_000_000
MAX_FRAMES = 1_000_000


# Tracing
MAX_COLORS = 256


# Outputs
MAX_RENDER_SIDE_PX = 8192


# Canvases
MAX_CANVAS_BYTES = 256 * MIB  # as a file, and again with its pages inflated


# Canvas rendering


# Bridge
