"""A group of placed models, as arrays that are edited in place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer import validate
from renderer.formats.m2.arrays import Array
from renderer.game.model.instancing.library import ModelLibrary

Path = Callable[[float], ArrayLike]  # gives transforms for a time
Which = int | slice | Sequence[int] | Array  # whatever numpy takes as an index
AnimationLike = int | str | None
ALL = slice(None)

# An animated model's number in the library, whether it stops at its end, and how far it is ahead of the time.
PLAYING = np.dtype([("model", "i4"), ("once", "?"), ("offset", "f8")], align=True)
SETTINGS = np.dtype(
    [
        ("id", "i8"),  # which it keeps while others come and go
        ("interior", "?"),
        ("tint", "f4", 4),
        ("light", "f4", (3, 3)),
        ("playing", PLAYING),
        ("before", PLAYING),  # what it played until `change`
        ("change", "f8"),  # the time at which it starts to blend from one into the other
        ("blend", "f8"),  # the seconds that this takes
        ("shift", "f8"),  # added to the offset for global sequences, which run on when the animation changes
    ],
    align=True,
)
# A placement's entry in each of its group's stores.
STORES = np.dtype(("f8", (4, 4))), np.dtype(bool), SETTINGS
_TRANSFORMS, _VISIBLE, _SETTINGS = range(3)


@dataclass
class Notices:
    """What a world's groups have to tell it before the next frame."""

    resized: bool = False  # whether placements have come or gone
    lent: list[tuple["Placements", int]] = field(
        default_factory=list
    )  # stores that may be edited from now on


class _Column:
    """An attribute that is a view of one of a group's stores. Assigning to it fills the view."""

    def __init__(self, store: int, *fields: str) -> None:
        self._store, self._fields = store, fields

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, group: "Placements", owner: type) -> Array:
        if group is None:
            return self
        view: Array = np.frombuffer(group.stores[self._store], STORES[self._store])
        if self._store not in group.lent:
            group.lent.add(self._store)
            group.notices.lent.append((group, self._store))
        for name in self._fields:
            view = view[name]
        return view

    def __set__(self, group: "Placements", values: ArrayLike) -> None:
        view = self.__get__(group, type(group))
        try:
            if self._name == "tints" and np.shape(values)[-1:] == (3,):
                view = view[:, :3]
            view[...] = values
        except (TypeError, ValueError):
            wanted = f"an array of shape {view.shape}, or one entry for all placements"
            raise validate.wrong(self._name, wanted, values) from None


class Placements:
    """The placements that one call of `World.add` made. Each array has a row for each, to edit in place.

    | Array | Shape | Meaning |
    |---|---|---|
    | `transforms` | (n, 4, 4) | From the model to the world |
    | `offsets` | (n,) | Each plays its animation at time + offset |
    | `tints` | (n, 4) | Multiplies the colour. An alpha below 1 fades the model. |
    | `visible` | (n,) | Whether it is drawn |
    | `lights` | (n, 3, 3) | Its own ambient, diffuse and direction; with no direction, the scene's lights |
    | `interior` | (n,) | Whether it takes the interior fog |
    """

    transforms = _Column(_TRANSFORMS)
    visible = _Column(_VISIBLE)
    offsets = _Column(_SETTINGS, "playing", "offset")
    tints = _Column(_SETTINGS, "tint")
    lights = _Column(_SETTINGS, "light")
    interior = _Column(_SETTINGS, "interior")
    _settings = _Column(_SETTINGS)

    __slots__ = ("__weakref__", "_held", "_library", "lent", "notices", "path", "stores")

    def __init__(
        self,
        library: ModelLibrary,
        notices: Notices,
        model: "gx.Model",
        transforms: ArrayLike | Path | None = None,
        *,
        animation: AnimationLike | Iterable[AnimationLike] = None,
        once: bool = False,
        offsets: ArrayLike = 0.0,
        tints: ArrayLike = 1.0,
        visible: ArrayLike = True,
        lights: ArrayLike = 0.0,
        interior: ArrayLike = False,
    ) -> None:
        self._library, self._held = library, set[gx.Model]()
        self.notices, self.lent = notices, {_TRANSFORMS, _VISIBLE, _SETTINGS}
        self.path = transforms if callable(transforms) else None
        stack = as_stack(transforms(0.0) if callable(transforms) else transforms)
        # These are bytearrays, which the world can compare and join with no Python loop.
        self.stores = [bytearray(len(stack) * dtype.itemsize) for dtype in STORES]
        self.transforms, self.offsets, self.tints, self.visible = stack, offsets, 1.0, visible
        self.tints, self.lights, self.interior = tints, lights, interior
        settings = self._settings
        settings["playing"]["model"] = self._numbers([model], np.zeros(len(stack), np.intp), animation)
        settings["playing"]["once"], settings["change"] = once, -np.inf
        settings["before"], settings["id"] = settings["playing"], library.new_ids(len(stack))
        self.lent.clear()  # until a view of a store is handed out, the world need not look for edits in it

    @property
    def models(self) -> list["gx.Model"]:
        """Each placement's model."""
        return [self._library[number].model for number in self._settings["playing"]["model"].tolist()]

    def play(
        self,
        animation: AnimationLike | Iterable[AnimationLike],
        which: Which = ALL,
        *,
        at: float | None = None,
        once: bool = False,
        blend: float = 0.15,
    ) -> None:
        """Change the animation of some placements: to one for all of them, or to one for each.

        With `at`, it starts from its beginning at that time, and takes over from the present one within
        `blend` seconds. Without, it replaces it outright and keeps the offsets. With `once` it stops at
        its end.
        """
        chosen = self._settings[rows := self._rows(which)]
        playing, chosen["before"] = chosen["playing"], chosen["playing"]
        if at is None:
            chosen["change"] = -np.inf
        else:
            chosen["change"], chosen["blend"] = validate.number("at", at), validate.number("blend", blend, 0)
            chosen["shift"] += playing["offset"] + at
            playing["offset"] = -at
        numbers, picks = np.unique(playing["model"], return_inverse=True)
        models = [self._library[number].model for number in numbers]
        playing["model"], playing["once"] = self._numbers(models, picks, animation), once
        self._settings[rows] = chosen

    def set_model(self, model: "gx.Model", which: Which = ALL) -> None:
        """Give some placements another model: another skin, say, or one with a weapon attached.

        Each goes on with the animation of the same name, or else with the model's default.
        """
        rows = self._rows(which)
        validate.instance("model", model, gx.Model)
        for part in ("playing", "before"):
            numbers = self._settings[part]["model"]
            old, picks = np.unique(numbers[rows], return_inverse=True)
            names = [self._library[number].name for number in old]
            names = [name if name in model.animations else None for name in names]
            numbers[rows] = self._numbers([model], np.zeros(len(names), np.intp), names)[picks]
        self._release_unused()

    def remove(self, which: Which = ALL) -> None:
        """Take some placements out. The rest close up, so ask for the arrays again."""
        kept = np.ones(len(self), bool)
        kept[self._rows(which)] = False
        self.path = partial(_some_of, self.path, kept) if self.path and kept.any() else None
        self.stores = [
            bytearray(np.frombuffer(store, dtype)[kept].tobytes())
            for store, dtype in zip(self.stores, STORES, strict=True)
        ]
        self.notices.resized = True
        self._release_unused()

    def __len__(self) -> int:
        return len(self.stores[_VISIBLE])

    def __repr__(self) -> str:
        return f"<{len(self)} Placements of {', '.join(sorted({model.path.name for model in self._held}))}>"

    def _rows(self, which: Which) -> Array:
        try:
            return np.arange(len(self))[which].reshape(-1)
        except (IndexError, TypeError, ValueError):
            wanted = f"a number, slice, list or mask that picks from {len(self)} placements"
            raise validate.wrong("which", wanted, which) from None

    def _numbers(
        self, models: list["gx.Model"], picks: Array, animation: AnimationLike | Iterable[AnimationLike]
    ) -> Array:
        """The library's number for each of `models[picks]`, with one animation or with one each."""
        if isinstance(animation, str) or not isinstance(animation, Iterable):
            pairs = [(model, animation) for model in models]
        elif len(names := list(animation)) == len(picks):
            places: dict[tuple[gx.Model, AnimationLike], int] = {}
            every = zip(map(models.__getitem__, picks.tolist()), names, strict=True)
            picks, pairs = (
                np.array([places.setdefault(pair, len(places)) for pair in every], np.intp),
                list(places),
            )
        else:
            raise gx.GxError(f"{len(names)} animations were given for {len(picks)} placements")
        sequences = [(model, model.animation_number(name)) for model, name in pairs]
        if not len(picks):
            return picks
        for model, sequence in sequences:  # a damaged animation is refused before anything is changed
            model.loaded_animation(sequence)
        for model in {model for model, _ in pairs} - self._held:
            self._held.add(model)
            self._library.hold(model)
        return np.array([self._library.number(*pair) for pair in sequences], np.intp)[picks]

    def _release_unused(self) -> None:
        used = {self._library[number].model for number in np.unique(self._settings["playing"]["model"])}
        for model in self._held - used:
            self._library.release(model)
        self._held = used


def _some_of(path: Path, kept: Array, time: float) -> Array:
    return as_stack(path(time))[kept]


def as_stack(transforms: Any) -> NDArray[np.float64]:
    """(n, 4, 4) from one transform or several. None is the identity."""
    stack = validate.array("transforms", validate.IDENTITY if transforms is None else transforms)
    if stack.size and (stack.ndim not in (2, 3) or stack.shape[-2:] != (4, 4)):
        raise gx.GxError(f"transforms must have shape (4, 4) or (n, 4, 4), not {stack.shape}")
    return stack.reshape(-1, 4, 4).astype(np.float64)
