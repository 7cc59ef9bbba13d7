"""Passes the pool's parts on to a Dask cluster."""
