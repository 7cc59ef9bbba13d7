"""The presets that have stages of their own. Each is the module of its name, loaded and compiled on first use."""

SPECIAL_PRESETS = ("lineart", "pixel", "centerline", "cut")
