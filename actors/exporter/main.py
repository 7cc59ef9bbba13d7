import gc
from importlib import import_module

from inkreel.actors.exporter.canvases import pack, unpack
from inkreel.actors.exporter.proof import proof
from inkreel.actors.exporter.show import show
from inkreel.actors.exporter.sound import sound
from inkreel.actors.exporter.unbundle import unbundle
from inkreel.actors.exporter.write import write
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.recipes import code_version
from inkreel.actors.worker.handlers import Handler
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


def run(workspace: Workspace) -> None:
    code_version()  # read now, because an upgrade may change the files under a host that goes on running
    handlers = [write, proof, unbundle, sound, show, pack, unpack]
    gc.set_threshold(50_000)  # an animation holds an object for each shape, and makes no cycles of them
    worker = Worker(workspace, "exporter", handlers, limits.MAX_WORKER_THREADS)
    worker.prepare(_load_svg_writer)
    worker.run()


def _load_svg_writer() -> list[Handler]:
    """Its kernels, and the palette's, then load while the first picture is traced, and not afterwards."""
    from inkreel.actors.lib.finishing.shares import palette_of

    import_module("inkreel.actors.lib.composition.svg.document")
    write_svg(empty := Drawing(1, 1, 1, ()))
    palette_of([empty])
    return []
