"""Places finished results, and notices when a placed one has gone from its canvas."""

from contextlib import suppress
from pathlib import Path

from inkreel.actors.committer.writing import Prepared, begin, commit, require_no_draft
from inkreel.actors.lib.canvas import encoding, files, results
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.pictures import SVG, Picture
from inkreel.actors.lib.canvas.references import folder_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import real_path
from inkreel.eventlog.state import State, canvas_key
from inkreel.schemas import limits, requests
from inkreel.schemas.commits import Deliver, Finding
from inkreel.schemas.delivery import APPLY_ELSEWHERE, NativeCells, Placement, node_of
from inkreel.schemas.errors import InkreelError, Problem

# These pass by themselves, so the result stays pending.
PASSING = ("canvas_has_draft", "canvas_half_written", "canvas_busy", "disk_full")
REPORT_BATCH = 5_000

_looked_at: dict[str, tuple[int, ...]] = {}  # each watched canvas, as it was when its nodes were last counted


@built_in("deliver")
def deliver(work: Work, job: Deliver) -> None:
    state = begin(work)
    if job.look:
        _look(work, state)
    tasks = [task for task in map(state.tasks.get, job.tasks) if task and task.awaits_delivery]
    if placements := {task.id: task.placement for task in tasks if task.placement}:
        # One that has been sent to another canvas since this unit left the scheduler waits for the next unit.
        canvas = next(iter(placements.values())).target.canvas
        _place(work, state, {i: p for i, p in placements.items() if p.target.canvas == canvas})


def _report(work: Work, findings: list[Finding]) -> None:
    for start in range(0, len(findings), REPORT_BATCH):
        work.ask(requests.Report(tuple(findings[start : start + REPORT_BATCH])), type(None))


def _place(work: Work, state: State, placements: dict[str, Placement]) -> None:
    path = Path(next(iter(placements.values())).target.canvas)
    aliases = [placement.target.alias for placement in placements.values()]
    first_try = any(placement.problem is None for placement in placements.values())

    batch: list[str] = []

    def prepare() -> Prepared:
        require_no_draft(path, aliases)
        if real_path(path) != path:
            raise InkreelError("canvas_missing", f"{path} has been moved, and a link put in its place.")
        before, document = files.load(path, patient=first_try)
        prepared = Prepared(before, Editor(document, path), aliases)
        present, room = results.cell_ids(document), _Room(limits.MAX_CANVAS_BYTES - len(before.data))
        findings = []
        batch.clear()
        for task_id, placement in placements.items():
            task = state.tasks.get(task_id)
            if task is None or not task.awaits_delivery:
                continue
            if node_of(task_id) in present:
                findings.append(Finding(task_id, placement.attempt, "present"))
                continue
            try:
                if room.take(work, document, placement, is_first=not batch):
                    _add(work, prepared, task_id, task.order.session, placement)
                    batch.append(task_id)
            except InkreelError as error:
                findings.append(_hindered(task_id, placement, error.problem))
        _report(work, findings)
        return prepared

    try:
        commit(work, prepare)
    except InkreelError as error:
        if error.code == "canvas_too_large" and batch and len(placements) > 1:
            # Each result is judged by its own size. The others stay pending, and get their turn next.
            _place(work, state, {batch[0]: placements[batch[0]]})
        elif error.code != "write_stale":
            _report(work, [_hindered(task_id, placement, error.problem) for task_id, placement in placements.items()])


class _Room:
    """What one write may add. A result that doesn't fit beside others waits, and is refused only when it is first."""

    def __init__(self, canvas_bytes: int) -> None:
        self._canvas_bytes, self._write_bytes = canvas_bytes, limits.MAX_PICTURE_BYTES

    def take(self, work: Work, document: Document, placement: Placement, *, is_first: bool) -> bool:
        path = work.store.path(placement.shown.cells or placement.shown.picture)
        embedded_bytes = path.stat().st_size * 4 // 3 if path.exists() else 0  # as base64
        if not is_first and embedded_bytes > min(self._canvas_bytes, self._write_bytes):
            return False
        # In a compressed page it takes less, and only writing tells how much.
        if embedded_bytes > self._canvas_bytes and not any(page.compressed for page in document.pages):
            raise encoding.too_large()
        self._canvas_bytes -= embedded_bytes
        self._write_bytes -= embedded_bytes
        return True


def _add(work: Work, prepared: Prepared, task_id: str, session: str, placement: Placement) -> None:
    shown, editor = placement.shown, prepared.editor
    picture = Picture(work.store.read(shown.picture), SVG, shown.width, shown.height)
    native = work.store.load(shown.cells, NativeCells) if shown.cells else None
    media = {}
    if shown.bundle:
        media[f"{folder_of(editor.path).name}/{shown.bundle[:32]}.zip"] = work.store.verified(shown.bundle)
    results.add_result(editor, placement.target, node_of(task_id), picture, next(iter(media), None), native)
    editor.media |= media
    prepared.record(work, editor.finish(), task_id, "place", session, placement.attempt)


def _hindered(task_id: str, placement: Placement, problem: Problem) -> Finding:
    if problem.code in PASSING:
        return Finding(task_id, placement.attempt, "waiting", problem)
    return Finding(task_id, placement.attempt, "conflict", Problem(problem.code, problem.message, APPLY_ELSEWHERE))


def _look(work: Work, state: State) -> None:
    watched = {canvas_key(known.path): known for known in state.canvases.scan_live()}
    for key in _looked_at.keys() - watched.keys():
        del _looked_at[key]
    for key, known in watched.items():
        path = Path(known.path)
        # A canvas that is away or can't be read says nothing about its nodes.
        with suppress(OSError):
            status = path.stat()
            if _looked_at.get(key) != (stamp := (status.st_ino, status.st_size, status.st_ctime_ns, known.results)):
                with suppress(InkreelError):
                    _report(work, _sightings(state, key, results.cell_ids(files.read(path).parse())))
                _looked_at[key] = stamp


def _sightings(state: State, key: str, present: set[str]) -> list[Finding]:
    tasks = (state.tasks.get(task_id) for _, task_id in state.placed.scan(key))
    return [
        Finding(task.id, task.placement.attempt, "present" if task.placement.vanished else "vanished")
        for task in tasks
        if task and task.placement and task.placement.vanished == (task.placement.target.node(task.id) in present)
    ]
