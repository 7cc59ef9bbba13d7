"""Events, messages and inputs as short lines of text."""

import os
from collections.abc import Iterator
from datetime import datetime

from inkreel.actors.scheduler import inputs
from inkreel.schemas import envelopes, events
from inkreel.schemas.envelopes import EPOCH_SHIFT, Envelope


def clock(time: float) -> str:
    return datetime.fromtimestamp(time).isoformat(" ", "milliseconds")


def of_event(event: events.Event) -> str:
    return f"{type(event).__name__.lower()} {_detail(event)}".rstrip()


def _detail(event: events.Event) -> str:
    match event:
        case events.Submitted(order=order):
            after = f"after {order.after}" if order.after else ""
            return " ".join(filter(None, (", ".join(step.kind for step in order.steps), order.label, after)))
        case events.Started(worker=worker):
            return f"on {worker}"
        case events.Progressed(progress=progress):
            saved = " with a checkpoint" if progress.checkpoint else ""
            return f"{progress.done}/{progress.total or '?'}{saved} {progress.note}"
        case events.Stopping():
            return f"to {event.intent}. {event.reason}"
        case events.Stepped(product=product) | events.Generated(product=product):
            return f"after {event.cpu_s:.3f} s of CPU " + " ".join(os.fsdecode(file.path) for file in product.written)
        case events.Placed(written=written):
            return " ".join(os.fsdecode(file.path) for file in written)
        case events.Failed(problem=problem):
            return f"- {problem}"
        case events.Interrupted():
            return f"with an unknown outcome. {event.reason}"
        case events.Remarked(remark=remark):
            return f"- {remark}"
        case events.Routed(target=target):
            return f"to {target.canvas}"
        case events.Delivered():
            return f"{event.delivery} {event.problem or ''}"
        case events.HostStarted(epoch=epoch):
            return f"epoch {epoch}"
    return f"- {reason}" if (reason := getattr(event, "reason", "")) else ""


def of_envelope(envelope: Envelope) -> str:
    kind = str(envelope.__struct_config__.tag)
    if isinstance(envelope, envelopes.Ask):
        return f"{kind} {type(envelope.payload).__name__} {getattr(envelope.payload, 'action', '')}".rstrip()
    if isinstance(envelope, envelopes.Part):
        kind += f" {envelope.payload.index}"
    if envelope.generation >> EPOCH_SHIFT == 0:
        return f"{kind} {envelope.task_id}".rstrip()
    epoch, serial = divmod(envelope.generation, 1 << EPOCH_SHIFT)
    return f"{kind} {envelope.task_id} generation {epoch}.{serial} sequence {envelope.sequence}"


def task_of(envelope: Envelope) -> str:
    asked = getattr(envelope.payload, "task", "") if isinstance(envelope, envelopes.Ask) else ""
    return asked or envelope.task_id.partition("/")[0]


def of_step(arrived: list[inputs.AnyInput], decisions: inputs.Decisions) -> Iterator[tuple[str, str]]:
    """Each line with the id of the task that it is about, if any. Heartbeats are left out."""
    for one in arrived:
        match one:
            case inputs.Received(sender, received):
                yield from ((task_of(e), f"from {sender}: {of_envelope(e)}") for e in received if task_of(e))
            case inputs.Died(address):
                yield "", f"died: {address}"
            case inputs.Unsent(address):
                yield "", f"unreachable: {address}"
            case inputs.Refuse(problem):
                yield "", f"refusing new work: {problem}" if problem else "taking new work again"
            case inputs.Shutdown():
                yield "", "asked to stop"
    for event in decisions.events:
        task = getattr(event, "task", "")
        yield task, f"log: {task} {of_event(event)}" if task else f"log: {of_event(event)}"
    for address, sent in decisions.sends.items():
        yield from ((task_of(e), f"to {address}: {of_envelope(e)}") for e in sent if task_of(e))
    yield from (("", f"kill: {address}") for address in decisions.kills)
