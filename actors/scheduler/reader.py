"""Turns a message into an input for the core, or says why it can't be taken."""

from typing import Annotated

import msgspec

from inkreel.actors.scheduler.inputs import Received, Unsent
from inkreel.broker.link import Message
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL, Start, ToScheduler, ToWorker
from inkreel.schemas.errors import Problem
from inkreel.schemas.fields import invalid

_RECEIVED = msgspec.msgpack.Decoder(Annotated[list[ToScheduler], msgspec.Meta(max_length=limits.MAX_ENVELOPES)])
_BOUNCED = msgspec.msgpack.Decoder(list[ToWorker])


def read(message: Message) -> Received | Unsent | Problem:
    protocol, address, bounce = message.header
    if bounce:
        return Unsent(address, _starts_in(message.body))
    if protocol != PROTOCOL:
        text = f"This host speaks protocol {PROTOCOL}, not {protocol}."
        return Problem("protocol_mismatch", text, "Run `ops stop`, and start it again.")
    try:
        return Received(address, _RECEIVED.decode(message.body))
    except (ValueError, RecursionError) as error:
        return invalid(error).problem


def _starts_in(body: bytes) -> list[int]:
    try:
        return [envelope.generation for envelope in _BOUNCED.decode(body) if isinstance(envelope, Start)]
    except ValueError:  # it was for a client
        return []
