"""One model that plays one sequence at the origin, as a scene's draws."""

from functools import cached_property, partial

import renderer as gx
from renderer import checks
from renderer.formats.m2.arrays import Array
from renderer.model.draws import sorted_draws
from renderer.model.effects.survey import flight, flying_speed


class Player:
    """It starts `start` seconds into the sequence. A `speed` of None is a missile's own, and else 0."""

    def __init__(self, model: "gx.Model", number: int, start: float, speed: float | None) -> None:
        self._model, self._number, self._start, self._speed = model, number, start, speed
        self._placed: tuple[gx.World, gx.Placements] | None = None

    @cached_property
    def speed(self) -> float:
        """In yards a second. The model stays where it is, and its trail streams away behind it."""
        if self._speed is not None:
            return self._speed
        return flying_speed(self._model.effects(self._number), self._model.path.name, self._model.animations)

    def __call__(self, time: float, camera: gx.Camera) -> gx.DrawList:
        time += self._start
        past = partial(self._transforms, time) if self.speed else None
        if not self._model.effects(self._number).model_emitters():
            return gx.DrawList(sorted_draws(self._model, self._number, time, camera, checks.IDENTITY, past))
        # A world poses and instances all the particles' models at once.
        world, old = self._placed or (gx.World(), None)
        animation = self._number if self._model.animations else None
        self._placed = world, world.add(self._model, past, animation=animation)
        if old:
            world.remove(old)
        return gx.DrawList.joined([layer.draws for layer in world.models.layers(time, camera)])

    def _transforms(self, now: float, times: Array) -> Array:
        return flight(self.speed, times - now)
