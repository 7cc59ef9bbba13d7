import json
import socket
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed

from inkreel.schemas import limits
from tests.hosts import until


def _events(events, until_kind, count=1):
    seen = []
    while sum(event["kind"] == until_kind for event in seen) < count:
        seen += [event for event in json.loads(events.recv(120)) if event["kind"] != "hello"]
    return seen


def _heads(events):
    return [(event["kind"], event["taskId"], event["generation"], event["sequence"]) for event in events]


def test_a_stream_resumes_from_any_cursor_with_the_generations_of_the_time(web):
    cursor = web.get("/api/tasks")["cursor"]
    with web.socket("/api/events", {"cursor": cursor}) as events:
        task = web.post("/api/tasks", {"kind": "raise", "args": "no"}, wait=120)["id"]
        web.post(f"/api/tasks/{task}/retry")
        live = _events(events, "failed", 2)
    assert [head[::2] for head in _heads(live) if head[0] != "progress"] == [
        ("accepted", 1), ("failed", 1), ("accepted", 2), ("failed", 2),
    ]  # fmt: skip
    assert {event["protocol"] for event in live} == {3} and "no" in live[-1]["payload"]["problem"]["message"]
    assert _heads(web.get("/api/events", cursor=cursor)["events"]) == _heads(live)
    with web.socket("/api/events", {"cursor": live[0]["sequence"]}) as events:
        assert _heads(_events(events, "failed", 2)) == _heads(live[1:])


@pytest.mark.parametrize("cursor", ["x", -1, 10**15])
def test_a_cursor_from_elsewhere_is_refused(web, cursor):
    with web.socket("/api/events", {"cursor": cursor}) as events:
        assert json.loads(events.recv(120))["payload"]["code"] == "bad_cursor"


def test_a_stalled_subscriber_holds_up_nobody_and_misses_nothing(web):
    query, count = {"cursor": web.get("/api/tasks")["cursor"]}, 400
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 32 * limits.KIB)
    narrow.connect(("127.0.0.1", urlsplit(web.url).port))
    with (
        web.socket("/api/events", query, sock=narrow, max_queue=1, ping_interval=None) as stalled,
        web.socket("/api/events", query) as eager,
    ):
        for number in range(count):  # ten megabytes of events: more than the buffers on the way can hold
            web.client.submit("echo", number, label="x" * 8000)
        everything = _heads(_events(eager, "result", count))
        assert _heads(_events(stalled, "result", count)) == everything
    assert len(set(everything)) == len(everything)


def _send(worker, kind, task_id="", generation=1, **more):
    worker.send(
        json.dumps({"protocol": 3, "kind": kind, "taskId": task_id, "generation": generation, "sequence": 0} | more)
    )


def _next(worker, *kinds):
    while (event := json.loads(worker.recv(120)))["kind"] not in kinds:
        pass
    return event


def test_the_worker_socket_keeps_to_its_credit_cancels_and_ignores_repeats(web, tmp_path):
    gate = {"kind": "gate", "args": str(tmp_path / "gate")}
    web.client.pause_queue()
    with web.socket("/api/worker") as worker:
        credit = _next(worker, "hello")["payload"]["tasks"]
        for number in (0, *range(credit + 1)):
            _send(worker, "start", f"t{number}", payload=gate)
        refused = _next(worker, "failed")
        assert (refused["taskId"], refused["payload"]["ran"]) == (f"t{credit}", False)
        _send(worker, "cancel", "t1")
        assert _next(worker, "canceled", "failed", "result")["taskId"] == "t1"
        (tmp_path / "gate").touch()
        _send(worker, "dispose")
        web.client.resume_queue()
        results = [_next(worker, "result")["payload"]["value"]["result"] for _ in range(credit - 1)]
        assert results == ["through"] * (credit - 1)
        with pytest.raises(ConnectionClosed):
            worker.recv(120)
    assert len(list(web.client.tasks())) == credit


def test_a_task_outlives_its_socket(web, tmp_path):
    with web.socket("/api/worker") as worker:
        _send(worker, "start", "t", payload={"kind": "gate", "args": str(tmp_path / "gate")})
        task = _next(worker, "accepted")["payload"]["task"]
        assert _next(worker, "progress")["payload"] == {"done": 0, "total": 1}
    until(lambda: b"inkreel_bridge_sockets 0" in web.get("/metrics"))
    (tmp_path / "gate").touch()
    assert web.client.wait(task).execution == "generated"


def test_another_version_gets_a_short_error(web):
    with web.socket("/api/worker") as worker:
        _send(worker, "start", protocol=2, payload="x" * 100_000)
        refusal = _next(worker, "refused")
    assert refusal["payload"]["code"] == "protocol_mismatch" and len(json.dumps(refusal)) < 300


def test_a_change_to_a_canvas_is_told_whoever_makes_it(web):
    path = web.folder / "c.drawio"
    with web.socket("/api/canvas/changes", {"path": path}) as changes:
        assert _next(changes, "notice")["payload"]["stamp"] == ""
        path.write_text("<mxfile/>")
        assert _next(changes, "notice")["payload"]["stamp"]
