"""Operations on what a cell says: its label and its properties."""

from collections.abc import Mapping

from inkreel.actors.lib.canvas import labels
from inkreel.actors.lib.canvas.cells import Cell
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.labels import Template
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.references import MEDIA_ATTRIBUTE
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

_RESERVED_NAMES = ("id", "label", "xmlns", MEDIA_ATTRIBUTE)


def label(editor: Editor, op: canvas.Label) -> None:
    sheet, cell = parts.subject(editor, op, "editable")
    template = Template(sheet, cell)
    # A text that has placeholders of its own is a new template.
    if template.values and not labels.owners(sheet, cell, op.label):
        if not op.html and (values := template.values_for(op.label)):
            _write(sheet, cell, template, values)
            return
        editor.notices.append(
            f"The label of {cell.id!r} no longer shows its properties {', '.join(template.values)}. "
            "To change those, use set_properties."
        )
    sheet.open(cell).element.attrib.pop("placeholder", "")  # it would show in the place of the label
    if op.html and cell.style.get("html") != "1":
        cell.style = cell.style | {"html": "1"}
    cell.label = op.label if op.html else labels.as_label(op.label, cell.style)


def set_properties(editor: Editor, op: canvas.SetProperties) -> None:
    sheet, cell = parts.subject(editor, op, "editable")
    _write(sheet, cell, Template(sheet, cell), op.properties)


def _write(sheet: Sheet, cell: Cell, template: Template, properties: Mapping[str, str | None]) -> None:
    """A property that the label takes from a cell around it is changed there, as draw.io does."""
    for name, value in properties.items():
        if name in _RESERVED_NAMES or "{" in name:  # lxml would take a brace for a namespace
            raise _bad_name(name)
        if value is None:
            if cell.element is not cell.core:
                sheet.open(cell).element.attrib.pop(name, "")
        elif name in template.owners:
            if value != template.values[name]:  # an unchanged one keeps its markup
                sheet.require_unlocked(owner := template.owners[name])
                sheet.open(owner).element.set(name, labels.as_property(value, cell.style))
        else:
            cell = sheet.wrapped(cell)
            try:
                cell.element.set(name, value)
            except ValueError:
                raise _bad_name(name) from None


def _bad_name(name: str) -> Exception:
    return parts.refuse(
        f"A property can't be named {name!r}.",
        f"Use letters, digits, - and _, with a letter first. {', '.join(_RESERVED_NAMES)} are taken.",
    )
