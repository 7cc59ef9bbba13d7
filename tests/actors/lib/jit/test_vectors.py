"""The vector operations of kernels, each held against NumPy."""

import numpy as np

from inkreel.actors.lib.jit import bits, lanes, quads
from inkreel.actors.lib.jit.lanes import LANES
from tests.actors.lib.jit.test_compiler import compiled

RANDOM = np.random.default_rng(0)
A, B = RANDOM.normal(0, 9, (2, LANES)).astype(np.float32)
TABLE = RANDOM.normal(size=(40, 5)).astype(np.float32)
ROWS = RANDOM.permutation(40)[:LANES].astype(np.int32)


def kernel(function):
    return lambda *arguments: compiled(function, arguments)(*arguments)


@kernel
def compute(first, second, out):
    a, b = lanes.lanes_at(first, 0), lanes.lanes_at(second, 0)
    lanes.put_lanes(out[0], 0, (2 - a) * -b / lanes.root(a * a + 1))
    lanes.put_lanes(out[1], 0, lanes.where((a < b) & ~(a >= 3), lanes.clamped(b, -4, 4), 0.5))
    lanes.put_lanes(out[2], 0, lanes.floats(lanes.integers(a) * lanes.numbered() >> 1 & 15))
    return lanes.total(a), lanes.highest(a), lanes.bits_of(a > b)


def test_lanes_compute_as_arrays_do():
    out = np.empty((3, LANES), np.float32)
    total, highest, mask = compute(A, B, out)
    assert np.array_equal(out[0], (2 - A) * -B / np.sqrt(A * A + 1))
    assert np.array_equal(out[1], np.where((A < B) & (A < 3), B.clip(-4, 4), 0.5))
    assert np.array_equal(out[2], A.astype(int) * np.arange(LANES) >> 1 & 15)
    assert abs(total - A.sum()) < 1e-4 and highest == A.max()
    assert mask == sum(1 << lane for lane in np.flatnonzero(A > B))


@kernel
def move(table, items, indices, gathered, copies, marks):
    rows = lanes.lanes_at(indices, 0)
    lanes.put_lanes(gathered, 0, lanes.gathered(items, rows))
    a, b, c, d = lanes.quads_at(table, rows)
    lanes.put_quads(copies[0], 3, (d, c, b, a))
    lanes.put_quads(copies[1], rows, lanes.quads_at(table, 2))
    lanes.put_at_all(marks, rows, True)


def test_lanes_read_and_write_the_rows_that_they_name_and_no_others():
    gathered, copies, marks = np.empty(LANES, np.float32), np.zeros((2, 40, 5), np.float32), np.zeros(40, bool)
    move(TABLE, TABLE[:, 4].copy(), ROWS, gathered, copies, marks)
    expected = np.zeros_like(copies)
    expected[0, 3 : 3 + LANES, :4], expected[1, ROWS, :4] = TABLE[ROWS, 3::-1], TABLE[2 : 2 + LANES, :4]
    assert np.array_equal(gathered, TABLE[ROWS, 4]) and np.array_equal(copies, expected)
    assert np.flatnonzero(marks).tolist() == sorted(ROWS)


@kernel
def list_flagged(flags, found):
    everyone = left = bits.flagged(flags, 5, 4)
    while left:
        found[bits.size_of(everyone & bits.up_to_lowest(left)) - 1] = bits.lowest_of(left)
        left = bits.without_lowest(left)
    return bits.size_of(everyone)


def test_a_set_of_bits_lists_the_bytes_with_a_flag():
    flags, found = RANDOM.integers(0, 256, 80, np.uint8), np.empty(64, np.int64)
    flags[[5, 68]] = 4
    assert found[: list_flagged(flags, found)].tolist() == np.flatnonzero(flags[5:69] & 4).tolist()


@kernel
def blend(table):
    a, b = quads.quad_at(table, 0), quads.bytes_of(0x04030201)
    quads.put_quad(table, 1, quads.plus_scaled(quads.minus(a, b), b, 0.5))
    return quads.dot(a, b), quads.squared_distance(a, b)


def test_quads_compute_as_arrays_do():
    table = np.array([[8, 6, 0, -2, 99], [0, 0, 0, 0, 77]], np.float32)
    assert blend(table) == (12, 49 + 16 + 9 + 36)
    assert table[1].tolist() == [7.5, 5, -1.5, -4, 77]
