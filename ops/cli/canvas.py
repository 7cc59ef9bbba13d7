"""`ops canvas`: the commands that work on a .drawio file."""

import json
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from inkreel.ops.cli.batch import Item, batch
from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.render import render
from inkreel.schemas import limits
from inkreel.schemas.commits import Committed
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.submissions import Output, PackRequest

if TYPE_CHECKING:
    from inkreel.schemas.canvas import PageInfo

_DEEPEST_INDENT = 40  # in spaces
_detach = click.option("--detach", is_flag=True, help="Print the task's id and return.")


@command()
@click.argument("canvas")
@click.option("--page", metavar="ID", help="Only this page, by id or name.")
def read(call: Call, canvas: str, page: str | None) -> None:
    """List a canvas's revision, pages, layers, nodes and edges."""
    info = call.client.read_canvas(canvas, page)
    lines = [f"revision {info.revision}{'' if info.writable else '  (read-only)'}"]
    call.report(info, "\n".join(lines + [line for page in info.pages for line in _page_lines(page)]))


def _page_lines(page: "PageInfo") -> list[str]:
    lines = [f"page {page.id}  {page.name}"]
    for layer in page.layers:
        lines.append(
            f"  layer {layer.id}  {layer.name}{'  (locked)' * layer.locked}{'  (hidden)' * (not layer.visible)}"
        )
        indents = {layer.id: "  "}
        for node in (node for node in page.nodes if node.layer == layer.id):
            indent = indents[node.id] = indents.get(node.parent, "  ")[:_DEEPEST_INDENT] + "  "
            place = f"{node.x:g},{node.y:g} {node.width:g}×{node.height:g}"
            lines.append(f"{indent}{node.kind} {node.id}  {place}  {_brief(node.label)}".rstrip())
        for edge in (edge for edge in page.edges if edge.layer == layer.id):
            ends = f"{edge.source or '·'} → {edge.target or '·'}"
            lines.append(f"    edge {edge.id}  {ends}  {_brief(edge.label)}".rstrip())
    return lines


def _brief(label: str) -> str:
    text = " ".join(label.split())
    return text if len(text) <= 60 else f"{text[:59]}…"


@command()
@click.argument("canvas")
@click.argument("operations", type=click.File("rb"), default="-")
@click.option("--revision", metavar="REV", help="The revision that you read.  [default: whatever is newest]")
@click.option("--create", is_flag=True, help="Start a new canvas if there is none.")
@click.option("--key", metavar="KEY", help="Repeating the command with this key commits only once.")
def apply(call: Call, canvas: str, operations: BinaryIO, revision: str | None, create: bool, key: str | None) -> None:
    """Apply a JSON list of OPERATIONS, from a file or standard input: all of them or none."""
    if operations.isatty():
        raise click.UsageError("Name a file of operations, or pipe them in.")
    wanted = _parse(operations)
    if isinstance(wanted, dict) and "operations" in wanted and wanted.keys() <= {"operations", "revision"}:
        wanted, revision = wanted["operations"], revision or wanted.get("revision")
    listed = [wanted] if isinstance(wanted, dict) else wanted
    report_commit(call, call.client.edit_canvas(canvas, listed, revision, create=create, key=key))


def _parse(file: BinaryIO) -> Any:
    try:
        if len(data := file.read(limits.MAX_CANVAS_BYTES + 1)) > limits.MAX_CANVAS_BYTES:
            raise ValueError("it is larger than a canvas may be")
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        message = f"{file.name} is not valid JSON: {error}."
        raise InkreelError("bad_operation", message, 'Give a list such as [{"op": "add_node"}], in UTF-8.') from None


def report_commit(call: Call, done: Committed) -> None:
    for notice in done.notices:
        call.say(notice)
    lines = [
        f"commit {done.commit}" if done.commit else "Nothing changed.",
        f"revision {done.revision}{'  (merged with newer edits)' if done.merged else ''}",
        *(f"created {cell_id}" for cell_id in done.created),
    ]
    call.report(done, "\n".join(lines))


@command("save-as")
@click.argument("canvas")
@click.argument("new")
def save_as(call: Call, canvas: str, new: str) -> None:
    """Copy a canvas, or the one in a pack, and its media to a new name. Results on their way go to the original."""
    done = call.client.save_canvas_as(canvas, new)
    call.report(done, done.canvas)


@command()
@click.argument("canvas")
def history(call: Call, canvas: str) -> None:
    """List this session's commits to a canvas, for `ops undo` and `ops redo`."""
    commits = call.client.commits(canvas)
    rows = [
        {"commit": c.change.commit, "action": c.change.action, "undone": c.undone, "at": c.updated_at} for c in commits
    ]
    stamps = (time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(commit.updated_at)) for commit in commits)
    lines = (f"{row['commit']}  {stamp}  {row['action']}" for row, stamp in zip(rows, stamps, strict=True))
    call.report(rows, "\n".join(lines))


@command()
@click.argument("canvas", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="OUT", help="[default: CANVAS.zip]")
@click.option("--force", is_flag=True, help="Replace a file that Inkreel did not write.")
@_detach
def pack(call: Call, canvas: Path, output: Path | None, force: bool, detach: bool) -> None:
    """Write a canvas and its media as one zip."""
    where = Output(output, force) if output else Output(canvas.parent, force, naming="beside")
    with batch(call, detach=detach) as tasks:
        tasks.submit(PackRequest(canvas, output=where), canvas)


@command()
@click.argument("pack", type=click.Path(path_type=Path))
@click.option("-o", "--output", type=click.Path(path_type=Path), metavar="DIR", help="[default: beside the pack]")
@_detach
def unpack(call: Call, pack: Path, output: Path | None, detach: bool) -> None:
    """Take a canvas and its media out of a pack. It never overwrites."""
    item = Item(pack, future=call.client.unpack_canvas(pack, output or pack.parent))
    with batch(call, detach=detach) as tasks:
        tasks.add(item)
    if not detach and not call.as_json:
        call.report(None, item.result["canvas"])


canvas = click.Group(
    "canvas", [read, apply, render, history, save_as, pack, unpack], help="Read, edit and draw .drawio canvases."
)
