"""Against real `dask scheduler` and `dask worker` processes on loopback."""

import os
from pathlib import Path

import psutil
import pytest

from inkreel.actors.cluster.remote import VERSION
from inkreel.ops import InkreelError
from inkreel.ops.bench.inputs import Inputs
from inkreel.ops.bench.loopback import LoopbackCluster
from inkreel.schemas import limits
from tests.clips import resting_clip, staged_clip
from tests.hosts import Host, is_gone, until

PRELOAD = Path(__file__).with_name("preload.py")
FRAMES = 12


class Rig:
    """A host with no tracer of its own, and a cluster whose workers obey files in a folder: see preload.py."""

    def __init__(self, folder, cluster):
        self.folder, self.cluster = folder, cluster
        self.scheduler = cluster.start_scheduler()
        self.workers = {}
        self.add_worker("--nthreads", 2)
        self.host = Host(folder / "workspace").start(tracers=0, dask=cluster.address)
        self.client = self.host.client
        self.inputs = Inputs(lambda suffix: folder / f"{os.urandom(4).hex()}{suffix}")

    def add_worker(self, *options):
        worker = self.cluster.start_worker("--no-nanny", "--preload", PRELOAD, *options)
        self.workers[worker.pid] = worker
        return worker

    def status(self):
        return self.client.status()["cluster"] or {}

    def await_workers(self, count):
        until(lambda: self.status().get("workers") == count)

    def allow(self, frames):
        """The workers hold every frame after this many more."""
        (self.folder / "allowed").write_text(str(len(self.lines("began")) + frames))

    def release(self):
        (self.folder / "allowed").unlink(missing_ok=True)

    def lines(self, name):
        path = self.folder / name
        return path.read_text().split() if path.exists() else []

    def await_hold(self):
        """The process id of a worker that holds a frame."""
        (self.folder / "holding").unlink(missing_ok=True)
        return int(until(lambda: self.lines("holding"))[0])


@pytest.fixture(scope="module")
def _rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with LoopbackCluster(folder) as cluster:
        rig = Rig(folder, cluster)
        yield rig
        rig.host.close()


@pytest.fixture
def rig(_rig):
    _rig.await_workers(sum(not is_gone(pid) for pid in _rig.workers))
    yield _rig
    _rig.release()


def output(client, source, **settings):
    return client.read_output(client.trace(source, **settings))


def test_traces_and_renders_the_same_bytes_as_a_local_run(rig, host):
    clip, before = rig.inputs.clip((160, 96), FRAMES, "natural"), len(rig.lines("kinds"))
    for settings in ({"format": "bundle"}, {"format": "gif", "colors": 6}):
        assert output(rig.client, clip, **settings) == output(host.client, clip, **settings)
    kinds = rig.lines("kinds")[before:]
    assert (kinds.count("trace-window"), kinds.count("render-frame")) == (2 * FRAMES, FRAMES)


def test_patches_are_the_same_bytes_as_in_a_local_run(rig, host, tmp_path):
    clip = staged_clip(tmp_path / "clip.mp4", 4)
    assert output(rig.client, clip, format="bundle") == output(host.client, clip, format="bundle")


def test_objects_are_found_on_a_worker_and_are_the_same_as_in_a_local_run(rig, host):
    clip = rig.inputs.clip((160, 96), FRAMES)
    assert output(rig.client, clip, format="lottie") == output(host.client, clip, format="lottie")
    assert "find-motion" in rig.lines("kinds")


def test_a_window_travels_once_for_each_thread_and_not_with_each_stretch(rig, host, tmp_path):
    clip, before = resting_clip(tmp_path / "clip.mp4", 4 * FRAMES), len(rig.lines("received"))
    assert output(rig.client, clip, format="bundle") == output(host.client, clip, format="bundle")
    assert 2 <= len(rig.lines("received")) - before < FRAMES


def test_credit_follows_the_threads_and_a_clip_has_a_part_for_each(rig):
    rig.allow(0)
    future = rig.client.trace(rig.inputs.clip((160, 96), FRAMES))
    threads, slots = 2, 3
    until(lambda: any(actor.get("cluster") and actor["units"] == threads for actor in rig.client.status()["actors"]))
    (relay,) = [actor for actor in rig.host.json("status")["actors"] if actor["role"] == "cluster"]
    assert relay["tasks"] == {"granted": slots * limits.SLOT_CREDIT, "used": threads * limits.SLOT_CREDIT}
    rig.release()
    assert future.result()["frames"] == FRAMES


def test_a_cancel_stops_the_frame_on_its_worker_and_kills_nobody(rig):
    relay = rig.host.pids("cluster")
    rig.allow(0)
    future = rig.client.trace(rig.inputs.picture((64, 64)))
    worker = rig.await_hold()
    future.cancel()
    assert rig.client.wait(future.id).execution == "canceled"
    assert until(lambda: rig.lines("stopped")) == [str(worker)]
    assert rig.client.status()["credit"]["tasks"]["used"] == 0
    assert rig.host.pids("cluster") == relay


def test_a_clip_outlives_a_killed_worker_an_added_one_and_the_loss_of_the_cluster(rig, host):
    clip = rig.inputs.clip((160, 96), 2 * FRAMES, "natural")
    (first,) = rig.workers.values()
    rig.allow(4)
    future = rig.client.trace(clip, format="bundle")
    rig.await_hold()
    added = rig.add_worker()
    rig.await_workers(2)
    first.kill()
    rig.await_workers(1)
    rig.allow(8)
    until(lambda: str(added.pid) in rig.lines("began") and rig.client.task(future.id).done)
    assert rig.await_hold() == added.pid
    rig.scheduler.kill()
    added.kill()
    until(lambda: rig.status()["problem"])
    assert "can't be reached" in rig.host.ops("status").stdout
    assert 0 < rig.client.task(future.id).done < 2 * FRAMES
    rig.release()
    rig.scheduler = rig.cluster.start_scheduler()
    rig.add_worker()
    assert rig.client.read_output(future) == output(host.client, clip, format="bundle")
    assert rig.client.task(future.id).generation == 1


def test_workers_with_another_algorithm_or_no_inkreel_are_refused_by_name(rig):
    strangers = [
        rig.cluster.start_worker("--no-nanny", "--preload", PRELOAD, "--name", name) for name in ("elder", "bare")
    ]
    until(lambda: rig.status()["refused"] == 2)
    bare, elder = rig.status()["refusals"]
    assert "worker elder (" in elder and "algorithm 0.old" in elder and VERSION in elder
    assert "worker bare (" in bare and "ModuleNotFoundError" in bare
    assert elder in rig.host.ops("status").stdout and elder in rig.host.output()
    assert rig.client.trace(rig.inputs.clip((160, 96), FRAMES)).result()["frames"] == FRAMES
    for stranger in strangers:
        assert str(stranger.pid) not in rig.lines("began") and not is_gone(stranger.pid)
        stranger.kill()
    until(lambda: rig.status()["refused"] == 0)


def test_a_frame_that_kills_three_workers_fails_its_own_task_alone(rig):
    for _ in range(limits.MAX_CRASHES):
        rig.add_worker()
    rig.await_workers(limits.MAX_CRASHES + 1)
    innocent = rig.client.trace(rig.inputs.clip((160, 96), 2 * FRAMES))
    with pytest.raises(InkreelError, match="3 Dask workers died under one frame"):
        rig.client.trace(rig.inputs.picture((13, 13))).result()
    assert innocent.result()["frames"] == 2 * FRAMES


def test_other_kinds_wait_for_a_local_tracer_and_the_host_opens_no_port(rig):
    future = rig.client.submit("double", 21)
    assert rig.client.task(future.id).execution == "queued"
    rig.host.start(tracers=1, dask=rig.cluster.address)
    assert future.result() == 42
    (relay,) = until(lambda: [pid for pid in rig.host.pids("cluster") if not is_gone(pid)])
    assert psutil.CONN_LISTEN not in [connection.status for connection in psutil.Process(relay).net_connections()]


@pytest.mark.parametrize("address", ["", "nowhere", "http://127.0.0.1:8787/status", "tcp://127.0.0.1:99999"])
def test_a_malformed_address_is_refused_before_a_host_starts(own_host, address):
    assert "tcp://HOST:8786" in own_host.ops("start", "--detach", "--dask", address, code=2).stderr
    assert not own_host.client.workspace.has_host()
