"""The pool that does all CPU-bound units."""
