"""The MCP server: `server` speaks the protocol, and the tools beside it call the Python client."""
