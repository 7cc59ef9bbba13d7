"""The HTTP API, one subject a module. docs/http.md describes it."""
