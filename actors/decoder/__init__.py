"""Opens media, and takes its frames through the sequential stage."""
