"""A group of placed models, as arrays that are edited in place."""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer import checks
from renderer.formats.m2.arrays import Array

if TYPE_CHECKING:
    from renderer.world.world import World

Path = Callable[[float], ArrayLike]  # gives transforms for a time
Which = int | slice | Sequence[int] | Array  # whatever numpy takes as an index
AnimationLike = int | str | None
ALL = slice(None)

# One animation as a placement plays it: which one, how far ahead of the scene's time, and whether it holds.
PLAYING = np.dtype([("animation", "i4"), ("once", "?"), ("offset", "f8")], align=True)
SETTINGS = np.dtype(
    [
        ("model", "i4"),  # an index into the group's `models`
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


class _Column:
    """An attribute that is a view of one of a group's arrays. Assigning to it fills the view."""

    def __init__(self, array: str, *fields: str) -> None:
        self._array, self._fields = array, fields

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, group: "Placements", owner: type) -> Array:
        if group is None:
            return self  # type: ignore[unreachable]
        view: Array = getattr(group, self._array)
        for field in self._fields:
            view = view[field]
        return view

    def __set__(self, group: "Placements", values: ArrayLike) -> None:
        view = self.__get__(group, type(group))
        try:
            if self._name == "tints" and np.shape(values)[-1:] == (3,):
                view = view[:, :3]
            view[...] = values
        except (TypeError, ValueError):
            wanted = f"an array of shape {view.shape}, or one entry for all placements"
            raise checks.wrong(self._name, wanted, values) from None


class Placements:
    """The placements that one call of `World.add` made. Each array has a row for each, to edit in place.

    | Array | Shape | Meaning |
    |---|---|---|
    | `transforms` | (n, 4, 4) | From the model to the world, or to the attachment point |
    | `offsets` | (n,) | Each plays its animation at time + offset |
    | `tints` | (n, 4) | Multiplies the colour. An alpha below 1 fades the model. |
    | `visible` | (n,) | Whether it is drawn |
    | `lights` | (n, 3, 3) | Its own ambient, diffuse and direction; with no direction, the scene's lights |
    | `interior` | (n,) | Whether it takes the interior fog |
    """

    transforms = _Column("_transforms")
    visible = _Column("_visible")
    offsets = _Column("settings", "playing", "offset")
    tints = _Column("settings", "tint")
    lights = _Column("settings", "light")
    interior = _Column("settings", "interior")

    def __init__(
        self,
        world: "World",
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
        self.world, self.models = world, [model]
        self.path = transforms if callable(transforms) else None
        stack = as_stack(transforms(0.0) if callable(transforms) else transforms)
        self._keep(stack, np.ones(len(stack), bool), np.zeros(len(stack), SETTINGS))
        self.settings["tint"], self.settings["change"] = 1.0, -np.inf
        self.offsets, self.tints, self.visible = offsets, tints, visible
        self.lights, self.interior = lights, interior
        self.play(animation, once=once)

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
        rows, settings = self._rows(which), self.settings
        chosen = settings[rows]
        if at is None:
            chosen["change"] = -np.inf
        else:
            chosen["before"] = chosen["playing"]
            chosen["change"], chosen["blend"] = checks.number("at", at), checks.number("blend", blend, 0)
            chosen["shift"] += chosen["playing"]["offset"] + at
            chosen["playing"]["offset"] = -at
        chosen["playing"]["animation"] = self._numbers(animation, chosen["model"])
        chosen["playing"]["once"] = once
        settings[rows] = chosen

    def set_model(self, model: "gx.Model", which: Which = ALL) -> None:
        """Give some placements another model, such as another skin. Each keeps its animation, by name."""
        rows = self._rows(which)
        if checks.instance("model", model, gx.Model) not in self.models:
            self.models.append(model)
        for field in ("playing", "before"):
            numbers = self.settings[field]["animation"]
            pairs = list(zip(self.settings["model"][rows].tolist(), numbers[rows].tolist(), strict=True))
            same = {(old, n): _same_animation(self.models[old], n, model) for old, n in set(pairs)}
            numbers[rows] = [same[pair] for pair in pairs]
        self.settings["model"][rows] = self.models.index(model)
        self.world.note_change()

    def remove(self, which: Which) -> None:
        """Take some placements out. The rest close up, in new arrays. `World.remove` takes out all."""
        kept = np.ones(len(self), bool)
        kept[self._rows(which)] = False
        self._keep(self._transforms[kept], self._visible[kept], self.settings[kept])
        self.world.note_change()

    def __len__(self) -> int:
        return len(self._visible)

    def __repr__(self) -> str:
        return f"<{len(self)} Placements of {self.models[0]!r}>"

    def _keep(self, *arrays: Array) -> None:
        """The arrays are kept in bytearrays, which the world can compare and join without a Python loop."""
        self.stores = [bytearray(array.tobytes()) for array in arrays]
        self._transforms, self._visible, self.settings = (
            np.frombuffer(store, array.dtype).reshape(array.shape)
            for store, array in zip(self.stores, arrays, strict=True)
        )

    def _rows(self, which: Which) -> Array:
        try:
            return np.arange(len(self))[which].reshape(-1)  # type: ignore[index]
        except (IndexError, TypeError, ValueError):
            wanted = f"a number, slice, list or mask that picks from {len(self)} placements"
            raise checks.wrong("which", wanted, which) from None

    def _numbers(self, animation: AnimationLike | Iterable[AnimationLike], models: Array) -> Array:
        """The sequence that each of these models has under the name, or under its own one of the names."""
        if isinstance(animation, str) or not isinstance(animation, Iterable):
            numbers = np.zeros(len(self.models), int)
            for model in set(models.tolist()):
                numbers[model] = self.models[model].animation_number(animation)
            return numbers[models]
        if len(names := list(animation)) != len(models):
            raise gx.GxError(f"{len(names)} animations were given for {len(models)} placements")
        pairs = list(zip(models.tolist(), names, strict=True))
        found = {(model, name): self.models[model].animation_number(name) for model, name in set(pairs)}
        return np.array([found[pair] for pair in pairs], int)


def as_stack(transforms: Any) -> NDArray[np.float64]:
    """(n, 4, 4) from one transform or several. None is the identity."""
    stack = checks.array("transforms", checks.IDENTITY if transforms is None else transforms)
    if stack.size and (stack.ndim not in (2, 3) or stack.shape[-2:] != (4, 4)):
        raise gx.GxError(f"transforms must have shape (4, 4) or (n, 4, 4), not {stack.shape}")
    return stack.reshape(-1, 4, 4).astype(np.float64)


def _same_animation(old: "gx.Model", number: int, new: "gx.Model") -> int:
    name = old.animations[number] if old.animations else None
    return new.animation_number(name if name in new.animations else None)
