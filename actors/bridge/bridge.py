"""What the handlers of requests and sockets share."""

import shlex
from collections import Counter
from collections.abc import Callable
from typing import Any

from inkreel.actors.bridge.feed import Feed
from inkreel.actors.bridge.outputs import output_of, summary_of
from inkreel.actors.bridge.sessions import Sessions
from inkreel.actors.bridge.tokens import Tokens
from inkreel.actors.bridge.uploads import Uploads
from inkreel.actors.bridge.waiting import Watches
from inkreel.actors.client.parts import ClientParts
from inkreel.actors.client.session import HostStarter, Session
from inkreel.actors.client.views import task_view
from inkreel.eventlog.folders import Folders
from inkreel.eventlog.log import Log
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.host import BridgeOptions
from inkreel.schemas.tasks import Task

HostStatus = Callable[[], dict[str, Any]]


class Bridge:
    def __init__(
        self, workspace: Workspace, options: BridgeOptions, starter: HostStarter, host_status: HostStatus
    ) -> None:
        if not options.folders:
            workspace.canvases.mkdir(mode=0o700, exist_ok=True)
        self.folders = Folders(options.folders or [workspace.canvases], workspace, "See `ops start --folder`.")
        self.tokens = Tokens(workspace)
        self.store, self.log = Store(workspace), Log.of(workspace)
        self.sessions = Sessions(self._connect)
        self.uploads = Uploads(workspace)
        self.watches = Watches()
        self.feed = Feed(self.log, self._connect, self.view)
        self.responses: Counter[int] = Counter()  # by status
        self.host_status = host_status
        self.start_command = _start_command(workspace, options)
        self.address_command = shlex.join(["ops", "address", "--workspace", str(workspace.root)])
        self._workspace, self._starter = workspace, starter

    def _connect(self, session: str) -> ClientParts:
        return ClientParts(Session(self._workspace, session, self._starter), self.folders)

    def view(self, task: Task) -> dict[str, Any]:
        output, target = output_of(task), task.placement.target if task.placement else task.order.target
        summary = summary_of(task, output, self.store)
        return task_view(task) | {
            "key": task.order.key,
            "ended": task.ended,
            "has_drawing": task.reel is not None,
            "file_name": output and output.name,
            "file_format": output and output.format,
            "file_bytes": summary.size_bytes,
            "notes": summary.notes,
            "position": target and target.position,
            "width": target and target.width,
        }


def _start_command(workspace: Workspace, options: BridgeOptions) -> str:
    """What brings this bridge back. Without a port of its own it returns to its last one."""
    words = ["ops", "start", "--workspace", str(workspace.root)]
    words += ["--port", str(options.port)] if options.port else []
    words += ["--bind", options.bind] if options.bind != BridgeOptions().bind else []
    for name, values in (("--folder", options.folders), ("--allow-origin", options.allow_origins)):
        words += [word for value in values for word in (name, value)]
    return shlex.join(words)
