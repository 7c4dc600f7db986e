"""All the placed models of a world."""

from collections.abc import Sequence

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.world.placements import Placements


class Crowd:
    def __init__(self) -> None:
        self.groups: dict[Placements, None] = {}

    def add(self, group: Placements) -> None:
        self.groups[group] = None

    def remove(self, group: Placements) -> None:
        del self.groups[group]

    def note_change(self) -> None:
        pass

    def points(self, time: float) -> Array:
        return gx.Scene(self.layers(time, gx.Camera())[0][0].draws).points()

    def layers(
        self,
        time: float,
        camera: gx.Camera,
        interior_fog: gx.Fog | None = None,
        among: Sequence[tuple[float, "gx.Layer"]] = (),
    ) -> tuple[list["gx.Layer"], list["gx.Layer"]]:
        """The opaque layers, and the blended ones with those of `among` in their places."""
        draws = gx.DrawList()
        for group in self.groups:
            for n in np.flatnonzero(group.visible):
                playing = group.settings[n]["playing"]
                group.models[group.settings[n]["model"]].add_to(
                    draws,
                    group.transforms[n],
                    animation=int(playing["animation"]) or None,
                    time=time + playing["offset"],
                    camera=camera,
                )
        return [gx.Layer(draws)], [layer for _, layer in sorted(among, key=lambda pair: -pair[0])]
