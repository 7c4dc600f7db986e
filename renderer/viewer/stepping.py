"""Going round a list of choices."""

from collections.abc import Collection, Sequence
from typing import TypeVar

T = TypeVar("T")


def stepped(choices: Sequence[T], current: object, step: int) -> T:
    """The next choice for a step of 1, the one before for -1. From outside the list, its first or last."""
    if current not in choices:
        return choices[min(step, 0)]
    return choices[(choices.index(current) + step) % len(choices)]


def stepped_override(
    choices: Sequence[T], own: Collection[T | None], current: T | None, step: int
) -> T | None:
    """The next value to give some things in place of their `own`. None leaves them as they were.

    If they all have the same one of the choices, stepping starts there. Otherwise None is one more choice.
    """
    start = next(iter(own)) if len(set(own)) == 1 else None
    if start is None:
        return stepped([None, *choices], current, step)
    value = stepped(choices, start if current is None else current, step)
    return None if value == start else value
