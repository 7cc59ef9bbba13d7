"""The Python client. Each module adds the methods of one subject."""

from inkreel.ops.client.delivering import DeliveringClient
from inkreel.ops.client.exporting import ExportingClient
from inkreel.ops.client.hosting import HostingClient
from inkreel.ops.client.measuring import MeasuringClient
from inkreel.ops.client.rendering import RenderingClient
from inkreel.ops.client.tracing import TracingClient


class Client(TracingClient, ExportingClient, RenderingClient, MeasuringClient, DeliveringClient, HostingClient):
    """Submits and controls the tasks of one session. It is thread-safe, and starts a host when it needs one."""
