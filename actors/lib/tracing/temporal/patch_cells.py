"""The kernels that find what a patch must cover. All but `cut_out` take pictures as rows of bytes."""

from inkreel.actors.lib.jit.compiled import Array, helper, i32, inlined, kernel, u64
from inkreel.actors.lib.media.geometry import BLOCK_PX, Blocks
from inkreel.actors.lib.tracing.temporal.blocks import BLOCK_BYTES, apart, copy, rows_in

CELL_PX = 4
# What a cell is to a patch: nothing; seen while it is traced; painted over with the backdrop's own pixels, which hides
# the seam; or changed.
OUTSIDE, CONTEXT, MARGIN, NEEDED = range(4)

_CELLS = BLOCK_PX // CELL_PX  # across a block
_CELL_BYTES = 4 * CELL_PX
_EDGE_LEVELS = 10  # a smaller difference between neighbours seldom becomes an outline
_WEIGHED_ROWS = 4  # one row in so many is looked at


@kernel
def weigh(picture: Array, chosen: Blocks, details: Array) -> None:
    """For each chosen block, how many of a sample of its bytes lie on an edge. Tracing costs about in proportion."""
    height, width = picture.shape
    for band in range(len(chosen)):
        for block in range(chosen.shape[1]):
            if not chosen[band, block]:
                continue
            count, left = 0, max(min(block * BLOCK_BYTES, width - BLOCK_BYTES - 4), 0)
            for y in range(band * BLOCK_PX, min((band + 1) * BLOCK_PX, height * (width > BLOCK_BYTES)), _WEIGHED_ROWS):
                row, below = picture[y][left:], picture[min(y + _WEIGHED_ROWS, height - 1)][left:]
                for i in range(BLOCK_BYTES):
                    count = i32(count + (max(apart(row[i], row[i + 4]), apart(row[i], below[i])) > _EDGE_LEVELS))
            details[band, block] = count


@inlined
def _cell_error(frame: Array, backdrop: Array, row: int, column: int) -> tuple[int, int, int, int, int, int]:
    """How a cell differs: the largest difference, the sum of those in each channel, and the number of pixels."""
    peak = red = green = blue = alpha = count = 0
    for y in range(row * CELL_PX, min((row + 1) * CELL_PX, len(frame))):
        new, old = frame[y], backdrop[y]
        for x in range(column * _CELL_BYTES, min((column + 1) * _CELL_BYTES, len(new)), 4):
            r, g = i32(new[u64(x)]) - i32(old[u64(x)]), i32(new[u64(x + 1)]) - i32(old[u64(x + 1)])
            b, a = i32(new[u64(x + 2)]) - i32(old[u64(x + 2)]), i32(new[u64(x + 3)]) - i32(old[u64(x + 3)])
            peak = max(peak, abs(r), abs(g), abs(b), abs(a))
            red, green, blue, alpha, count = red + r, green + g, blue + b, alpha + a, count + 1
    return peak, red, green, blue, alpha, count


@helper
def _mark_block(frame: Array, backdrop: Array, band: int, block: int, bound: int, drift: float, needed: Array) -> bool:
    """Marks one block's needed cells, and returns whether it has any."""
    red = green = blue = alpha = kept = 0
    is_patched = False
    for row in range(band * _CELLS, (band + 1) * _CELLS):
        for column in range(block * _CELLS, (block + 1) * _CELLS):
            peak, r, g, b, a, count = _cell_error(frame, backdrop, row, column)
            needed[row, column] = peak > bound
            is_patched |= peak > bound
            if peak <= bound:
                red, green, blue, alpha, kept = red + r, green + g, blue + b, alpha + a, kept + count
    if max(abs(red), abs(green), abs(blue), abs(alpha)) <= drift * kept:
        return is_patched
    for row in range(band * _CELLS, (band + 1) * _CELLS):
        for column in range(block * _CELLS, (block + 1) * _CELLS):
            _, r, g, b, a, count = _cell_error(frame, backdrop, row, column)
            needed[row, column] |= max(abs(r), abs(g), abs(b), abs(a)) > drift * count
    return True


@kernel
def mark_cells(
    frame: Array, backdrop: Array, chosen: Blocks, bound: int, drift: float, needed: Array, patched: Blocks
) -> None:
    """In the chosen blocks, a cell is needed if a pixel is past the bound. If the rest drifts, so are those that do."""
    for band in range(len(chosen)):
        for block in range(chosen.shape[1]):
            if chosen[band, block]:
                patched[band, block] = _mark_block(frame, backdrop, band, block, bound, drift, needed)


@kernel
def restore_cells(backdrop: Array, frame: Array, chosen: Blocks, needed: Array) -> None:
    """Copies the cells of the chosen blocks that are not needed."""
    for band in range(len(chosen)):
        for block in range(chosen.shape[1]):
            for y in rows_in(band, frame[: len(frame) * chosen[band, block]]):
                for column in range(block * _CELLS, (block + 1) * _CELLS):
                    if not needed[y // CELL_PX, column]:
                        left = column * _CELL_BYTES
                        copy(backdrop[y][left : left + _CELL_BYTES], frame[y][left:])


@kernel
def cut_out(frame: Array, backdrop: Array, left: int, top: int, roles: Array, out: Array) -> bool:
    """Fills clear 32-bit pixels with a patch, and its context at an alpha of 1. False unless the patch is opaque."""
    for y in range(len(out)):
        for column in range(roles.shape[1]):
            role = roles[y // CELL_PX, column]
            for x in range(column * CELL_PX, min((column + 1) * CELL_PX, out.shape[1]) if role != OUTSIDE else 0):
                pixel = frame[top + y, left + x] if role == NEEDED else backdrop[top + y, left + x]
                if pixel >= 0xFF000000:
                    out[y, x] = pixel & 0x01FFFFFF if role == CONTEXT else pixel
                elif role != CONTEXT:
                    return False
    return True
