"""Opens media, cuts a clip into windows for the pool, and commits the frames that come back."""
