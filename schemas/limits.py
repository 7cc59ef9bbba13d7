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
MAX_BUNDLE_DRAWINGS = 250_000
MAX_BUNDLE_LIST_BYTES = 48 * MIB  # the zip's own list of its files
MAX_BUNDLE_MEMBER_BYTES = 512 * MIB
MAX_BUNDLE_RATIO = 100  # unpacked size over packed size
ANIMATION_WINDOW_BYTES = 96 * MIB  # of shapes held while an animated SVG or a Lottie is written


# Canvases
MAX_CANVAS_BYTES = 256 * MIB  # as a file, and again with its pages inflated
MAX_OPERATIONS = 10_000  # in one commit
MAX_LABEL_CHARS = 100_000
MAX_COORDINATE = 1e9
MAX_ANIMATION_BYTES = 4 * MIB  # a clip past this shows its poster
MAX_PICTURE_BYTES = 64 * MIB  # one picture embedded in a cell
MAX_CLIP_FRAMES = 10_000  # set or appended by one operation
MAX_UNPACKED_BYTES = 64 * GIB
MAX_PACKED_FILES = 100_000
MAX_REVISION_CACHE_BYTES = 512 * MIB
HALF_WRITTEN_PATIENCE_S = 15.0  # a canvas that stays cut short for longer is taken to be broken


# Canvas rendering
MAX_CANVAS_PNG_PIXELS = 100_000_000
MAX_CANVAS_PNG_SIDE_PX = 32_767
MAX_CANVAS_COORDINATE = 10_000_000.0  # larger numbers in a canvas are drawn as this
MAX_STENCIL_BYTES = 4 * MIB  # one custom shape, inflated


# Bridge
