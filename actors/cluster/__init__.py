"""Passes the pool's frames on to a Dask cluster."""
