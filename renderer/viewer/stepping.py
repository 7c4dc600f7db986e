"""Going round a list of choices."""

from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def stepped(choices: Sequence[T], current: object, step: int) -> T:
    """The next choice for a step of 1, the one before for -1. From outside the list, its first or last."""
    if current not in choices:
        return choices[min(step, 0)]
    return choices[(choices.index(current) + step) % len(choices)]
