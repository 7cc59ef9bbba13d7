"""Mixed commits from eight clients while the cleaner runs. INKREEL_COMMITS=1000 gives the full run."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from inkreel.ops import Client, InkreelError
from inkreel.ops.replay.check import check
from tests.canvases import op, picture
from tests.clips import numbered_clip

CLIENTS = 8
COMMITS = int(os.environ.get("INKREEL_COMMITS", "96"))


class User:
    """Edits nodes of its own, remembers what they should be, and counts on a node that all of them share."""

    def __init__(self, client, canvas, frames, clip, seed):
        self.client, self.canvas, self.frames, self.clip, self.rng = client, canvas, frames, clip, random.Random(seed)
        self.labels, self.counted = {}, 0

    def edit(self, *operations):
        return self.client.edit_canvas(self.canvas, operations, self.revision)

    def commit(self, name):
        info = self.client.read_canvas(self.canvas)
        self.revision, self.nodes = info.revision, {node.id: node for page in info.pages for node in page.nodes}
        assert all((self.canvas.parent / self.nodes[n].media).exists() for n in self.labels if self.nodes[n].media)
        acts = [self.add, self.add_clip, self.trace, self.count]
        self.rng.choice(acts + [self.relabel, self.remove, self.remove_and_undo] * bool(self.labels))(name)

    def add(self, name):
        self.edit(op("add_node", name, label=name, page=self.rng.choice("pq")))
        self.labels[name] = name

    def add_clip(self, name):
        # Few distinct clips, so that a file which the cleaner has condemned is often wanted again.
        self.edit(op("add_node", name), op("set_frames", name, frames=[{"path": str(self.rng.choice(self.frames))}]))
        self.labels[name] = ""

    def trace(self, _):
        source = self.rng.choice([self.clip, *self.frames])
        future = self.client.trace(source, target=self.client.target(self.canvas))
        future.result()
        self.labels[f"ink-{future.id}"] = ""

    def count(self, name):
        try:
            self.edit(op("label", "a", label=self.nodes["a"].label + "|"))
            self.counted += 1
        except InkreelError as error:
            assert error.code == "canvas_conflict"
            self.commit(name)

    def relabel(self, name):
        self.edit(op("label", chosen := self.rng.choice(list(self.labels)), label=name))
        self.labels[chosen] = name

    def remove(self, _):
        done = self.edit(op("remove", chosen := self.rng.choice(list(self.labels))))
        return done, chosen, self.labels.pop(chosen)

    def remove_and_undo(self, name):
        done, chosen, label = self.remove(name)
        try:
            self.client.undo(done.commit)
            self.labels[chosen] = label
        except InkreelError as error:
            assert error.code in ("no_such_commit", "write_stale")  # the cleaner was first


def test_no_edit_is_lost_and_no_referenced_file_deleted(own_host, canvas, tmp_path):
    host, finished = own_host.start(warm=True), threading.Event()
    frames = [picture(tmp_path / f"{n}.png", (n * 20, 0, 0)) for n in range(12)]
    clip = numbered_clip(tmp_path / "c.mp4", 2)
    (link := tmp_path / "link.drawio").symlink_to(canvas)
    spellings = [canvas, link, tmp_path / ".." / tmp_path.name / canvas.name]

    def act(number):
        with Client(host.workspace, f"user-{number}") as client:
            user = User(client, spellings[number % 3], frames, clip, number)
            for step in range(COMMITS // CLIENTS):
                user.commit(f"u{number}-{step}")
        return user

    def clean():
        rounds = 0
        while not finished.is_set():
            rounds += bool(host.client.clean(keep_s=0.5, grace_s=0))
        return rounds

    with ThreadPoolExecutor(CLIENTS + 1) as pool:
        cleaning = pool.submit(clean)
        try:
            users = list(pool.map(act, range(CLIENTS)))
        finally:
            finished.set()
    assert cleaning.result() > 1
    host.client.clean(keep_s=0, grace_s=0)
    nodes = [node for page in host.client.read_canvas(canvas).pages for node in page.nodes]
    expected = {name: name for name in ("b", "g", "inner", "z")} | {"a": "a" + "|" * sum(u.counted for u in users)}
    assert sorted((node.id, node.label) for node in nodes) == sorted(
        item for labels in (expected, *(user.labels for user in users)) for item in labels.items()
    )
    assert {tmp_path / node.media for node in nodes if node.media} == set(tmp_path.glob("board.media/*"))
    assert link.is_symlink() and not check(host.client.log).faults
