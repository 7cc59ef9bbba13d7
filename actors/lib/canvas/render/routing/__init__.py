"""Where edges run: `route` joins two ends, by way of one of the routers beside it."""
