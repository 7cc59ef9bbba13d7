"""The router process, the actors' link to it, and the client."""
