"""Ending in good order on Ctrl-C, or when the process is told to end."""

import atexit
import os
import signal
import sys
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

# SIGHUP comes when a terminal closes or an ssh connection drops. Windows has SIGBREAK instead.
ENDING = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]
REPEAT_SECONDS = 0.1


class _Ending(SystemExit):
    """Raised by a signal. Its unwinding removes half-written files."""


_in_flight: "weakref.WeakSet[_Ending]" = weakref.WeakSet()
_repeating = False


def unwind_when_told_to_end() -> None:
    """Turn those signals into SystemExit, with the status 128 plus the signal's number."""
    for number in ENDING:
        # Under nohup, and in a shell's background job, a signal is ignored on purpose.
        if number == signal.SIGTERM or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _unwind)
    report = sys.unraisablehook
    sys.unraisablehook = lambda event: None if event.exc_type is _Ending else report(event)


@contextmanager
def children_ignoring_ctrl_c() -> Iterator[None]:
    """A process that is started inside the block ignores Ctrl-C from its first instruction."""
    if sys.platform == "win32":
        import ctypes

        # Windows does not hand signal handlers down, but it does hand down this setting.
        ignore = ctypes.windll.kernel32.SetConsoleCtrlHandler
        ignore(None, True)
        try:
            yield
        finally:
            ignore(None, False)
    else:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)


def _unwind(number: int, frame: object) -> None:
    if not _in_flight:  # a second signal must not cut the clearing up short
        raise _begin_ending(number)


def _begin_ending(number: int) -> _Ending:
    """Python drops an exception that is raised in a finaliser or a weakref callback, and carries on.

    So the signal is sent again and again, and it takes effect anew if the last exception has been dropped.
    """
    global _repeating
    _in_flight.add(ending := _Ending(128 + number))
    if not _repeating:
        _repeating = True
        atexit.register(_ignore_signals)
        threading.Thread(target=_repeat, args=(number,), daemon=True).start()
    return ending


def _repeat(number: int) -> None:
    while True:
        time.sleep(REPEAT_SECONDS)
        if _in_flight:
            continue
        if sys.platform == "win32":  # where os.kill would end the process at once
            signal.raise_signal(number)
        else:  # this also wakes a main thread that is waiting
            os.kill(os.getpid(), number)


def _ignore_signals() -> None:
    for number in ENDING:
        signal.signal(number, signal.SIG_IGN)
