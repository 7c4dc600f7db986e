"""One model that plays one sequence at the origin, as a scene's draws."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import renderer as gx
from renderer import validate
from renderer.formats.m2.arrays import Array
from renderer.game.model.draws import sorted_draws
from renderer.game.model.effects.survey import flight, flying_speed


class Player:
    """It starts `start` seconds into the sequence. A `speed` of None is a missile's own, and else 0."""

    def __init__(self, model: "gx.Model", number: int, start: float, speed: float | None) -> None:
        self._model, self._number, self._start, self._speed = model, number, start, speed
        self._placed: tuple[gx.World, Any] | None = None

    @cached_property
    def speed(self) -> float:
        """In yards a second. The model stays where it is, and its trail streams away behind it."""
        if self._speed is not None:
            return self._speed
        return flying_speed(self._model.effects(self._number), self._model.path.name, self._model.animations)

    def __call__(self, time: float, camera: gx.Camera) -> gx.DrawList:
        """The draws of a world of one."""
        # A world learns trails from earlier frames, but these must show in the first, and at any time.
        trails = self.speed or _carries_effects(self._model)
        if trails and not self._model.effects(self._number).model_emitters():
            return self.posed(time, camera)
        time += self._start
        world, old = self._placed or (gx.World(), None)
        if trails or old is None:
            animation = self._number if self._model.animations else None
            self._placed = world, world.add(self._model, self._past(time), animation=animation)
            if old:
                world.remove(old)
        lists = [layer.draws for layer in world.models.layers(time, camera)]
        return lists[0] if len(lists) == 1 else gx.DrawList.joined(lists)

    def posed(self, time: float, camera: gx.Camera) -> gx.DrawList:
        """The draws as `add_to` makes them: with bones, so that `Scene.points` finds their vertices."""
        time += self._start
        draws = sorted_draws(self._model, self._number, time, camera, validate.IDENTITY, self._past(time))
        return gx.DrawList(draws)

    def _past(self, now: float) -> Callable[[Any], Array] | None:
        return (lambda times: flight(self.speed, times - now)) if self.speed else None


def _carries_effects(model: "gx.Model") -> bool:
    return any(other.assembly.effects.slots or _carries_effects(other) for other, *_ in model.attached)
