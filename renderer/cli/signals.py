"""Ending in good order when the process is told to end."""

import signal
import sys
from typing import NoReturn

# SIGHUP comes when a terminal closes or an ssh connection drops. Windows has none.
ENDING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def unwind_when_told_to_end() -> None:
    """Turn those signals into SystemExit, whose unwinding removes half-written files."""
    for number in ENDING:
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(number, _unwind)


def _unwind(number: int, frame: object) -> NoReturn:
    for each in ENDING:  # a second signal must not cut the clearing up short
        signal.signal(each, lambda *_: None)
    sys.exit(128 + number)
