"""The settings and formats as they are declared, from which the page builds its forms."""

from typing import Any

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.schemas.options import OPTIONS, Option
from inkreel.schemas.settings import FORMATS

routes = Routes()

_PLAIN_TYPES = {bool: "flag", int: "integer", float: "number"}


@routes.on("GET", "/api/settings")
async def settings(call: Call) -> dict[str, Any]:
    return {
        "settings": [_described(option) for option in OPTIONS.values()],
        "formats": [{"name": name, **format._asdict()} for name, format in FORMATS.items()],
    }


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
