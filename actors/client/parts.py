"""The parts, put together for one session."""

from inkreel.actors.client.canvases import Canvases
from inkreel.actors.client.deliveries import Deliveries
from inkreel.actors.client.inspection import Inspection
from inkreel.actors.client.session import Session
from inkreel.actors.client.tasks import Tasks
from inkreel.actors.planner.planner import Planner
from inkreel.eventlog.folders import Folders


class ClientParts:
    def __init__(self, session: Session, folders: Folders | None = None) -> None:
        """A server gives its `folders`, to which the planner then keeps every path."""
        self.session = session
        self.tasks = Tasks(session)
        self.canvases = Canvases(session)
        self.deliveries = Deliveries(session, self.tasks, self.canvases)
        self.planner = Planner(session, self.tasks, self.deliveries, folders)
        self.inspection = Inspection(session, self.tasks, self.planner)
