"""The real scheduler and broker, against a worker or a client that does things at the worst moment."""

import msgspec
import psutil
import pytest
import zmq

from inkreel.actors.pool.buffers import Buffers
from inkreel.broker.header import Header
from inkreel.broker.link import new_address
from inkreel.schemas import envelopes, events, limits, requests
from inkreel.schemas.envelopes import PROTOCOL, SCHEDULER, Accepted, Cancel, Finish, Progressing, Start
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Order, OutputRecord, Product, Progress, Step
from tests.hosts import is_gone, until
from tests.recovery.peers import Peer, events_of, runs


def remarks(host, task_id):
    return " ".join(event.remark for event in events_of(host, task_id, events.Remarked))


def test_a_submission_that_arrives_twice_is_one_task(rough):
    client = Peer(rough.client.workspace, new_address("client"), envelopes.ToClient)
    submit = envelopes.Submit(task_id=rough.session, payload=Order((Step("echo"),), rough.session))
    client.send(SCHEDULER, submit, submit)
    client.expect(envelopes.Result)
    client.send(SCHEDULER, submit)
    assert [client.expect(envelopes.Receipt).payload for _ in range(3)] == [submit.task_id] * 3
    assert [type(event) for event in events_of(rough, submit.task_id)] == [
        events.Submitted,
        events.Started,
        events.Generated,
    ]
    client.link.close()


def test_progress_out_of_order_is_dropped_and_the_story_says_why(rough, puppet):
    task = rough.client.submit(puppet.kind).id
    start = puppet.expect(Start)
    for sequence, done in ((2, 10), (4, 30), (3, 20), (4, 40)):
        puppet.tell(Progressing, start, sequence, Progress(done, 50))
    puppet.catch_up()
    assert rough.client.task(task).done == 30
    puppet.finish(start, None)
    rough.client.wait(task)
    story = rough.json("replay", task)["story"]
    assert [line["process"] for line in story if line["event"] == "Progressed"] == [puppet.link.address] * 2
    assert ["it follows number 4" in line["text"] for line in story if line["event"] == "Remarked"] == [True, True]


def test_an_old_generation_that_finishes_late_changes_nothing_and_the_race_can_be_rerun(rough, puppet):
    future = rough.client.submit(puppet.kind)
    old = puppet.expect(Start)
    puppet.tell(envelopes.Canceled, old, 2, Finish())  # as a worker does that is told to leave
    new = puppet.expect(Start)
    assert (new.task_id, new.generation > old.generation) == (old.task_id, True)
    puppet.finish(old, "stale", sequence=99)
    assert puppet.starts() == []
    assert (rough.client.task(future.id).execution, puppet.status().units) == ("running", 1)
    puppet.finish(new, "fresh")
    puppet.finish(old, "staler", sequence=100)
    puppet.catch_up()
    assert future.result() == rough.client.result(rough.client.task(future.id)) == "fresh"
    assert remarks(rough, future.id).count("not of a current generation") == 2
    again = rough.json("replay", "--rerun", future.id)
    assert sum("Dropped result" in line for step in again["steps"] for line in step["lines"]) == 2


def test_a_cancel_after_the_result_is_refused(rough):
    future = rough.client.submit("echo", 1)
    assert future.result() == 1
    with pytest.raises(InkreelError, match="wrong_state"):
        rough.client.cancel(future.id)
    assert rough.client.task(future.id).execution == "generated"


def test_a_result_that_crosses_a_cancel_is_not_taken_but_its_file_is_known_as_ours(rough, puppet, tmp_path):
    task = rough.client.submit(puppet.kind).id
    start = puppet.expect(Start)
    written = OutputRecord(bytes(tmp_path / "out.svg"), "0" * 64, 1)
    cancel = envelopes.Ask(sequence=1000, payload=requests.Control(rough.session, task, "cancel"))
    finish = Finish(product=Product(written=(written,)))
    result = envelopes.Result(task_id=start.task_id, generation=start.generation, sequence=2, payload=finish)
    puppet.send(SCHEDULER, cancel, result)  # together, so that no deadline can come between them
    assert puppet.expect(Cancel).generation == start.generation
    ended = rough.client.wait(task)
    assert (ended.execution, ended.products) == ("canceled", ())
    assert rough.client.state().written_at(written.path).task == task


def test_a_burst_never_passes_credit_and_accepted_returns_none(rough, puppet):
    futures = [rough.client.submit(puppet.kind, number) for number in range(500)]
    assert futures[-1].id
    largest = 0
    while starts := puppet.starts():
        for start in starts:
            puppet.tell(Accepted, start, 1)
        assert puppet.starts() == []
        largest = max(largest, len(starts))
        assert puppet.status().tasks.used <= puppet.status().tasks.granted == limits.SLOT_CREDIT
        for start in starts:
            puppet.finish(start, msgspec.msgpack.decode(start.payload.args))
    assert largest == limits.SLOT_CREDIT
    assert [future.result() for future in futures] == list(range(500))
    assert (puppet.status().tasks.used, puppet.status().bytes.used) == (0, 0)


def test_a_failed_send_returns_its_credit_and_is_known_not_to_have_run(rough, puppet):
    address, puppet.link = puppet.link.address, puppet.link.close()
    probe = Peer(rough.client.workspace, new_address("client"), envelopes.ToClient)
    until(lambda: probe.link.send(address, []) and any(header.bounce for header, _ in probe.link.receive(0.1)))
    probe.link.close()
    task = rough.client.submit(puppet.kind).id
    until(lambda: events_of(rough, task, events.Returned))
    assert (rough.client.task(task).execution, rough.client.task(task).outcome) == ("queued", "known")
    assert puppet.status().tasks.used == 0


def test_a_start_that_the_worker_does_not_list_is_sent_again(rough, puppet):
    future = rough.client.submit(puppet.kind)
    lost = puppet.expect(Start)
    assert until(lambda: puppet.hello() or puppet.starts())[0] == lost
    puppet.finish(lost, 1)
    assert (future.result(), len(events_of(rough, future.id, events.Started))) == (1, 1)


def test_a_task_does_not_take_a_reel_that_its_predecessor_only_inherited(rough, puppet):
    first = rough.client.submit(puppet.kind)
    second = rough.client.submit(puppet.kind, after=first.id)
    third = rough.client.submit("double", None, after=second.id)
    assert third.id
    puppet.finish(puppet.expect(Start), 1, reel="0" * 64)
    puppet.finish(puppet.expect(Start), 21)
    assert third.result() == 42


def test_a_retry_that_arrives_again_does_not_run_the_task_again(rough):
    task = rough.client.wait(rough.client.submit("raise", "no").id)
    for _ in range(2):
        rough.client.ask(requests.Control.of(task, "retry"), type(None))
        assert rough.client.wait(task.id).generation == 2


def test_a_buffer_that_was_handed_over_cannot_be_read_again_or_changed(rough):
    buffers = Buffers(rough.client.workspace)
    buffer = buffers.write(2**52, b"pixels")
    assert rough.client.submit("take-buffer", buffer).result() == b"pixels"
    with pytest.raises(InkreelError, match="already given up"):
        rough.client.submit("take-buffer", buffer).result()
    buffer = buffers.write(2**52, b"pixels")
    with pytest.raises(TypeError, match="read-only"):
        buffers.read(buffer)[0] = 0
    with pytest.raises(InkreelError, match="stated length"):
        rough.client.submit("take-buffer", msgspec.structs.replace(buffer, size_bytes=4)).result()
    buffers.release(buffer)


@pytest.mark.parametrize(
    ("kind", "args", "code"),
    [("raise", "boom", "handler_error"), ("keep", "no digest", "invalid"), ("delegate", None, "cannot_delegate")],
)
def test_a_handler_that_goes_wrong_fails_its_task_and_the_worker_lives(rough, kind, args, code):
    before = rough.pids()
    assert rough.client.submit(kind, args).exception().code == code
    assert (rough.client.submit("echo", 1).result(), rough.pids()) == (1, before)


def test_a_handler_that_reports_every_item_does_not_flood_the_log(rough):
    future = rough.client.submit("chatter", 5000)
    assert len(events_of(rough, rough.client.wait(future.id).id)) < 20 + future.result() / limits.PROGRESS_S
    assert rough.client.task(future.id).note == "Item 4999."


def test_a_worker_that_spins_is_killed_at_the_deadline_and_everything_falls_back(rough, tmp_path):
    watchers = [psutil.Process(pid) for role in ("supervisor", "broker", "scheduler") for pid in rough.pids(role)]
    (spinner,), descriptors = rough.pids("tracer"), sum(process.num_fds() for process in watchers)
    children, memory = len(watchers[0].children()), sum(process.memory_info().rss for process in watchers)
    future = rough.client.submit("spin", str(tmp_path / "spin.runs"))
    behind = rough.client.submit("echo", "behind")
    until(lambda: runs(tmp_path / "spin"))
    future.cancel()
    task = rough.client.wait(future.id)
    assert (task.execution, task.outcome, task.cpu_s > 0, is_gone(spinner)) == ("canceled", "unknown", True, True)
    assert (behind.result(), runs(tmp_path / "spin")) == ("behind", 1)
    until(lambda: sum(process.num_fds() for process in watchers) <= descriptors)
    assert len(watchers[0].children()) == children
    assert sum(process.memory_info().rss for process in watchers) < memory + 16 * limits.MIB
    assert [credit["used"] for credit in rough.client.status()["credit"].values()] == [0, 0]


def test_a_task_outlives_a_client_that_vanishes(rough, tmp_path):
    gate = tmp_path / "gate"
    waiting = rough.popen("submit", "gate", f'"{gate}"')
    until(lambda: runs(gate))
    waiting.kill()
    waiting.communicate()
    gate.touch()
    (task,) = rough.client.tasks()
    assert (rough.client.wait(task.id).execution, runs(gate)) == ("generated", 1)
    until(lambda: not rough.client.scheduler_status().busy)


def test_bad_messages_are_refused_in_a_few_words_and_disturb_nobody(rough):
    before = rough.pids(), rough.client.scheduler_status().epoch
    good, ping = Header(PROTOCOL, SCHEDULER).pack(), {"kind": "ping"}
    pack = msgspec.msgpack.encode

    def connected(identity):
        socket = zmq.Context.instance().socket(zmq.DEALER)
        socket.routing_id, socket.linger, socket.rcvtimeo = identity, 60_000, 120_000
        socket.connect(f"ipc://{rough.client.workspace.socket()}")
        return socket

    with connected(b"x" * 255) as long_named, connected(b"\xff\xfe") as badly_named:
        for socket in (long_named, badly_named):
            socket.send_multipart([good, pack([ping])])
    with connected(b"tester") as socket:
        for frames in ([b""], [good], [good, b"", b""], [b"\xc1", b""], [pack([3, 4, 5]), b""], [bytes(9999), b""]):
            socket.send_multipart(frames)  # with no header to trust, there is nobody to answer
        stale = {"kind": "result", "taskId": "𝄞" * 128, "payload": {}}
        for header, body, answer in (
            (good, b"\xc1", "invalid"),
            (good, pack([{"kind": "explode"}]), "invalid"),
            (good, pack([ping | {"generation": -1}]), "invalid"),
            (good, pack([ping | {"protocol": 2}]), "invalid"),
            (good, pack([ping] * (limits.MAX_ENVELOPES + 1)), "invalid"),
            (Header(4, SCHEDULER).pack(), b"anything", "protocol_mismatch"),
            (good, bytes(limits.MAX_MESSAGE_BYTES + 1), "too_large"),
            (good, pack([stale]), "ack"),
        ):
            socket.send_multipart([header, body])
            reply = socket.recv_multipart()
            assert answer.encode() in b"".join(reply)
            assert len(reply[1]) < 1000
    assert (rough.pids(), rough.client.scheduler_status().epoch) == before


def test_a_submission_too_large_for_one_message_fails_alone(rough):
    huge = rough.client.submit_steps([("echo", bytes(limits.MAX_ARGUMENT_BYTES - 5))] * limits.MAX_STEPS)
    small = rough.client.submit("echo", 1)
    assert (huge.exception().code, small.result()) == ("invalid", 1)


def test_a_second_broker_or_scheduler_is_refused(rough):
    for role in ("broker", "scheduler"):
        assert "already_running" in rough.ops("actor", role, code=1).stderr
