"""The HTTP API, the WebSockets and the page. It reads the log, and acts through the Python client."""
