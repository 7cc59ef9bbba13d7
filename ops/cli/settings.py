"""The options that several commands take. Those for settings are made from `schemas.settings`."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from inkreel.eventlog.files import printable
from inkreel.ops.cli.common import Decorator, flag_of, options
from inkreel.schemas import forms, limits
from inkreel.schemas.delivery import PlacedAs
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import Option, options_of
from inkreel.schemas.settings import OutputSettings, Sampling, Settings, Tracing
from inkreel.schemas.submissions import Scheduling


class _Offered(click.Choice):  # type: ignore[type-arg]
    """Choices for the help and the shell's completion. A wrong one is refused later, in the setting's own words."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value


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
    into, placing = (
        named.pop("into"),
        {name: named.pop(name) for name in ("page", "layer", "source", "position", "form", "replace")},
    )
    if needs_into and not into and any(value is not None for value in placing.values()):
        raise click.UsageError("--page, --layer, --source, --position, --as and --replace need --into.")
    return into, placing


def take_scheduling(named: dict[str, Any]) -> Scheduling:
    """Moves the options that order tasks out of `named`."""
    after, supersede, key = (named.pop(name) for name in ("after", "supersede", "key"))
    return Scheduling(after=after, supersede=supersede, key=key, wait_for_space=True)


target_options = options(
    click.option("--into", metavar="CANVAS", help="Put the result on this .drawio file, which is created if absent."),
    click.option("--page", metavar="ID", help="On this page, by id or name.  [default: the source's, or the first]"),
    click.option("--layer", metavar="ID", help="On this layer.  [default: the source's, or the top open one]"),
    click.option("--source", metavar="NODE", help="Beside this node, whose picture is the default input."),
    click.option("--position", metavar="X,Y", callback=_point, help="Here.  [default: in free space]"),
    click.option(
        "--as",
        "form",
        type=click.Choice(get_args(PlacedAs)),
        help="With shapes, as cells that draw.io can restyle and ungroup.  [default: picture]",
    ),
    click.option(
        "--replace", is_flag=True, default=None, help="In the --source node itself, which keeps its id, size and edges."
    ),
)


def setting_option(option: Option) -> Decorator:
    """Click only collects the text. `Option.exact` reads and checks it, as for every front end."""
    setting, flag = option.setting, flag_of(option.name)
    help = setting.help + (" Or a file of them." if setting.form is forms.COLORS else "")
    help += f"  [default: {option.unset}]" if option.unset else ""
    if option.plain_type is bool:
        return click.option(flag, is_flag=True, help=help)
    if option.choices:
        optional_value: dict[str, Any] = {"is_flag": False, "flag_value": setting.bare} if setting.bare else {}
        return click.option(flag, type=_Offered(option.choices), help=help, **optional_value)
    form = setting.form
    if form and form.repeatable:
        return click.option(flag, metavar=form.metavar, multiple=True, callback=_joined, help=help)
    callback = _colors_or_file if form is forms.COLORS else None
    return click.option(flag, metavar=(form or setting).metavar, callback=callback, help=help)


def setting_options(*kinds: type[Settings]) -> Decorator:
    return options(*map(setting_option, options_of(*kinds)))


sampling_options = setting_options(Sampling)
tracing_options = setting_options(Tracing)
writing_options = setting_options(OutputSettings)

order_options = options(
    click.option("--detach", is_flag=True, help="Print the task ids and return. The host does the rest."),
    click.option("--after", metavar="TASK", help="Wait for that task's result first."),
    click.option("--supersede", metavar="KEY", help="Cancel the earlier task that has this key."),
    click.option("--key", metavar="KEY", help="Repeating a submission with this key makes no second task."),
    click.option("-q", "--quiet", is_flag=True, help="Print only errors."),
)
