"""A group of placed models, as arrays that are edited in place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyglm import glm

import renderer as gx
from renderer import validate
from renderer.arrays import Array
from renderer.game.model.instancing.library import Library
from renderer.game.model.instancing.table import SETTINGS, new_settings

Transforms = ArrayLike | glm.mat4 | Sequence[glm.mat4]  # one, or (n, 4, 4)
Path = Callable[[float], Transforms]  # gives transforms for a time
# From some placements' (n, 4, 4) transforms now, and k times of which the first is now, to (n, k, 4, 4).
Past = Callable[[Array, Array], Array]
Which = int | slice | Sequence[int] | Array  # whatever numpy takes as an index
AnimationLike = int | str | None
ALL = slice(None)

# A placement's entry in each of its group's stores.
STORES = np.dtype(("f8", (4, 4))), np.dtype(bool), SETTINGS
_TRANSFORMS, _VISIBLE, _SETTINGS = range(3)


class PlacementOptions(TypedDict, total=False):
    """What `World.add` takes for a model: the arguments of `play`, and the first values of the arrays."""

    animation: AnimationLike | Iterable[AnimationLike]
    once: bool
    offsets: ArrayLike
    tints: ArrayLike
    visible: ArrayLike
    lights: ArrayLike
    interior: ArrayLike
    fades: ArrayLike


@dataclass
class PendingChanges:
    """What a world's groups have to tell it before the next frame."""

    resized: dict[Placements, None] = field(default_factory=dict)  # those that are new, or have lost some
    exposed_arrays: list[tuple[Placements, int]] = field(default_factory=list)  # which may now be edited
    next_id: int = 0


class _PathPast:
    """The past of placements that follow a path. It keeps the samples that the next frame will ask for."""

    def __init__(self, path: Path, kept: Array) -> None:
        self.path, self.kept = path, kept  # which of the path's transforms still have a placement
        self._count, self._known = len(kept), dict[float, dict[float, Array]]()

    def at(self, time: float) -> Array:
        stack = as_stack(self.path(time))
        if len(stack) not in (1, self._count):
            raise gx.GxError(f"a path gave {self._count} transforms at first, and {len(stack)} at {time:g} s")
        return np.broadcast_to(stack, (self._count, 4, 4))

    def __call__(self, now: Array, times: Array) -> Array:
        known = self._known.get(gap := round(times[-2] - times[-1], 9), {})
        self._known[gap] = known = {at: known[at] if at in known else self.at(at) for at in times.tolist()}
        return np.stack(list(known.values()), axis=1)[self.kept]


class InPlaceArray:
    """An attribute that is a view of one of a group's stores. Assigning to it fills the view."""

    def __init__(self, store: int, *fields: str) -> None:
        self._store, self._fields = store, fields

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, group: Placements, owner: type) -> Array:
        if group is None:
            return self
        view: Array = np.frombuffer(group._stores[self._store], STORES[self._store])
        if self._store not in group._exposed:
            group._exposed.add(self._store)
            group._pending.exposed_arrays.append((group, self._store))
        for name in self._fields:
            view = view[name]
        return view

    def __set__(self, group: Placements, values: Any) -> None:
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
    | `fades` | (n,) | Whether it fades out with distance, as a map's doodads do |
    """

    transforms: InPlaceArray = InPlaceArray(_TRANSFORMS)
    visible: InPlaceArray = InPlaceArray(_VISIBLE)
    offsets: InPlaceArray = InPlaceArray(_SETTINGS, "playing", "offset")
    tints: InPlaceArray = InPlaceArray(_SETTINGS, "tint")
    lights: InPlaceArray = InPlaceArray(_SETTINGS, "light")
    interior: InPlaceArray = InPlaceArray(_SETTINGS, "interior")
    fades: InPlaceArray = InPlaceArray(_SETTINGS, "fades")
    _settings = InPlaceArray(_SETTINGS)

    __slots__ = ("__weakref__", "_exposed", "_has_left", "_held", "_library", "_past", "_pending", "_stores")

    @validate.made_by("World.add")
    def __init__(
        self,
        library: Library,
        pending: PendingChanges,
        model: gx.Model,
        transforms: Transforms | Path | None = None,
        *,
        animation: AnimationLike | Iterable[AnimationLike] = None,
        once: bool = False,
        offsets: ArrayLike = 0.0,
        tints: ArrayLike = 1.0,
        visible: ArrayLike = True,
        lights: ArrayLike = 0.0,
        interior: ArrayLike = False,
        fades: ArrayLike = False,
    ) -> None:
        self._library, self._held, self._has_left = library, set[gx.Model](), False
        self._pending, self._exposed = pending, {_TRANSFORMS, _VISIBLE, _SETTINGS}
        stack = as_stack(transforms(0.0) if callable(transforms) else transforms)
        self._past: Past | None = (
            _PathPast(transforms, np.arange(len(stack))) if callable(transforms) else None
        )
        # These are bytearrays, which the world can compare and join with no Python loop.
        self._stores = [
            bytearray(stack.tobytes()),
            bytearray(len(stack)),
            bytearray(new_settings(len(stack)).data),
        ]
        self.offsets, self.tints, self.visible = offsets, tints, visible
        self.lights, self.interior, self.fades = lights, interior, fades
        settings = self._settings
        settings["playing"]["prototype"] = self._numbers([model], np.zeros(len(stack), np.intp), animation)
        settings["playing"]["once"] = once
        settings["before"], settings["id"] = settings["playing"], pending.next_id + np.arange(len(stack))
        pending.next_id += len(stack)
        pending.resized[self] = None
        self._exposed.clear()  # the world looks for edits only in a store whose view was handed out

    @property
    def models(self) -> list[gx.Model]:
        """Each placement's model."""
        return [
            self._library.model(number).model for number in self._settings["playing"]["prototype"].tolist()
        ]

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
        numbers, picks = np.unique(playing["prototype"], return_inverse=True)
        models = [self._library.model(number).model for number in numbers]
        playing["prototype"], playing["once"] = self._numbers(models, picks, animation), once
        self._settings[rows] = chosen

    def set_model(self, model: gx.Model, which: Which = ALL) -> None:
        """Give some placements another model: another skin, say, or one with a weapon attached.

        Each goes on with the animation of the same name, or else with the model's default.
        """
        rows = self._rows(which)
        validate.instance("model", model, gx.Model)
        for part in ("playing", "before"):
            numbers = self._settings[part]["prototype"]
            old, picks = np.unique(numbers[rows], return_inverse=True)
            names = [self._library.model(number).animation_name for number in old]
            names = [name if name in model.animations else None for name in names]
            numbers[rows] = self._numbers([model], np.zeros(len(names), np.intp), names)[picks]
        self._release_unused()

    def remove(self, which: Which = ALL) -> None:
        """Take some placements out. The rest close up, so ask for the arrays again."""
        kept = np.ones(len(self), bool)
        kept[self._rows(which)] = False
        if path := self._path:
            path.kept = path.kept[kept]
        self._stores = [
            bytearray(np.frombuffer(store, dtype)[kept].tobytes())
            for store, dtype in zip(self._stores, STORES, strict=True)
        ]
        self._pending.resized[self] = None
        self._release_unused()

    def __len__(self) -> int:
        return len(self._stores[_VISIBLE])

    def __repr__(self) -> str:
        return f"<{len(self)} Placements of {', '.join(sorted({model.path.name for model in self._held}))}>"

    @property
    def _path(self) -> _PathPast | None:
        return self._past if isinstance(self._past, _PathPast) else None

    def _move_to(self, time: float) -> None:
        if path := self._path:
            self.transforms = path.at(time)[path.kept]

    def _rows(self, which: Which) -> Array:
        try:
            return np.arange(len(self))[which].reshape(-1)
        except (IndexError, TypeError, ValueError):
            wanted = f"a number, slice, list or mask that picks from {len(self)} placements"
            raise validate.wrong("which", wanted, which) from None

    def _numbers(
        self, models: list[gx.Model], picks: Array, animation: AnimationLike | Iterable[AnimationLike]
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
        sequences = [(model, model._animation_number(name)) for model, name in pairs]
        if not len(picks):
            return picks
        for model, sequence in sequences:  # a damaged animation is refused before anything is changed
            model._animation(sequence)
        for model in {model for model, _ in pairs} - self._held:
            self._held.add(model)
            self._library.hold(model)
        return np.array([self._library.number_of(*pair) for pair in sequences], np.intp)[picks]

    def _release_unused(self) -> None:
        used = {
            self._library.model(number).model for number in np.unique(self._settings["playing"]["prototype"])
        }
        for model in self._held - used:
            self._library.release(model)
        self._held = used


def as_stack(transforms: Any) -> NDArray[np.float64]:
    """(n, 4, 4) from one transform or several. None is the identity."""
    stack = validate.array("transforms", validate.IDENTITY if transforms is None else transforms)
    if stack.size and (stack.ndim not in (2, 3) or stack.shape[-2:] != (4, 4)):
        raise gx.GxError(f"transforms must have shape (4, 4) or (n, 4, 4), not {stack.shape}")
    return stack.reshape(-1, 4, 4).astype(np.float64)
