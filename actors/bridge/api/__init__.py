"""The HTTP API, one subject a module. docs/reference/http.md describes it."""
