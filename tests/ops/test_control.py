from concurrent.futures import as_completed

from inkreel.ops import Client
from tests.canvases import refusal
from tests.hosts import until
from tests.recovery.peers import runs


def running(host, gate, kind="gate", **how):
    future = host.client.submit(kind, str(gate), **how)
    until(lambda: runs(gate))
    return future


def test_pipelined_submissions_each_get_their_own_result(host):
    futures = {host.client.submit("echo", {"n": number}): number for number in range(3000)}
    assert all(future.result() == {"n": futures[future]} for future in as_completed(futures))
    assert [task.id for task in host.client.tasks()] == [future.id for future in futures]


def test_a_large_result_goes_through_the_store(host):
    future = host.client.submit("echo", b"x" * 500_000)
    assert future.result() == b"x" * 500_000
    assert len(host.client.task(future.id).products[0].value) < 100


def test_bad_submissions_fail_alone_and_say_why(host):
    submit = host.client.submit
    assert refusal(submit, "echo", object()) == refusal(submit, "echo", b"x" * 2_000_000) == "invalid"
    futures = [submit("trace", {"source": "../x"}), submit("double", "two"), submit("nope"), submit("raise", "ouch")]
    good = submit("double", 2)
    assert [refusal(future.result) for future in futures] == ["invalid", "invalid", "unknown_kind", "handler_error"]
    assert good.result() == 4


def test_cancel_then_retry(host, tmp_path):
    future = running(host, tmp_path / "gate")
    assert host.json("cancel", future.id)["execution"] == "canceled"
    assert refusal(future.result) == "canceled"
    (tmp_path / "gate").touch()
    host.ops("retry", future.id)
    view = host.json("wait", future.id)
    assert (view["generation"], view["result"]) == (2, "through")
    assert refusal(host.client.cancel, future.id) == "wrong_state"
    host.ops("restart", future.id)
    assert (host.client.wait(future.id).generation, runs(tmp_path / "gate")) == (3, 3)


def test_pause_holds_a_task_until_it_is_resumed(host, tmp_path):
    future = running(host, tmp_path / "gate")
    assert host.json("pause", future.id)["execution"] == "paused"
    (tmp_path / "gate").touch()
    assert host.client.submit("echo", 1).result() == 1
    assert host.client.task(future.id).execution == "paused"
    host.ops("resume", future.id)
    assert future.result() == "through"


def test_a_begun_task_that_cannot_be_repeated_is_not_paused(host, tmp_path):
    future = running(host, tmp_path / "gate", "gate-once")
    assert refusal(host.client.pause, future.id) == "not_pausable"
    host.client.pause_queue()
    (tmp_path / "gate").touch()
    assert (future.result(), runs(tmp_path / "gate")) == ("through", 1)


def test_move_reorders_a_paused_queue(host):
    host.ops("pause")
    futures = {name: host.client.submit("echo", name) for name in "abcd"}
    host.ops("move", futures["d"].id)
    host.ops("move", futures["a"].id, "--last")
    host.ops("move", futures["c"].id, "--before", futures["b"].id)
    assert {task.execution for task in host.client.tasks()} == {"queued"}
    host.ops("resume")
    names = {future.id: future.result() for future in futures.values()}
    started = [entry.event.task for entry in host.client.events() if type(entry.event).__name__ == "Started"]
    assert "".join(dict.fromkeys(names[task] for task in started)) == "dcba"


def test_after_passes_a_result_on_or_fails_clearly(host, tmp_path):
    first = host.client.submit("double", 2)
    assert host.client.submit("double", after=first.id).result() == 8
    blocked = running(host, tmp_path / "gate")
    second = host.client.submit("echo", after=blocked.id)
    third = host.client.submit("echo", after=second.id)
    assert host.client.task(third.id).execution == "queued"
    blocked.cancel()
    assert refusal(second.result) == refusal(third.result) == "dependency_failed"
    assert refusal(host.client.submit("echo", after="absent").result) == "no_such_task"


def test_a_newer_request_supersedes_the_older(host, tmp_path):
    older = running(host, tmp_path / "gate", supersede="preview")
    newer = host.client.submit("echo", "new", supersede="preview")
    assert (newer.result(), refusal(older.result)) == ("new", "canceled")
    assert refusal(host.client.retry, older.id) == "superseded"


def test_an_idempotency_key_makes_one_task(host, tmp_path):
    args = {"path": str(tmp_path / "ran"), "text": "x"}
    futures = [host.client.submit("append", args, key="once") for _ in range(3)]
    futures[0].result()
    futures.append(host.client.submit("append", args, key="once"))
    assert len({future.id for future in futures}) == 1
    assert (tmp_path / "ran").read_text() == "x"
    assert refusal(host.client.submit("echo", key="once").result) == "key_reused"


def test_one_session_neither_sees_nor_controls_another(host, tmp_path):
    future = running(host, tmp_path / "gate", key="k", supersede="s")
    with Client(host.workspace, f"{host.session}-other") as other:
        assert list(other.tasks()) == list(other.events()) == []
        for action in (other.task, other.wait, other.cancel, other.restart, other.move):
            assert refusal(action, future.id) == "no_such_task"
        assert refusal(other.connection.watch(future.id).result) == "no_such_task"
        assert refusal(other.submit("echo", after=future.id).result) == "no_such_task"
        assert other.submit("echo", 1, key="k", supersede="s").result() == 1
        other.pause_queue()
    assert host.client.task(future.id).execution == "running"
