"""A label as its reader sees it: without markup, and with properties in the place of its %placeholders%."""

import html
import re
from collections.abc import Callable, Mapping

from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.cells import Cell, Cells, StyleMap

_LINE_BREAK = re.compile(r"<br\b[^<>]*>|(?:</?(?:div|p|li|tr|h[1-6])\b[^<>]*>\s*)+", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
_TAG_START = re.compile(r"<[a-zA-Z!/?]")
_PLACEHOLDER = re.compile(r"%([^%\s<>\"']+)%")
_NO_PROPERTIES = ("id", "label")


def as_label(text: str, style: StyleMap) -> str:
    """What to store so that the text shows as typed."""
    return html.escape(text, quote=False).replace("\n", "<br>") if style.get("html") == "1" else text


def as_property(text: str, style: StyleMap) -> str:
    """The same for a property that a label shows. It is also data, so it is escaped only if it would be misread."""
    is_misread = style.get("html") == "1" and (_TAG_START.search(text) or html.unescape(text) != text)
    return html.escape(text, quote=False) if is_misread else text


def plain(stored: str, style: StyleMap) -> str:
    if style.get("html") != "1":
        return stored
    return html.unescape(_TAG.sub("", _LINE_BREAK.sub("\n", stored))).strip("\n")


def template_of(holder: Element, label: str) -> str | None:
    """The label, if placeholders count in it. draw.io's attribute `placeholder` stands for a label of just that one."""
    if holder.get("placeholders") != "1":
        return None
    return label if (name := holder.get("placeholder")) is None else f"%{name}%"


def filled(template: str, value_of: Callable[[str], str | None]) -> str:
    """A placeholder without a value stays as it is written."""
    return _PLACEHOLDER.sub(lambda found: found[0] if (value := value_of(found[1])) is None else value, template)


def owners(cells: Cells, cell: Cell, text: str) -> dict[str, Cell]:
    """For each property that the text names, the nearest cell that has it: this one, or one that holds it."""
    line = cells.lineage(cell)
    line += [cells.by_id[line[-1].parent]] if line[-1].parent in cells.by_id else []  # it holds the page's own data
    found = {}
    for name in _PLACEHOLDER.findall(text):
        having = (one for one in line if one.element is not one.core and name in one.element.keys())  # noqa: SIM118
        if name not in _NO_PROPERTIES and (owner := next(having, None)):
            found[name] = owner
    return found


class Template:
    """A cell's label as plain text, with the properties that it shows. Most labels show none."""

    def __init__(self, cells: Cells, cell: Cell) -> None:
        style, stored = cell.style, template_of(cell.element, cell.label)
        self.text = plain(cell.label if stored is None else stored, style)
        self.owners = {} if stored is None else owners(cells, cell, self.text)
        self.values = {name: plain(owner.element.get(name, ""), style) for name, owner in self.owners.items()}

    def shown(self, values: Mapping[str, str] | None = None) -> str:
        return filled(self.text, (values or self.values).get) if self.values else self.text

    def values_for(self, wanted: str) -> dict[str, str] | None:
        """The properties with which the label would read as `wanted`, or None if its fixed words don't allow that."""
        fields = [found for found in _PLACEHOLDER.finditer(self.text) if found[1] in self.values]
        values, at = {}, fields[0].start()
        for field, following in zip(fields, [*fields[1:], None], strict=True):
            fixed = self.text[field.end() : following.start() if following else None]
            present = self.values[field[1]]
            if following is None:
                end = len(wanted) - len(fixed)
            elif wanted.startswith(present + fixed, at):  # a value that holds the fixed words stays whole
                end = at + len(present)
            else:
                end = wanted.find(fixed, at)
            values[field[1]], at = wanted[at:end], end + len(fixed)
        return values if self.shown(values) == wanted else None
