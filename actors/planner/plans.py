"""A task that is ready to be submitted, and whether it has anything to do."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from inkreel.actors.client.session import Session, Steps
from inkreel.actors.outputs.recipes import ordered_recipe, whole_recipe
from inkreel.actors.planner.slots import Slot
from inkreel.actors.planner.sources import Source
from inkreel.eventlog.files import digest_file
from inkreel.eventlog.outputs import listed_frames
from inkreel.schemas.delivery import Target
from inkreel.schemas.options import Options
from inkreel.schemas.submissions import Scheduling
from inkreel.schemas.tasks import OutputRecord


class Plan(NamedTuple):
    """Its output is named and checked, but a file that it reads has not been copied in yet."""

    steps: Callable[[], Steps]
    scheduling: Scheduling
    source: Source | None = None
    slot: Slot | None = None
    options: Options | None = None  # of a trace
    target: Target | None = None


def unchanged_output(session: Session, plan: Plan) -> OutputRecord | None:
    """The record of the plan's output, if tracing again would write the very same."""
    slot, file, options = plan.slot, plan.source and plan.source.file, plan.options
    if not (slot and (record := slot.record) and isinstance(file, Path) and file.is_file() and options):
        return None
    if _plainly_changed(session, record, file, options) or record.recipe != _recipe_now(digest_file(file), options):
        return None
    frames = listed_frames(slot.path) if slot.is_folder else {}
    paths = {slot.path / name: digest for name, digest in frames.items()}
    return record if all(path.is_file() and digest_file(path) == digest for path, digest in paths.items()) else None


def _plainly_changed(session: Session, record: OutputRecord, file: Path, options: Options) -> bool:
    """Told without reading the input, which must then be read anyway to be copied."""
    task = session.state().tasks.get(record.task)
    if not task or not task.order.inputs or not (earlier := session.store.path(task.order.inputs[0])).exists():
        return False
    return record.recipe != _recipe_now(earlier.name, options) or earlier.stat().st_size != file.stat().st_size


def _recipe_now(source: str, options: Options) -> str:
    from inkreel.actors.lib.tracing.version import ALGORITHM  # reads the tracer's source, which a first run can skip

    return whole_recipe(ordered_recipe(source, options), ALGORITHM)
