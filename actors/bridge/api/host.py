"""The host's status and metrics, and tokens."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, get_args

import psutil
from msgspec import Meta
from starlette.responses import Response

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.schemas.fields import Name
from inkreel.schemas.settings import Settings
from inkreel.schemas.tasks import Delivery, Execution

routes = Routes()


class NewToken(Settings, frozen=True):
    session: Name
    valid_s: Annotated[float, Meta(gt=0, le=1e10)] | None = None


class Cleaning(Settings, frozen=True):
    dry_run: bool = False


@routes.on("GET", "/api/session")
def session(call: Call) -> dict[str, Any]:
    bridge, has_full_access = call.bridge, call.request.state.access.session is None
    return {
        "session": call.client.session.name,
        "folders": bridge.folders.roots,
        "start_command": bridge.start_command if has_full_access else None,
        "address_command": bridge.address_command if has_full_access else None,
    }


@routes.on("GET", "/api/status")
def status(call: Call) -> dict[str, Any]:
    call.require_full_access()
    return call.bridge.host_status() | {"queue_paused": call.client.tasks.queue_is_paused()}


@routes.on("POST", "/api/tokens")
def token(call: Call) -> dict[str, str]:
    call.require_full_access()
    new = call.body(NewToken)
    return {"token": call.bridge.tokens.for_session(new.session, new.valid_s), "session": new.session}


@routes.on("POST", "/api/clean")
def clean(call: Call) -> object:
    call.require_full_access()
    return call.client.tasks.clean(dry_run=call.body(Cleaning).dry_run)


@routes.on("GET", "/metrics")
def metrics(call: Call) -> Response:
    call.require_full_access()
    return Response("".join(_metrics(call)), media_type="text/plain; version=0.0.4")


def _metrics(call: Call) -> Iterator[str]:
    bridge, host = call.bridge, call.bridge.host_status()
    executions, deliveries = (
        Counter(dict.fromkeys(get_args(Execution), 0)),
        Counter(dict.fromkeys(get_args(Delivery), 0)),
    )
    for _, task in call.client.session.state().tasks.scan():
        executions[task.execution] += 1
        deliveries[task.delivery] += 1
    yield _family("up", "Whether the scheduler answers.", int(host["running"]))
    yield _family("refusing", "Whether new work is refused, as on a full disk.", int(bool(host.get("refusing"))))
    yield _family("scheduler_starts_total", "The scheduler's epoch.", host.get("epoch", 0))
    yield _family("events_total", "Events in the log.", bridge.log.position())
    yield _family("tasks", "Tasks on record, by how far their work has come.", executions, "execution")
    yield _family("deliveries", "Tasks on record, by where their result is.", deliveries, "delivery")
    yield _family("actors", "Processes.", Counter(actor["role"] for actor in host["actors"]), "role")
    yield _family("task_credit", "The workers' task credit.", host["credit"]["tasks"], "state")
    yield _family("byte_credit", "The workers' byte credit.", host["credit"]["bytes"], "state")
    yield _family("bridge_sockets", "Open WebSockets.", bridge.feed.subscribers)
    yield _family("bridge_responses_total", "Answers of the API.", dict(bridge.responses), "status")
    yield _family("bridge_uploaded_bytes_total", "Bytes received in uploads.", bridge.uploads.received_bytes)
    yield _family("bridge_resident_bytes", "The bridge's memory.", psutil.Process().memory_info().rss)


def _family(name: str, meaning: str, values: int | Mapping[Any, int], label: str = "") -> str:
    name = f"inkreel_{name}"
    samples = {"": values} if isinstance(values, int) else {f'{{{label}="{key}"}}': n for key, n in values.items()}
    head = f"# HELP {name} {meaning}\n# TYPE {name} {'counter' if name.endswith('_total') else 'gauge'}\n"
    return head + "".join(f"{name}{labels} {value}\n" for labels, value in samples.items())
