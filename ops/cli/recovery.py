"""Looking back through the log, examining a workspace, and proving recovery by killing a host."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from inkreel.actors.client.views import task_view
from inkreel.eventlog.faults import trimmed
from inkreel.eventlog.log import Log
from inkreel.eventlog.refold import Refold
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.tasks import summary
from inkreel.ops.doctor.checks import examine, open_sound_log
from inkreel.ops.doctor.repair import Repair, repair
from inkreel.ops.replay import words
from inkreel.ops.replay.check import check
from inkreel.ops.replay.rerun import rerun
from inkreel.ops.replay.story import story
from inkreel.ops.replay.timeline import timeline
from inkreel.schemas.errors import InkreelError

if TYPE_CHECKING:
    from inkreel.actors.scheduler.inputs import Decisions
    from inkreel.actors.scheduler.recording import Step


@command()
@click.argument("task", required=False)
@click.option("--at", type=click.IntRange(0), metavar="POSITION", help="Stop after this event.  [default: the last]")
@click.option("--check", "checking", is_flag=True, help="Refold the log and check every invariant.")
@click.option("--rerun", "rerunning", is_flag=True, help="Run the recorded inputs through the scheduler's core again.")
@click.option("--timeline", "trace_file", type=click.Path(dir_okay=False), help="Write a trace for Perfetto.")
def replay(
    call: Call, task: str | None, at: int | None, checking: bool, rerunning: bool, trace_file: str | None
) -> None:
    """Show the tasks as they stood at a position in the log, or tell one TASK's story. It needs no host."""
    if checking + rerunning + bool(trace_file) > 1:
        raise click.UsageError("Choose one of --check, --rerun and --timeline.")
    if (checking and task) or ((checking or rerunning) and at is not None):
        raise click.UsageError("--check takes no task, and neither it nor --rerun takes --at.")
    workspace = Workspace(call.workspace)
    log = open_sound_log(workspace)
    if at is not None and at > log.position():
        raise InkreelError("invalid", f"The log ends at position {log.position()}.")
    if at and at < log.first():
        raise trimmed(log.first())
    position = log.position() if at is None else at
    lines = story(log, call.session, task, position) if task else []
    if checking:
        _check(call, log)
    elif rerunning:
        _rerun(call, log, workspace.recordings, task)
    elif trace_file:
        trace = timeline(log, workspace.recordings, call.session, task, position)
        with click.open_file(trace_file, "wb", atomic=True) as file:
            file.write(msgspec.json.encode(trace))
        if trace_file != "-":
            call.report({"timeline": trace_file}, f"Wrote {trace_file}. Open it in Perfetto.")
    elif task:
        rows = (f"{one.position:7}  {words.clock(one.time)}  {one.process:24} {one.text}" for one in lines)
        call.report({"task": task, "story": lines}, "\n".join(rows))
    else:
        _state(call, log, position)


def _state(call: Call, log: Log, position: int) -> None:
    refold = Refold()
    refold.advance(log, position)
    refold.snapshot()
    host, rows = refold.state.host, refold.state.tasks.scan()
    tasks = [task for _, task in rows if task.order.session == call.session]
    held = call.session in host.held_sessions
    data = {"position": position, "epoch": host.epoch, "queue_paused": held, "tasks": list(map(task_view, tasks))}
    heading = f"After event {position} of {log.position()}, in epoch {host.epoch}{', with the queue paused' * held}:"
    call.report(data, "\n".join([heading, *map(summary, tasks)]))


def _check(call: Call, log: Log) -> None:
    checked = check(log)
    events, faults = checked.state.host.position, checked.faults
    sound = f"{events} events keep every invariant, and the snapshot agrees with them."
    text = "\n".join([*faults, "Run `ops doctor`."]) if faults else sound
    call.report({"ok": not faults, "events": events, "faults": faults}, text)
    if faults:
        raise SystemExit(1)


def _rerun(call: Call, log: Log, recordings: Path, task: str | None) -> None:
    steps: list[tuple[float, list[str]]] = []

    def note(step: "Step", decisions: "Decisions") -> None:
        lines = list(words.of_step(step.arrived, decisions))
        if any(about == task for about, _ in lines):
            steps.append((step.now, [line for about, line in lines if about in ("", task)]))

    segments = list(rerun(log, recordings, note) if task else rerun(log, recordings))
    same = not any(segment.fault for segment in segments)
    text = [line for time, lines in steps for line in (words.clock(time), *(f"  {line}" for line in lines))]
    text += [
        f"{one.segment}, from event {one.position}: {one.fault or f'{one.steps} steps, to the same decisions.'}"
        for one in segments
    ]
    data = {"ok": same, "segments": segments, "steps": [{"time": time, "lines": lines} for time, lines in steps]}
    call.report(data, "\n".join(text) or "Nothing has been recorded.")
    if not same:
        raise SystemExit(1)


@command()
@click.option("--repair", "repairing", is_flag=True, help="Rewrite a damaged log from what is whole in it.")
def doctor(call: Call, repairing: bool) -> None:
    """Check the log, the stored files, the codecs and the disk, and say what to do."""
    workspace = Workspace(call.workspace)
    repaired = repair(workspace) if repairing else None
    findings = list(examine(workspace))
    sound = all(finding.verdict != "fault" for finding in findings)
    lines = _told(repaired) if repaired else ["The log needs no repair."] if repairing else []
    for subject, verdict, message, remedy in findings:
        lines.append(f"{verdict:8}{subject:11}" + f"\n{'':19}".join([*message.splitlines(), *remedy.splitlines()]))
    data = {"ok": sound, "findings": [finding._asdict() for finding in findings], "repair": repaired}
    call.report(data, "\n".join(lines))
    if not sound:
        raise SystemExit(1)


def _told(done: Repair) -> list[str]:
    lines = [f"The log was written anew, with {done.events - len(done.lost)} of {done.events} events."]
    if done.lost:
        lines.append(f"Lost: {', '.join(map(str, done.lost[:20]))}{' and more' * (len(done.lost) > 20)}.")
    if not done.end_known:
        lines.append(f"If there were events after {done.events}, they are lost too.")
    if done.restored:
        lines.append(f"{len(done.restored)} tasks were taken from the old snapshot.")
    for session in done.paused_sessions:
        lines.append(f"Unfinished tasks in session {session} may have run. Its queue is paused until `ops resume`.")
    return [*lines, f"The old file is {done.old_file}."] if done.old_file else lines


@command()
@click.option("--kills", type=click.IntRange(1), default=20, show_default=True, help="How many times to kill.")
@click.option("--seed", type=int, default=0, show_default=True, help="Chooses the victims and the mix of work.")
@click.option(
    "--frames",
    type=click.IntRange(2),
    default=620,  # up to three windows, both for tracing and for the search for motion
    show_default=True,
    help="The most that a clip has.",
)
def soak(call: Call, kills: int, seed: int, frames: int) -> None:
    """Kill a scratch host's processes at random under load, and check that nothing is lost. Your host is untouched."""
    from inkreel.ops.soak.run import run_soak

    report = run_soak(kills, seed, frames, call.say)
    lines = [
        f"{kills} kills: {', '.join(f'{count} {victim}' for victim, count in report.kills.most_common())}.",
        f"{report.tasks} tasks with {report.frames} frames, {report.interruptions} interruptions, "
        f"{report.resumed} resumes from a checkpoint and {report.retried.total()} retries.",
        f"Objects were found in {report.animated} clips.",
        *(report.faults or ["Nothing was lost or doubled, and every output equals an undisturbed run's."]),
        *([f"The evidence is in {report.kept}."] if report.kept else []),
    ]
    call.report({"ok": not report.faults, **vars(report)}, "\n".join(lines))
    if report.faults:
        raise SystemExit(1)
