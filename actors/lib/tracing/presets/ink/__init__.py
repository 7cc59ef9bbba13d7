"""Tells ink from paper, for the presets `lineart` and `centerline`."""
