"""The parts from which every front end is built: a session, its tasks, canvases and deliveries.

They lie below `ops`, so that the bridge uses the very same ones as the Python client.
"""
