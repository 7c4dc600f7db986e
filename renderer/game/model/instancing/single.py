"""One model by itself, drawn as a world of one: for the model's own scene, and for `Model.add_to`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.game.model.effects.survey import flight
from renderer.game.model.instancing.instances import Instances
from renderer.scene.frame import Frame, FrameSource


class SingleModel(FrameSource):
    """It starts `start` seconds into the sequence, and stays in its place.

    With a `speed`, in yards a second, its trail streams away behind it as if it flew forward.
    """

    def __init__(
        self, model: "gx.Model", sequence: int, start: float = 0.0, speed: float | None = 0.0
    ) -> None:
        """A `speed` of None is a missile's own, and else 0."""
        self._model, self._sequence, self._start, self._speed = model, sequence, start, speed

    def layers(self, frame: Frame) -> Sequence[gx.Layer]:
        return self._instances.layers(replace(frame, time=frame.time + self._start))

    def __call__(self, time: float, camera: gx.Camera) -> gx.DrawList:
        lists = [layer.draws for layer in self.layers(Frame(time, camera))]
        return lists[0] if len(lists) == 1 else gx.DrawList.joined(lists)

    def standalone(self, time: float, camera: gx.Camera, transform: Array | None = None) -> list[gx.Draw]:
        """Draws that have `bones`, and that stay as they are whatever is drawn later."""
        instances, frame = self._instances, Frame(time + self._start, camera)
        self._placed.transforms = np.eye(4) if transform is None else transform
        return list(instances.all_draws(frame).standalone(frame))

    def points(self, camera: gx.Camera, time: float) -> Array:
        """Points whose hull holds its vertices at that time."""
        return gx.Scene(gx.DrawList(self.standalone(time, camera)), camera).points()

    @cached_property
    def _instances(self) -> Instances:
        instances = Instances()
        speed = self._model._flying_speed(self._sequence) if self._speed is None else self._speed
        self._placed = instances.add(
            self._model, animation=self._sequence if self._model.animations else None
        )
        self._placed._past = _Flight(speed)
        return instances


class _Flight:
    """The past of a placement that has come to where it is in a straight line."""

    def __init__(self, speed: float) -> None:
        self._speed = speed

    def __call__(self, now: Array, times: Array) -> Array:
        transforms: Array = now[:, None] @ flight(self._speed, times - times[0])
        return transforms
