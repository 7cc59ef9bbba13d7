"""Looking at what tasks have traced. A stored file is reached only through a task of the caller's session."""

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec import msgpack
from msgspec.structs import asdict, replace
from starlette.responses import FileResponse, Response

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.actors.client.deliveries import ordered_writing
from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.eventlog.store import Store
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Fit, Grab, Trace
from inkreel.schemas.reels import Cel, Reel
from inkreel.schemas.settings import Settings
from inkreel.schemas.tasks import Order

routes = Routes()


class Look(Settings, frozen=True):
    at: str | None = None
    crop: str | None = None
    size: int | None = None
    background: str | None = None


class Reported(Settings, frozen=True):
    task: tuple[str, ...] = ()


@routes.on("GET", "/api/tasks/{task_id}/reel")
def reel(call: Call, task_id: str) -> dict[str, Any]:
    found, order = _reel(call, task_id), call.client.tasks.get(task_id).order
    asked = _before_fitting(order) or found.trace
    first_showing: dict[tuple[str, ...], int] = {}
    return {
        "width": found.width,
        "height": found.height,
        "duration": float(Fraction(found.cels[-1].t) + Fraction(found.cels[-1].duration)),
        "source_start": float(_source_start(found)),
        "pages": len(found.later_pages) + 1,
        "media": found.media,
        "sampling": found.trace.sampling,
        "tracing": found.trace.tracing,
        "writing": ordered_writing(order),
        "asked": {"sampling": asked.sampling, "tracing": asked.tracing},
        "times": [float(Fraction(cel.t)) for cel in found.cels],
        "same_as": [first_showing.setdefault(cel.layers, index) for index, cel in enumerate(found.cels)],
    }


@routes.on("GET", "/api/tasks/{task_id}/frames/{index:int}.svg")
def frame(call: Call, task_id: str, index: int) -> Response:
    found, store = _reel(call, task_id, index), call.bridge.store
    if shot := next((shot for shot in found.shots if shot.first <= index < shot.end), None):
        svg = _posed(_load_composition(store, shot.composition), found.cels[shot.first : shot.end], index - shot.first)
    else:
        svg = write_svg(read_frame(store.read, found.cels[index].layers))
    return Response(svg, media_type="image/svg+xml")


@routes.on("GET", "/api/tasks/{task_id}/frames/{index:int}.png")
async def source_frame(call: Call, task_id: str, index: int) -> Response:
    """The pixels from which that frame was traced."""
    found = _reel(call, task_id, index)
    source, sampling = found.trace.source, found.trace.sampling
    at = _source_start(found) + Fraction(found.cels[index].t)
    start = str(at.limit_denominator(10**9)) if found.media.kind == "clip" else None
    grab = Grab(source, replace(sampling, start=start, end=None, fps=None, count=1, at=(), scenes=False))
    wrote = await call.promptly(lambda: call.client.session.submit([("poster", grab)], {"listed": False}, [source]))
    return FileResponse(call.bridge.store.path(wrote["file"]), media_type="image/png")


@routes.on("GET", "/api/tasks/{task_id}/picture.png")
async def picture(call: Call, task_id: str) -> Response:
    look = asdict(call.query(Look))
    drawn = await call.promptly(lambda: call.client.inspection.render_result(task_id, **look))
    return FileResponse(call.bridge.store.path(drawn["file"]), media_type="image/png")


@routes.on("GET", "/api/tasks/{task_id}/fidelity")
async def fidelity(call: Call, task_id: str) -> object:
    return await call.promptly(lambda: call.client.inspection.fidelity(task_id))


@routes.on("GET", "/api/report.png")
async def report(call: Call) -> Response:
    drawn = await call.promptly(lambda: call.client.inspection.report(call.query(Reported).task)[0])
    return FileResponse(call.bridge.store.path(drawn["file"]), media_type="image/png")


def _posed(composition: Composition, cels: Sequence[Cel], index: int) -> bytes:
    """A shot's objects, as they stand when one of its cels begins."""
    from inkreel.actors.lib.composition.svg.document import still_svg  # loads Numba

    start, end = Fraction(cels[0].t), Fraction(cels[-1].t) + Fraction(cels[-1].duration)
    return still_svg(composition, float((Fraction(cels[index].t) - start) / (end - start) * composition.duration))


def _before_fitting(order: Order) -> Trace | None:
    """The settings that were given, if a size to fit in may have lowered them."""
    step = order.steps[0]
    return msgpack.decode(step.args, type=Fit).trace if step.kind == "fit" else None


def _source_start(reel: Reel) -> Fraction:
    """Where the reel begins in its source. It is a hair late, so that rounding can't name the frame before."""
    return Fraction(reel.source_t) + Fraction(1, 10_000)


def _reel(call: Call, task_id: str, index: int = 0) -> Reel:
    if (digest := call.client.tasks.get(task_id).reel) is None:
        raise InkreelError("no_drawing", f"Task {task_id} has no traced result.", "Wait for it to finish.")
    found = _load_reel(call.bridge.store, digest)
    if index >= len(found.cels):
        raise InkreelError("no_such_frame", f"The result has {len(found.cels)} frames, counted from 0.")
    return found


@lru_cache(maxsize=4)
def _load_reel(store: Store, digest: str) -> Reel:
    return store.load(digest, Reel)


@lru_cache(maxsize=2)
def _load_composition(store: Store, digest: str) -> Composition:
    return compositions.unpack(store.read(digest))
