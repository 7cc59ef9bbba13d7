"""Starts the bridge, and hands it what only `ops` knows: how the host is, and whether it has gone."""

from inkreel.actors.bridge.main import serve
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.client import Client
from inkreel.ops.host.launcher import Launcher
from inkreel.schemas.fields import checked
from inkreel.schemas.host import BridgeOptions


def run(workspace: Workspace, **options: object) -> None:
    never_launching = Launcher(workspace, False, False, lambda: None)
    serve(workspace, checked(options, BridgeOptions), never_launching, Client(workspace.root, start_host=False).status)
