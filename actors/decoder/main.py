from inkreel.actors.decoder.fit import fit
from inkreel.actors.decoder.stills import frames, poster, probe
from inkreel.actors.decoder.trace import trace
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


def run(workspace: Workspace) -> None:
    Worker(workspace, "decoder", [trace, fit, probe, poster, frames], limits.MAX_WORKER_THREADS).run()
