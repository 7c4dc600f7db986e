"""Turning what users pass into plain numbers, or saying what would be right."""

import math
import operator
import reprlib
from collections.abc import Callable, Collection, Iterable
from inspect import signature
from typing import Any, Protocol, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.limits import MAX_TEXTURE_SIDE

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., None])
In = TypeVar("In", contravariant=True)
Out = TypeVar("Out", covariant=True)
Matrix = NDArray[np.float32]
Floats = Iterable[float]  # a tuple, a list, an array or a glm vector
MatrixLike = Any  # a glm.mat4, or whatever numpy reads as 4x4
# `X | MaybeNone` is the type of a value that can be None, but that its users need not check, since they know
# when it is. Python's own type stubs do the same.
MaybeNone: TypeAlias = Any

IDENTITY: Matrix = np.eye(4, dtype=np.float32)
IDENTITY.flags.writeable = False


def wrong(name: str, wanted: str, value: object) -> GxError:
    advice = "; its scene() gives one" if wanted == "a Scene" and hasattr(value, "scene") else ""
    return GxError(f"{name} must be {wanted}, not {reprlib.repr(value)}{advice}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong(name, f"{'an' if kind.__name__[0] in 'AEIOU' else 'a'} {kind.__name__}", value)
    return value


def instances(name: str, values: object, kind: type[T], most: int) -> tuple[T, ...]:
    if type(values) is not tuple and not isinstance(values, Iterable):
        raise wrong(name, f"a list of {kind.__name__}s", values)
    items = tuple(instance(f"each of {name}", value, kind) for value in values)
    if len(items) > most:
        raise GxError(f"{len(items)} {name} were given; the limit is {most}")
    return items


def number(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    try:
        if math.isfinite(value) and low <= value <= high:
            return float(value)
    except (TypeError, OverflowError):
        pass
    raise wrong(name, "a finite number" + _span(low, high), value)


def positive(name: str, value: Any) -> float:
    if number(name, value) <= 0:
        raise wrong(name, "above 0", value)
    return float(value)


def integer(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    try:
        if low <= operator.index(value) <= high:
            return operator.index(value)
    except TypeError:
        pass
    raise wrong(name, "a whole number" + _span(low, high), value)


def _span(low: float, high: float) -> str:
    if high < math.inf:
        return f" from {low} to {high}"
    return f" of at least {low}" if low > -math.inf else ""


def numbers(name: str, values: Any, *lengths: int) -> tuple[float, ...]:
    try:
        if len(values) in lengths and all(map(math.isfinite, values)):
            return tuple(map(float, values))
    except (TypeError, OverflowError):
        pass
    raise wrong(name, f"{' or '.join(map(str, lengths))} finite numbers", values)


def integers(name: str, values: Any, length: int, low: int, high: int) -> tuple[int, ...]:
    numbers(name, values, length)
    return tuple(integer(f"each number of {name}", value, low, high) for value in values)


def size(name: str, values: Any) -> tuple[int, int]:
    """The width and height of a picture."""
    width, height = integers(name, values, 2, 1, MAX_TEXTURE_SIDE)
    return width, height


def rgba(name: str, values: Any) -> tuple[float, ...]:
    return (*numbers(name, values, 3, 4), 1.0)[:4]


def array(name: str, values: Any) -> NDArray[Any]:
    try:
        result = np.asarray(values)
        if result.dtype.kind in "iuf":
            return result
    except ValueError:
        pass
    raise wrong(name, "an array of numbers", values)


def matrix(name: str, value: MatrixLike, *, precise: bool = False) -> Matrix:
    """A read-only float32 copy, with the translation in the last column. A `precise` float64 stays one."""
    given = array(name, value)
    result: Matrix = np.array(given, float if precise and given.dtype == float else np.float32, order="C")
    if result.shape != (4, 4):
        raise GxError(f"{name} must be a glm.mat4 or a 4x4 array, not one of shape {result.shape}")
    result.flags.writeable = False
    return result


def unit_bytes(name: str, values: NDArray[Any]) -> NDArray[np.uint8]:
    """Bytes from floats in 0..1 or integers in 0..255."""
    if values.dtype == np.uint8 or not values.size:
        return values.astype(np.uint8, copy=False)
    low, high = values.min(), values.max()
    # Python's (1, 0, 0, 1) is an integer array by accident, and means red.
    top = 1 if values.dtype.kind == "f" or high <= 1 else 255
    if not (low > -1e-3 and high < top + 1e-3):
        raise GxError(f"{name} must be floats from 0 to 1 or integers from 0 to 255; found {low} to {high}")
    return np.asarray(np.rint(values * np.float32(255 / top)), np.uint8)


def raw_bytes(name: str, data: Any) -> bytes:
    # What numpy makes of Python's numbers. No format holds them, though their length may happen to fit.
    if isinstance(data, np.ndarray) and data.dtype in (np.float64, np.int64, object):
        raise GxError(f"{name} is an array of {data.dtype}; give the format's own types, such as float32")
    try:
        return data if type(data) is bytes else memoryview(data).tobytes()
    except (TypeError, ValueError):
        raise wrong(name, "bytes, or an array whose memory is those bytes", data) from None


def glsl_name(name: object) -> str:
    if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
        raise GxError(f"{name!r} cannot be the name of anything in GLSL")
    return name


class NoSuchSetting(GxError, AttributeError):
    """An assignment to a name that the object does not have."""


class NoSuchKeyword(GxError, TypeError):
    """A keyword that the function does not take."""


def no_such_setting(owner: object, name: str) -> NoSuchSetting:
    return NoSuchSetting(f"a {type(owner).__name__} has no setting {name!r}{_hint(name, dir(owner))}")


def keywords_of(function: Callable[..., Any]) -> list[str]:
    """The names of its keyword-only parameters."""
    parameters = signature(function).parameters.values()
    return [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]


def refuse_other_keywords(function: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise NoSuchKeyword(f"{function} takes no keyword {name!r}{_hint(name, known)}")


def _hint(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    return "".join(f"; did you mean {near}?" for near in get_close_matches(name, list(known), 1))


def made_by(maker: str) -> Callable[[F], F]:
    """Marks the `__init__` of a public class that users get from `maker`, and whose arguments are internal.

    `help` then leaves the arguments out, and a call such as `Model("Wolf.m2")` is told what to call instead.
    """

    def decorate(initialise: F) -> F:
        def __init__(self: object, *arguments: object, **keywords: object) -> None:
            if not (arguments and type(arguments[0]).__module__.startswith("renderer.")):
                raise GxError(f"a {type(self).__name__} is made by {maker}, not by calling its class")
            initialise(self, *arguments, **keywords)

        __init__.__doc__ = f"Call {maker} instead."
        return cast(F, __init__)

    return decorate


class ReadOnly:
    """Each public attribute is set once. A later assignment would change nothing that is drawn."""

    _SETTABLE: tuple[str, ...] = ()

    def __setattr__(self, name: str, value: object) -> None:
        if name[0] != "_" and "_is_made" in vars(self) and name not in self._SETTABLE:
            if not hasattr(self, name):
                raise no_such_setting(self, name)
            raise NoSuchSetting(f"a {type(self).__name__}'s {name} cannot be changed; make another with it")
        object.__setattr__(self, name, value)


class FixedAttributes:
    """Refuses to set a public attribute that the class lacks, since a misspelt one would have no effect."""

    def __setattr__(self, name: str, value: object) -> None:
        kind = type(self)
        if (
            name[0] != "_"
            and not hasattr(kind, name)
            and name not in getattr(kind, "__dataclass_fields__", ())
        ):
            raise no_such_setting(self, name)
        object.__setattr__(self, name, value)


class Converted(Protocol[In, Out]):
    """For type checkers: a dataclass field that takes an `In`, which `__post_init__` turns into an `Out`."""

    def __get__(self, instance: object, owner: type, /) -> Out: ...

    def __set__(self, instance: object, value: In, /) -> None: ...


def default(value: object) -> Any:
    """The default of a `Converted` field."""
    return value


def set_fields(frozen: object, **fields: object) -> None:
    """Store the checked form of a frozen dataclass's fields."""
    frozen.__dict__.update(fields)
