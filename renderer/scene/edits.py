"""One number that tells a device, in one comparison, that no mesh or texture has been updated."""

import itertools

_stamps = itertools.count(1)
latest = 0


def note() -> None:
    global latest
    latest = next(_stamps)
