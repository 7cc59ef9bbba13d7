from inkreel.actors.exporter.canvases import pack, show, unpack
from inkreel.actors.exporter.sound import sound
from inkreel.actors.exporter.unbundle import unbundle
from inkreel.actors.exporter.write import write
from inkreel.actors.outputs.recipes import code_version
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


def run(workspace: Workspace) -> None:
    code_version()  # read now, because an upgrade may change the files under a host that goes on running
    Worker(workspace, "exporter", [write, unbundle, sound, show, pack, unpack], limits.MAX_WORKER_THREADS).run()
