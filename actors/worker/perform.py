"""Runs one unit's handler, and turns whatever happens into one terminal event."""

import logging
import time

import msgspec

from inkreel.actors.worker.handlers import Handler
from inkreel.actors.worker.work import Canceled, Deferred, Work
from inkreel.eventlog.files import explain
from inkreel.schemas import envelopes
from inkreel.schemas.envelopes import Envelope, Finish
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import invalid

_MAX_MESSAGE_CHARACTERS = 2000
_logger = logging.getLogger(__name__)


def perform(handler: Handler, work: Work) -> Envelope:
    work.checked_at = began = time.monotonic()
    cpu_began = time.thread_time()
    kind: type[envelopes.Terminal] = envelopes.Failed
    product = problem = need = None
    try:
        product = work.product(handler.function(work, _arguments(handler, work)))
        kind = envelopes.Result
    except Canceled:
        kind = envelopes.Canceled
    except Deferred as deferred:
        need, problem = deferred.need, Problem("deferred", "It asked for a larger share of the budget.")
    except BaseException as error:  # even SystemExit, which would otherwise end this thread in silence
        problem = _problem(error, work)
    spent = time.thread_time() - cpu_began, time.monotonic() - began
    return work.event(kind, Finish(*spent, work.unreported, product, problem, need is None, need))


def _arguments(handler: Handler, work: Work) -> object:
    try:
        return handler.decoder.decode(work.job.args)
    except msgspec.DecodeError as error:
        raise invalid(error) from None


def _problem(error: BaseException, work: Work) -> Problem:
    if isinstance(error, InkreelError):
        problem = error.problem
    elif isinstance(error, OSError) and error.errno:
        problem = explain(error).problem
    elif isinstance(error, MemoryError):
        problem = Problem("out_of_memory", "There is not enough memory.", "Try a smaller `max_size`.")
    else:
        _logger.error("Unit %s raised", work.id, exc_info=error)
        remedy = f"The traceback is in {work.workspace.host_output}."
        problem = Problem("handler_error", f"{type(error).__name__}: {error}", remedy)
    fields = (problem.code, problem.message, problem.remedy, *([problem.field] if problem.field else []))
    return Problem(*(str(text)[:_MAX_MESSAGE_CHARACTERS].encode(errors="replace").decode() for text in fields))
