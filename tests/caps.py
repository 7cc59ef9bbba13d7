"""A bound on memory, for tests that feed a reader bad input. `pytest.mark.timeout` bounds the time."""

import resource
from contextlib import contextmanager

import psutil


@contextmanager
def memory_cap(more_bytes=512 * 2**20):
    """An allocation that would take this process more than `more_bytes` further raises MemoryError."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + more_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
