"""Scales a group's members along the group's own axes. Points are complex numbers, so that a product turns them."""

from inkreel.actors.lib.canvas.cells import Box, Cell, box_within, number, set_numbers, turn_of
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.rows import Pair
from inkreel.actors.lib.canvas.sheet import Sheet


def scale_members(sheet: Sheet, group: Cell, size: Pair) -> None:
    """Call it while the group still has its old size. A member that is turned is scaled along its own axes."""
    old, new, turn = Box(0, 0, *group.size), Box(0, 0, *size), turn_of(group.style)
    scale_x, scale_y = (after / before if before else 1 for before, after in zip(group.size, size, strict=True))

    def stretched(vector: complex) -> complex:
        upright = vector / turn
        return complex(upright.real * scale_x, upright.imag * scale_y) * turn

    def carried(point: complex) -> complex:
        return new.centre + stretched(point - old.centre)

    boxes = {group.id: (old, new)}  # each member's, before and after, measured from the group's corner
    for member in list(sheet.family(group))[1:]:
        old_parent, new_parent = boxes[member.parent]
        was = box_within(member, old_parent)
        if member.is_edge:
            for point in parts.points_of(sheet.open(member)):
                moved = carried(complex(was.x + number(point, "x"), was.y + number(point, "y")))
                set_numbers(point, x=moved.real - new_parent.x, y=moved.imag - new_parent.y)
        elif member.is_node and not member.is_relative:
            own_turn = turn_of(member.style)
            width, height = was.width * abs(stretched(own_turn)), was.height * abs(stretched(own_turn * 1j))
            corner = carried(was.centre) - complex(width, height) / 2
            parts.place(sheet, member, Box(corner.real - new_parent.x, corner.imag - new_parent.y, width, height))
        boxes[member.id] = was, box_within(member, new_parent)
