"""The neighbours that a region shares its longest borders with. A fringe is a blend of those.

A contact is one integer that holds a border's length above the neighbour's number, so contacts sort by length. Each row
of a table of contacts holds a region's longest ones in order, and zeros where it has no more neighbours.
"""

from inkreel.actors.lib.jit.compiled import Array, i64, inlined

NO_CONTACT = 0


@inlined
def note_contact(contacts: Array, places: int, region: int, neighbour: int, length: int) -> None:
    """Enters a border in the region's row, if it is among the longest. `places` is the row's length, as a constant."""
    contact = i64(length) << 32 | neighbour
    for place in range(places):
        contacts[region, place], contact = max(contacts[region, place], contact), min(contacts[region, place], contact)


@inlined
def neighbour_of(contact: int) -> int:
    return contact & 0xFFFFFFFF


@inlined
def length_of(contact: int) -> int:
    return contact >> 32


@inlined
def contact_across(contacts: Array, region: int, host: int) -> int:
    """The region's longest contact other than that with `host`. For a fringe, it is with the far side of the edge."""
    return contacts[region, 1] if neighbour_of(contacts[region, 0]) == host else contacts[region, 0]  # type: ignore[no-any-return]
