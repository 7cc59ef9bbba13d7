<<<<<<< HEAD
from inkreel.actors.exporter.canvases import pack, show, unpack
=======
from inkreel.actors.exporter.sound import sound
>>>>>>> 307610c (Add the bridge: uploads, tasks, events and metrics over HTTP)
from inkreel.actors.exporter.unbundle import unbundle
from inkreel.actors.exporter.write import write
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


def run(workspace: Workspace) -> None:
<<<<<<< HEAD
    Worker(workspace, "exporter", [write, unbundle, show, pack, unpack], limits.MAX_WORKER_THREADS).run()
=======
    Worker(workspace, "exporter", [write, unbundle, sound], limits.MAX_WORKER_THREADS).run()
>>>>>>> 307610c (Add the bridge: uploads, tasks, events and metrics over HTTP)
