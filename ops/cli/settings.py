"""The options that several commands take. Their names are the fields of `schemas.settings`."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from inkreel.eventlog.files import printable
from inkreel.ops.cli.common import options
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Format, Preset


def _colors_or_file(context: click.Context, parameter: click.Parameter, value: str | None) -> str | list[str] | None:
    if value is None or len(value) > 255:
        return value
    if not Path(value).is_file() and not re.search(r"\A[^(]*(/|\.[a-z]+\Z)", value, re.IGNORECASE):
        return value
    from inkreel.schemas.palettes import colors_in_file

    try:
        with Path(value).open("rb") as file:
            return colors_in_file(file.read(limits.MAX_PALETTE_BYTES + 1), printable(value))
    except OSError as error:
        raise click.BadParameter(f"{printable(value)}: {error.strerror}.") from None
    except InkreelError as error:
        raise click.BadParameter(str(error.problem)) from None


def _joined(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) or None


def _point(context: click.Context, parameter: click.Parameter, value: str | None) -> tuple[float, float] | None:
    if value is None:
        return None
    try:
        x, y = map(float, value.split(","))
    except ValueError:
        raise click.BadParameter(f"{value!r} is not X,Y") from None
    return x, y


def take_placing(named: dict[str, Any], *, needs_into: bool = True) -> tuple[str | None, dict[str, Any]]:
    """Moves `target_options` out of `named`: the canvas, and the keywords of `Client.target`."""
    into, placing = named.pop("into"), {name: named.pop(name) for name in ("page", "layer", "source", "position")}
    if needs_into and not into and any(value is not None for value in placing.values()):
        raise click.UsageError("--page, --layer, --source and --position need --into.")
    return into, placing


target_options = options(
    click.option("--into", metavar="CANVAS", help="Put the result on this .drawio file, which is created if absent."),
    click.option("--page", metavar="ID", help="On this page, by id or name.  [default: the source's, or the first]"),
    click.option("--layer", metavar="ID", help="On this layer.  [default: the source's, or the top open one]"),
    click.option("--source", metavar="NODE", help="Beside this node, whose picture is the default input."),
    click.option("--position", metavar="X,Y", callback=_point, help="Here.  [default: in free space]"),
)

sampling_options = options(
    click.option("--start", metavar="S", help="Begin here, in seconds or M:SS."),
    click.option("--end", metavar="S", help="Stop just before here."),
    click.option("--fps", metavar="F", help="Sample at this rate.  [default: every frame]"),
    click.option(
        "--count", type=click.IntRange(1, limits.MAX_FRAMES), metavar="N", help="Take N frames, evenly spread."
    ),
    click.option("--at", metavar="T,T…", multiple=True, callback=_joined, help="Take the frames at these times."),
    click.option("--scenes", is_flag=True, help="Take the first frame of each scene."),
    click.option("--crop", metavar="X,Y,W,H", help="Take only this rectangle, in displayed pixels."),
    click.option("--max-size", type=click.IntRange(1), metavar="PX", help="Scale the longer side down to this."),
)

tracing_options = options(
    click.option("--preset", type=click.Choice(get_args(Preset)), help="What the picture is.  [default: auto]"),
    click.option("--colors", type=click.IntRange(1, limits.MAX_COLORS), metavar="N", help="Use at most N fills."),
    click.option(
        "--palette", metavar="COLORS", callback=_colors_or_file, help="Use only these: '#fff,navy', or a file of them."
    ),
    click.option("--detail", type=click.FloatRange(0, 1), metavar="D", help="From coarse to exact.  [default: 0.5]"),
    click.option(
        "--remove-background",
        type=click.Choice(["none", "border", "all"]),
        is_flag=False,
        flag_value="border",
        help="Clear the background from the border; with =all, enclosed areas too.",
    ),
    click.option("--layering", type=click.Choice(["stacked", "cutout"]), help="With cutout, no shapes overlap."),
    click.option("--min-feature", type=float, metavar="PX", help="Leave out anything narrower than this."),
)

writing_options = options(
    click.option("--format", type=click.Choice(get_args(Format)), help="[default: from the output's extension]"),
    click.option("--width", metavar="LENGTH", help="The SVG's width, such as 80mm."),
    click.option("--draw-on", is_flag=True, help="The SVG replays the picture being drawn."),
    click.option(
        "--size", metavar="SIZE", help="A video's longer side, or WxH, 1080p or 4k to fit in.  [default: as traced]"
    ),
    click.option("--max-bytes", metavar="SIZE", help="Lower detail, size and rate until the file fits, as in 1MB."),
)

order_options = options(
    click.option("--detach", is_flag=True, help="Print the task ids and return. The host does the rest."),
    click.option("--after", metavar="TASK", help="Wait for that task's result first."),
    click.option("--supersede", metavar="KEY", help="Cancel the earlier task that has this key."),
    click.option("--key", metavar="KEY", help="Repeating a submission with this key makes no second task."),
    click.option("-q", "--quiet", is_flag=True, help="Print only errors."),
)
