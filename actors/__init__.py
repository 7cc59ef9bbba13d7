"""The loop that all actors share, and one package per process."""
