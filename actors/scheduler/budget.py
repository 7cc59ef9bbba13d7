"""One budget for every task kind: how many units may hold pixels at once, and how many bytes of them.

Clips and single pictures have a lane each, so that a long video never keeps a picture waiting.
"""

from collections import Counter

from inkreel.schemas import limits
from inkreel.schemas.envelopes import Need
from inkreel.schemas.host import Credit


class Budget:
    def __init__(self) -> None:
        self.pool_slots = 0
        self.local_slots = 0  # a cluster's bring no memory to this machine
        self.has_cluster = False
        self._bytes = {False: 0, True: 0}
        self._holders: Counter[str] = Counter()
        self._held: dict[int, tuple[str, bool, int]] = {}

    def window(self, need: Need) -> int:
        """Parts in flight: enough to keep the pool busy, and always at least one."""
        if not need.stream:
            return 1
        affordable = self._lane_bytes() // self._limit(True) // max(1, need.item_bytes)
        # A window is fixed when its unit starts, and a cluster may grow afterwards.
        wanted = max(limits.CLUSTER_WINDOW if self.has_cluster else 8, 2 * self.pool_slots + 2)
        return max(1, min(affordable, wanted))

    def admits(self, role: str, need: Need) -> bool:
        return (
            self._holders[_group(role, need)] < self._limit(need.stream)
            and self._bytes[need.stream] + self._claim(need) <= self._lane_bytes()
        )

    def take(self, generation: int, role: str, need: Need) -> None:
        group, claim = _group(role, need), self._claim(need)
        self._held[generation] = group, need.stream, claim
        self._holders[group] += 1
        self._bytes[need.stream] += claim

    def give_back(self, generation: int) -> None:
        group, stream, claim = self._held.pop(generation)
        self._holders[group] -= 1
        self._bytes[stream] -= claim

    def holders(self) -> set[int]:
        return set(self._held)

    def status(self) -> dict[str, Credit]:
        lanes = {"singles": False, "streams": True}
        return {name: Credit(self._lane_bytes(), self._bytes[stream]) for name, stream in lanes.items()}

    def _limit(self, stream: bool) -> int:
        return max(2, self.local_slots // 8) if stream else self.pool_slots + 2

    def _lane_bytes(self) -> int:
        return limits.LANE_BYTES * max(4 if self.has_cluster else 1, self.local_slots // 4)

    def _claim(self, need: Need) -> int:
        """A job larger than its lane takes all of it, and so runs alone there."""
        return min(need.item_bytes * self.window(need), self._lane_bytes())


def _group(role: str, need: Need) -> str:
    return "streams" if need.stream else role
