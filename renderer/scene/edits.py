"""A log of which meshes, textures and buffers were updated, so that a device need check only those."""

import threading
from collections import deque
from itertools import islice

latest = 0  # counts the updates; one comparison with it tells a device that nothing has changed
_recent: deque[int] = deque(maxlen=4096)
_lock = threading.Lock()


def note(value: object) -> None:
    global latest
    with _lock:
        _recent.append(id(value))
        latest += 1


def since(count: int) -> tuple[int, set[int] | None]:
    """`latest`, and the ids of the values updated since it was `count`; None if the log is too short."""
    with _lock:
        missed = latest - count
        return latest, set(islice(reversed(_recent), missed)) if missed <= len(_recent) else None
