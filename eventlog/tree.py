"""Checks the pages that a scan is about to cross.

A cursor trusts the next leaf: at a blank one LMDB aborts the process, and at one that is torn or from elsewhere in the
file it skips rows without a word.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import lmdb

# LMDB 0.9 on a 64-bit machine
_META = struct.Struct("=128xQ8xQ")  # the root's page, and the transaction
_HEADER = struct.Struct("=Q2xHHH")  # the page's own number, its flags, and where its free space begins and ends
_NODE = struct.Struct("=IHH")  # in a branch, the low and high parts of the child's number; then the key's size
_BRANCH, _LEAF, _NO_PAGE = 1, 2, 2**64 - 1
_DEEPEST = 32


class _Page(NamedTuple):
    data: bytes
    is_leaf: bool
    nodes: tuple[int, ...]  # their offsets, in the order of their keys

    def key_at(self, node: int) -> bytes:
        return self.data[node + _NODE.size :][: _NODE.unpack_from(self.data, node)[2]]


class Tree(NamedTuple):
    descriptor: int
    page_bytes: int

    def check(self, start: bytes, end: bytes, rows: float) -> None:
        """For a scan of that many rows from `start`, up to the first key at or past `end`. Raises CorruptedError.

        Call it within a transaction, which keeps the newest tree's pages from being used again.
        """
        metas = (_META.unpack(os.pread(self.descriptor, _META.size, at)) for at in (0, self.page_bytes))
        root, _ = max(metas, key=lambda meta: meta[1])
        for index, leaf in enumerate(self._leaves(root, start, 0) if root != _NO_PAGE else ()):
            rows -= len(leaf.nodes) if index else 0  # the first leaf may lie wholly before the start
            if rows < 0 or leaf.key_at(leaf.nodes[-1]) >= end:
                return

    def _leaves(self, number: int, start: bytes, depth: int) -> Iterator[_Page]:
        page = self._page(number)
        if page.is_leaf:
            yield page
            return
        if depth > _DEEPEST:
            raise lmdb.CorruptedError(f"page {number}")
        for node in page.nodes[bisect_right(page.nodes, start, 1, key=page.key_at) - 1 :]:
            low, high, _ = _NODE.unpack_from(page.data, node)
            yield from self._leaves(low | high << 32, start, depth + 1)

    def _page(self, number: int) -> _Page:
        data = os.pread(self.descriptor, self.page_bytes, number * self.page_bytes).ljust(self.page_bytes, b"\0")
        own_number, flags, lower, upper = _HEADER.unpack_from(data)
        if own_number != number or flags not in (_BRANCH, _LEAF) or not _HEADER.size + 1 < lower <= upper <= len(data):
            raise lmdb.CorruptedError(f"page {number}")
        nodes = struct.unpack_from(f"={(lower - _HEADER.size) // 2}H", data, _HEADER.size)
        if min(nodes) < upper or max(nodes) > len(data) - _NODE.size:
            raise lmdb.CorruptedError(f"page {number}")
        if not all(data[node + 6] or data[node + 7] for node in nodes[flags == _BRANCH :]):  # a key's size
            raise lmdb.CorruptedError(f"page {number}")
        return _Page(data, flags == _LEAF, nodes)
