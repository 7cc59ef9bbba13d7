"""Where the `ops` command begins and ends."""

import gc
import io
import os
import sys


def main() -> None:
    gc.set_threshold(100_000)  # imports make no garbage, and collecting during them costs a tenth of their time
    from inkreel.ops.cli import ops

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # names and labels may hold letters that the terminal lacks
    try:
        ops(prog_name="ops")
    except SystemExit as stop:
        sys.stdout.flush()
        os._exit(int(stop.code or 0))  # and so would tearing the interpreter down


if __name__ == "__main__":
    main()
