"""How long a small job takes from a standing start."""

from collections.abc import Iterator

from inkreel.ops.bench.bench import Bench, milliseconds, ops, python
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.client import Client

_CLIENT_FLOOR, _HOST_FLOOR = "import click, zmq, msgpack", "import numba, av"


def icon(bench: Bench) -> Iterator[Figure]:
    """`ops trace` of a new 256 px icon, with the host running and with none."""

    def trace(client: Client) -> float:
        return milliseconds(ops, client, "trace", bench.inputs.picture(), "-o", bench.path(".svg"))

    def trace_without_host() -> float:
        with Client(bench.path()) as client:
            try:
                return trace(client)
            finally:
                client.stop_host()

    with bench.host() as client:
        trace(client)
        ours, floor = bench.medians(lambda: trace(client), lambda: milliseconds(python, _CLIENT_FLOOR))
    yield Figure("ops trace of an icon, host running", ours, "ms", Beside(_CLIENT_FLOOR, floor), at_most=2)
    ours, floor = bench.medians(trace_without_host, lambda: milliseconds(python, _HOST_FLOOR))
    yield Figure("ops trace of an icon, no host", ours, "ms", Beside(_HOST_FLOOR, floor), at_most=5)
