"""Starts the bridge, and hands it the Python client, which an actor may not import."""

from inkreel.actors.bridge.main import serve
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.client import Client
from inkreel.ops.views import task_view
from inkreel.schemas.fields import checked
from inkreel.schemas.host import BridgeOptions


def run(workspace: Workspace, **options: object) -> None:
    def connect(session: str) -> Client:
        return Client(workspace.root, session, start_host=False)

    serve(workspace, checked(options, BridgeOptions), connect, task_view)
