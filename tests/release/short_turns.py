"""A tracer that loads these handlers traces a frame at a time, so that even a small clip can be paused halfway."""

from tests.handlers import shorten_turns

shorten_turns(None, None)
