import numpy as np
from PIL import Image

from inkreel.schemas.limits import MAX_CANVAS_BYTES
from tests.canvases import SAMPLE, open_draft, picture
from tests.hosts import until

ROOM_BYTES = 5_000


def test_a_result_that_does_not_fit_does_not_take_others_with_it(host, canvas, tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)).save(large := tmp_path / "l.png")
    inputs = [picture(tmp_path / "a.png", "navy"), large, picture(tmp_path / "b.png", "teal")]
    target, draft = host.client.target(canvas), open_draft(canvas)  # The draft makes all three wait for one write.
    tasks = [host.client.wait(host.client.trace(path, target=target).id).id for path in inputs]
    canvas.write_bytes(SAMPLE.ljust(MAX_CANVAS_BYTES - ROOM_BYTES))
    draft.unlink()
    until(lambda: all(host.client.task(task).delivery != "pending" for task in tasks))
    assert [host.client.task(task).delivery for task in tasks] == ["applied", "conflict", "applied"]
    assert host.client.task(tasks[1]).placement.problem.code == "canvas_too_large"
    written = canvas.read_bytes()
    assert [written.count(f"ink-{task}".encode()) for task in tasks] == [1, 0, 1]
    canvas.unlink()
