"""The LMDB log, its projections, and the content-addressed files that events name."""
