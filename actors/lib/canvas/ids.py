"""Cell ids: those that draw.io can't open, and those that generated files repeat or leave out."""

import secrets
from collections import Counter

from lxml.etree import _Element as Element

from inkreel.schemas.errors import InkreelError

# Before version 31, draw.io looks cells up in a JavaScript array, where each of these finds something else.
RESERVED = frozenset(
    """
    at concat copyWithin entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach includes
    indexOf join keys lastIndexOf length map pop push reduce reduceRight reverse shift slice some sort splice
    toReversed toSorted toSpliced unshift values with
    constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
    __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ null
    """.split()  # noqa: SIM905
)


def new_id() -> str:
    return secrets.token_hex(8)


def id_for_new_cell(wanted: str | None) -> str:
    if wanted in RESERVED:
        message = f"draw.io can't open a file in which a cell has the id {wanted!r}, which JavaScript uses."
        raise InkreelError("id_reserved", message, f"Choose another, such as '{wanted}-1'. The label can stay.")
    return wanted or new_id()


def holder_of(core: Element) -> Element:
    """The wrapper that holds an `mxCell`'s id and label, or else the `mxCell` itself."""
    outer = core.getparent()
    return core if outer is None or outer.tag in ("root", "mxGraphModel", "mxCell") else outer


def make_unique(model: Element) -> None:
    """Gives an id to each node and edge that has none of its own, the same one each time the file is read.

    A layer keeps its id, and so does the first of the others, so whatever names that id still means them. A second
    root or layer is left as it is: draw.io takes it for the first one again, and would not once it was renamed.
    """
    cores = list(model.iter("mxCell"))
    drawn = [core for core in cores if "1" in (core.get("vertex"), core.get("edge"))]
    written = {holder_of(core).get("id") for core in cores}
    taken = {holder_of(core).get("id") for core in set(cores).difference(drawn)}
    copies: Counter[str] = Counter()
    for core in drawn:
        holder = holder_of(core)
        name = stem = holder.get("id") or core.get("id") or "cell"
        is_borrowed = name != holder.get("id")
        while name in taken or (is_borrowed and name in written):
            copies[stem] += 1
            name, is_borrowed = f"{stem}-{copies[stem] + 1}", True
        holder.set("id", name)
        taken.add(name)
