"""Operations that bring pictures and clips in from files."""

import re
from pathlib import Path

from inkreel.actors.lib.canvas import pictures, references
from inkreel.actors.lib.canvas.cells import Cell, set_numbers
from inkreel.actors.lib.canvas.clips import Clip
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.adding import place_node
from inkreel.actors.lib.canvas.pictures import IMAGE_STYLE, Picture
from inkreel.actors.lib.canvas.placement import fit
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas
from inkreel.schemas.delivery import POSTER_NOTICE
from inkreel.schemas.limits import MAX_ANIMATION_BYTES


def import_media(editor: Editor, op: canvas.ImportMedia) -> None:
    path = Path(op.path)
    picture, shows = pictures.load(path)
    width, height = picture.cell_size
    if op.fit and op.width and op.height:
        width, height = fit(width, height, op.width, op.height)
    elif op.width or op.height:
        scale = op.width / width if op.width else (op.height or height) / height
        width, height = op.width or width * scale, op.height or height * scale
    sheet, cell = place_node(editor, op, IMAGE_STYLE | picture.style, width, height)
    if shows == "animation":
        _attach(editor, sheet, cell, picture.data, _extension(path))
    elif shows == "poster":
        pictures.copy_clip(path, clip := editor.scratch_file())
        _attach(editor, sheet, cell, clip, _extension(path))
        editor.notices.append(f"{path.name} can't play in a cell, so the node shows its poster. Trace it to play it.")


def _extension(path: Path) -> str:
    extension = path.suffix[1:].lower()
    return extension if re.fullmatch(r"(?!zip)[0-9a-z]{1,5}", extension) else "video"


def set_frames(editor: Editor, op: canvas.SetFrames) -> None:
    sheet, cell = parts.subject(editor, op, "editable")
    if not cell.is_node:
        raise parts.refuse(f"{cell.id!r} is not a node, so it can't show frames.")
    clip = Clip()
    clip.add(_load(op.frames))
    if "image" not in cell.style:
        box = sheet.box(sheet.open(cell))
        cell.style = dict(IMAGE_STYLE) | {key: value for key, value in cell.style.items() if key == "html"}
        set_numbers(cell.own_geometry(), height=box.width * clip.poster.height / clip.poster.width)
    _show(editor, sheet, cell, clip)


def append_frames(editor: Editor, op: canvas.AppendFrames) -> None:
    sheet, cell = parts.subject(editor, op, "editable")
    reference = references.reference_of(cell)
    if not reference or not reference.endswith(".zip"):
        raise parts.refuse(f"{cell.id!r} is not a clip made of frames.", "Use set_frames, or trace the clip first.")
    clip = Clip.read(editor.media.get(reference) or references.resolve(editor.path, reference))
    clip.add(_load(op.frames))
    _show(editor, sheet, cell, clip)


def _load(frames: tuple[canvas.Frame, ...]) -> list[tuple[Picture, float]]:
    loaded: dict[str, Picture] = {}
    for path in dict.fromkeys(frame.path for frame in frames):
        loaded[path], shows = pictures.load(Path(path))
        if shows != "still":
            raise parts.refuse(f"{path} is a clip, and a frame must be a still.", "Use `ops frames` to take stills.")
    return [(loaded[frame.path], frame.duration) for frame in frames]


def _show(editor: Editor, sheet: Sheet, cell: Cell, clip: Clip) -> None:
    plays = clip.animation_bytes <= MAX_ANIMATION_BYTES
    sheet.open(cell).style = cell.style | (clip.animation() if plays else clip.poster).style
    _attach(editor, sheet, cell, clip.bundle(), "zip")
    if not plays:
        editor.notices.append(POSTER_NOTICE)


def _attach(editor: Editor, sheet: Sheet, cell: Cell, content: references.Content, extension: str) -> None:
    reference = references.reference_to(editor.path, content, extension)
    editor.media[reference] = content
    sheet.wrapped(cell).element.set(references.MEDIA_ATTRIBUTE, reference)
