"""Placed things, kept from frame to frame."""

from collections.abc import Iterator
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer import validate
from renderer.game.model.instancing.instances import PlacedModels
from renderer.game.model.instancing.placements import Path, Placements, as_stack
from renderer.game.model.lights import studio_lights
from renderer.game.scenery import Placeable, Scenery

_OPEN_LOOP = 10.0  # the seconds of a scene in which something moves that has no loop of its own


class World:
    """Models, buildings and terrain in their places. Its scene culls, poses and sorts them as a whole."""

    def __init__(self) -> None:
        self._scenery: dict[Scenery, None] = {}
        self.models = PlacedModels()

    @overload
    def add(
        self, thing: "gx.Model", transforms: ArrayLike | Path | None = None, **options: Any
    ) -> Placements: ...

    @overload
    def add(self, thing: Placeable, transforms: ArrayLike | None = None, **options: Any) -> Any: ...

    def add(self, thing: Any, transforms: Any = None, **options: Any) -> Any:
        """Place a Model, Building or Terrain at one transform, or at each of (n, 4, 4).

        A model gives `Placements`. Its options are `animation` and `once`, as in `Placements.play`, and the
        first values of the arrays; its transforms may be a function of time. A building or terrain gives its
        placement, or a list of them for (n, 4, 4).
        """
        if isinstance(thing, gx.Model):
            return self.models.add(thing, transforms, **options)
        if not isinstance(thing, Placeable):
            raise validate.wrong("what is added to a World", "a Model, a Building or a Terrain", thing)
        placed = [thing.place_in(self, transform, **options) for transform in as_stack(transforms)]
        self._scenery.update(dict.fromkeys(placed))
        return placed if np.ndim(transforms) == 3 else placed[0]

    def remove(self, placed: Placements | Scenery | list[Scenery]) -> None:
        """Take out what `add` gave, with all that belongs to it."""
        if isinstance(placed, list):
            for each in placed:
                self.remove(each)
        elif isinstance(placed, Placements) and placed in self.models.groups:
            self.models.remove(placed)
        elif isinstance(placed, Scenery) and placed in self._scenery:
            del self._scenery[placed]
            placed.leave()
        else:
            raise validate.wrong(
                "what is removed", "something that `add` gave and that is still here", placed
            )

    def scene(
        self,
        camera: gx.Camera | None = None,
        *,
        hour: float | None = None,
        effect: str | None = None,
        **fields: Any,
    ) -> gx.Scene:
        """A scene that draws the world as it is at each frame. `fields` are further fields of the Scene.

        With scenery or an `hour` it is outdoors, at noon by default; else it has the studio lights. With no
        camera it gets one that shows everything. `effect` is as in `with_effect`.
        """
        scene = gx.Scene(self.models.layers, camera, **self._defaults() | fields)
        if camera is None:
            scene.camera_in_use()
        if hour is None and not self._scenery:
            scene.lights = fields.get("lights", studio_lights(scene.camera_in_use()))
            return scene if effect is None else gx.with_effect(scene, effect)
        from renderer.game.outdoors import Outdoors

        return Outdoors(self).applied_to(scene, hour, effect, keep=fields)

    def points(self, time: float = 0.0) -> NDArray[np.float64]:
        """(n, 3) points whose hull holds all that is placed, for `Camera.framing`."""
        return np.concatenate([self.models.points(time), *(each.points() for each in self._scenery)])

    def pick(self, scene: gx.Scene, x: int, y: int, time: float = 0.0) -> tuple[Placements, int] | None:
        """The group and index of the model that a pixel of one of this world's scenes shows.

        The pixel is counted as `probe` counts it. None where it shows scenery, or nothing.
        """
        for hit in reversed(gx.probe(scene, x, y, time=time)):
            if hit.passed and hit.material.color_mask[0]:
                found = self.models.find(hit.draw, time, scene.camera_in_use())
                if found or (hit.material.depth_write and not gx.blend_state(hit.material.blend).enabled):
                    return found
        return None

    def _defaults(self) -> dict[str, Any]:
        """The scene lasts as long as the longest animation. Models alone get their newest client."""
        animated = list(filter(None, self.models.library.models))
        travels = self._scenery or any(group.path for group in self.models.groups)
        return {
            "bounds": self.points,
            "duration": max([_OPEN_LOOP if travels else 0.0, *(each.effects.loop for each in animated)]),
            "client": None if self._scenery else min((each.model.client for each in animated), default=None),
        }

    def each_scenery(self) -> Iterator[Scenery]:
        """The scenery in the order of adding, as it is added and removed during the loop."""
        done: set[Scenery] = set()
        while waiting := [each for each in self._scenery if each not in done]:
            done.update(waiting)
            yield from (each for each in waiting if each in self._scenery)
