"""Disjoint sets (union–find) for kernels. `parents[i]` is an item of the same set as i, and never a later one."""

from inkreel.actors.lib.jit.compiled import Array, inlined, u32
from inkreel.actors.lib.jit.instructions import chosen


@inlined
def find_root(parents: Array, item: int) -> int:
    """The first item of a set. The way there is halved for next time."""
    root = u32(item)
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    return root


@inlined
def unite(parents: Array, a: int, b: int) -> bool:
    """Makes two items' sets one, and returns whether they were one already."""
    a, b = find_root(parents, a), find_root(parents, b)
    parents[max(a, b)] = min(a, b)
    return a == b


@inlined
def number_sets(parents: Array, size: int) -> int:
    """Replaces the parents of the first `size` items by the numbers of their sets. Returns how many sets there are."""
    count = 0
    for item in range(size):
        parent = parents[item]
        parents[item] = chosen(parent == item, count, parents[parent])
        count += parent == item
    return count
