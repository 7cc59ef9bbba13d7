"""Reading a chain of checkpoints, and finding every stored file that a task needs."""

from collections.abc import Iterator

from inkreel.eventlog.store import Store
from inkreel.schemas.reels import Checkpoint, Reel
from inkreel.schemas.tasks import Task


def checkpoints(store: Store, newest: str | None) -> Iterator[tuple[str, Checkpoint]]:
    """From the newest back to the first."""
    while newest:
        checkpoint = store.load(newest, Checkpoint)
        yield newest, checkpoint
        newest = checkpoint.earlier


def files_of(store: Store, task: Task) -> Iterator[str]:
    yield from task.order.inputs
    for digest, checkpoint in checkpoints(store, task.checkpoint):
        yield digest
        yield from (layer for cel in checkpoint.cels for layer in cel.layers)
    for product in filter(None, (task.inherited, *task.products)):
        yield from product.files
        if product.stored_value:
            yield product.stored_value
        if product.reel:
            yield product.reel
            reel = store.load(product.reel, Reel)
            yield reel.trace.source
            yield from (layer for page in (reel, *reel.later_pages) for cel in page.cels for layer in cel.layers)
            yield from (shot.composition for shot in reel.shots)
