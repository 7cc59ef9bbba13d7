"""The settings and formats as they are declared, from which the page builds its forms, and a check of a form."""

from typing import Any

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import OPTIONS, Option, Options, settings_of
from inkreel.schemas.palettes import colors_in_file
from inkreel.schemas.settings import FORMATS, OutputSettings, Sampling, Settings, Tracing

routes = Routes()

_PLAIN_TYPES = {bool: "flag", int: "integer", float: "number"}


class Named(Settings, frozen=True):
    name: str = "The file"


@routes.on("GET", "/api/settings")
async def settings(call: Call) -> dict[str, Any]:
    return {
        "settings": [_described(option) for option in OPTIONS.values()],
        "formats": [{"name": name, **format._asdict()} for name, format in FORMATS.items()],
    }


@routes.on("POST", "/api/settings/check")
def check(call: Call) -> dict[str, Any]:
    """Every fault at once, and the exact form of each value that can be read. An order stops at its first fault."""
    given = {name: value for name, value in call.body(dict[str, Any]).items() if value is not None}
    Options.of(**dict.fromkeys(given))  # refuses a name that is no setting's
    exact, problems = {}, []
    for name, value in given.items():
        try:
            exact[name] = OPTIONS[name].exact(value)
        except InkreelError as error:
            problems.append(error.problem)
    for kind in (Sampling, Tracing, OutputSettings):
        try:
            settings_of(kind, {name: given[name] for name in exact if OPTIONS[name].kind is kind})
        except InkreelError as error:
            problems.append(error.problem)
    return {"settings": exact, "problems": problems}


@routes.on("POST", "/api/settings/palette")
def palette(call: Call) -> dict[str, Any]:
    return {"colors": colors_in_file(call.content, call.query(Named).name)}


def _described(option: Option) -> dict[str, Any]:
    setting = option.setting
    return {
        "name": option.name,
        "title": setting.title,
        "help": setting.help,
        "group": setting.group,
        "type": "choice" if option.choices else "text" if setting.form else _PLAIN_TYPES[option.plain_type],
        "choices": {choice: setting.titles.get(choice, choice.capitalize()) for choice in option.choices},
        "least": option.least,
        "most": option.most,
        "default": None if option.default == () else option.default,
        "unset": option.unset,
        "example": setting.form.example if setting.form else "",
        "wanted": option.wanted,
        "formats": setting.formats or list(FORMATS),
        "per_file": setting.per_file,
    }
