from inkreel.actors.cleaner.clean import clean
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace


def run(workspace: Workspace) -> None:
    Worker(workspace, "cleaner", [clean], 1).run()
