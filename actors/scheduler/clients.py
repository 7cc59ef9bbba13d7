"""Tells clients what became of their tasks. It is all hints: a client that misses one asks again."""

from dataclasses import dataclass, field
from typing import Any

from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.schemas import envelopes, limits, requests
from inkreel.schemas.envelopes import Ask, Envelope, Finish
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Task


@dataclass(slots=True)
class _Client:
    heard_at: float
    sequence: int
    follows: bool = False
    watching: dict[str, None] = field(default_factory=dict)


class Clients(Machine):
    def __init__(self, context: Context) -> None:
        self._context = context
        self._clients: dict[str, _Client] = {}
        self._watchers: dict[str, dict[str, None]] = {}
        self._forgotten_at = 0  # the highest sequence that a forgotten client had reached

    def answerers(self) -> dict[type, Answerer]:
        return {requests.Watch: self._watch_all, requests.Follow: self._follow}

    def tell(self, address: str, kind: type[Envelope], **fields: Any) -> None:
        context = self._context
        client = self._client(address)
        client.sequence += 1
        context.send(address, kind(generation=context.state.host.epoch, sequence=client.sequence, **fields))

    def heard(self, address: str) -> None:
        if client := self._clients.get(address):
            client.heard_at = self._context.clock

    def watch(self, address: str, task: Task) -> None:
        if task.settled:
            self._tell_settled(address, task)
        else:
            self._watchers.setdefault(task.id, {})[address] = None
            self._client(address).watching[task.id] = None

    def changed(self, task: Task) -> None:
        if task.id in self._watchers and task.settled:
            for address in self._watchers.pop(task.id):
                del self._clients[address].watching[task.id]
                self._tell_settled(address, task)

    def log_grew(self) -> None:
        for address, client in self._clients.items():
            if client.follows:
                self.tell(address, envelopes.Grown)

    def tick(self) -> None:
        oldest = self._context.clock - limits.SILENCE_S
        for address in [address for address, client in self._clients.items() if client.heard_at < oldest]:
            self.forget(address)

    def busy(self) -> bool:
        return bool(self._watchers)

    def forget(self, address: str) -> None:
        if client := self._clients.pop(address, None):
            self._forgotten_at = max(self._forgotten_at, client.sequence)
            for task_id in client.watching:
                del self._watchers[task_id][address]
                if not self._watchers[task_id]:
                    del self._watchers[task_id]

    def _client(self, address: str) -> _Client:
        if address not in self._clients:
            # With a number left out, so that a client which was forgotten sees a gap.
            self._clients[address] = _Client(self._context.clock, self._forgotten_at + 1)
        return self._clients[address]

    def _watch_all(self, sender: str, ask: Ask, request: requests.Watch) -> None:
        for task_id in request.tasks:
            try:
                self.watch(sender, self._context.task_in(request.session, task_id))
            except InkreelError as error:
                self.tell(sender, envelopes.Failed, task_id=task_id, payload=Finish(problem=error.problem))

    def _follow(self, sender: str, ask: Ask, request: requests.Follow) -> None:
        self._client(sender).follows = True
        self.tell(sender, envelopes.Grown)

    def _tell_settled(self, address: str, task: Task) -> None:
        kind, finish = envelopes.ending_of(task)
        self.tell(address, kind, task_id=task.id, payload=finish)
