"""The Python client."""

from inkreel.ops.client.client import Client as Client
