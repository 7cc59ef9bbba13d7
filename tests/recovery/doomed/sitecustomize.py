"""On a host's PYTHONPATH, this kills its scheduler inside a commit, once, when the file run/doom appears."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

if "scheduler" in sys.orig_argv:
    from inkreel.eventlog import log

    def seal(key, body, real=log.seal):
        with suppress(FileNotFoundError):
            Path("doom").unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return real(key, body)

    log.seal = seal
