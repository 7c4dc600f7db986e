"""The strip that a ribbon leaves behind its bone."""

import math
from functools import cached_property

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.m2.tracks import KeyType
from renderer.game.model.animation import Animation
from renderer.game.model.effects import drawing
from renderer.game.model.effects.bone_path import BonePath, Bounds, sample_times
from renderer.game.model.effects.instances import EffectInstances
from renderer.game.model.effects.loops import fitted
from renderer.game.model.effects.schedule import BirthRate, Schedule
from renderer.game.model.effects.sources import RibbonSource
from renderer.game.model.effects.tracks import EffectTracks
from renderer.gx.m2_materials import M2MaterialFlag
from renderer.limits import MAX_PARTICLE_SECONDS

SHORTEST_LIFE = 0.25
_TRACKS = {
    (KeyType.VECTOR, 1.0): "color",
    (KeyType.FRACTION, 1.0): "alpha",
    (KeyType.FLOAT, 0.0): "above below",
    (KeyType.INDEX, 0.0): "cell",
    (KeyType.FLAG, 1.0): "enabled",
}


class RibbonTracks:
    """A ribbon's tracks, and the rate at which they add edges to its strip."""

    def __init__(self, source: RibbonSource, animation: Animation) -> None:
        self.source, self._animation, ribbon = source, animation, source.ribbon
        moving_texture = animation.value_curves if ribbon.transform is not None else ()
        self.tracks = EffectTracks(animation, ribbon.tracks, _TRACKS, moving_texture)
        rate = math.ceil(ribbon.fields["rate"])
        self.rate = BirthRate(rate * (self.tracks.throughout()["enabled"] > 0), self.tracks.period)
        self.life = float(np.clip(ribbon.fields["life"], SHORTEST_LIFE, MAX_PARTICLE_SECONDS))

    def rows(self) -> Array:
        """(samples, 4, 4), as ribbon.vert reads them. Even tracks that never change have two samples."""
        times = sample_times(self.tracks.period) if self.tracks.period else np.zeros(2)
        values, rows = self.tracks.at(times), np.zeros((len(times), 4, 4))
        rows[:, 0] = np.column_stack([values["color"], values["alpha"]]).clip(0, 1)
        rows[:, 1] = np.column_stack([values[name] for name in ("above", "below", "cell", "enabled")])
        rows[:, 2, 0] = rows[:, 3, 1] = 1
        if (number := self.source.ribbon.transform) is not None:
            rows[:, 2:, :3] = self._animation.material_values(times).transforms[:, number, :2][..., [0, 1, 3]]
        return rows


class Strip:
    """One ribbon in one animation."""

    def __init__(self, tracks: RibbonTracks, schedule: Schedule, path: BonePath, loop: float) -> None:
        self._source, self._schedule, self.path, self.life = tracks.source, schedule, path, tracks.life
        self._rows, self._fields = tracks.rows(), tracks.source.ribbon.fields
        self._period = fitted(tracks.tracks.period or loop, loop)
        self.history_seconds, self.periods = self.life, (path.period, schedule.period, self._period)
        self._slots = schedule.slots(self.life)

    def outline(self, instances: EffectInstances) -> tuple[Array, Array]:
        """Points whose hull holds the strip, and for each instance its area weighted by opacity."""
        _, ages = self._schedule.recent(instances.clocks, self._slots, -(-self._slots // 64))
        shown = instances.shows(ages) & (ages < self.life)
        ages = ages.clip(0, self.life)
        phases = (instances.clocks[:, None] - ages) / self._period % 1
        rows = self._rows[(phases * (len(self._rows) - 1)).astype(np.intp)]
        matrices, heights = self.path.in_world(instances, ages), rows[..., 1, :2] * (1, -1)
        edges = matrices[..., None, :, 3] + heights[..., None] * matrices[..., None, :, 1]
        edges[..., 2] += self._fields["gravity"] * ages[..., None] ** 2
        # Half the cross product of a quad's diagonals is its area.
        diagonals = edges[:, 1:, 0] - edges[:, :-1, 1], edges[:, 1:, 1] - edges[:, :-1, 0]
        areas = np.linalg.norm(np.cross(*diagonals), axis=-1) / 2
        strength = rows[..., 0, 3] * shown
        # A particle's area is counted as its half-size squared, so the strip's is divided by 4 to match.
        amounts = (areas * strength[:, 1:] * shown[:, :-1]).sum(axis=1) / 4
        return edges[strength > 0.02].reshape(-1, 3), amounts

    @property
    def needs_movement(self) -> bool:
        """Whether the strip has almost no length while the model stands still."""
        width = np.abs(self._rows[:, 1, :2].sum(axis=1)).max() * self.path.largest_scale
        return bool(self.path.sweep + abs(self._fields["gravity"]) * self.life**2 < width / 4)

    @cached_property
    def bounds(self) -> Bounds:
        """The bounds of the whole strip, at any time."""
        ends = (self._rows[:, 1, :2] * (1, -1)).reshape(-1, 1) * (0, 1, 0)
        return self.path.bounds(ends, abs(self._fields["gravity"]) * self.life**2)

    def draws(self) -> list[drawing.EffectDraw]:
        """A draw for each texture. The first one's material decides their place in the order."""
        births = np.zeros((len(self._schedule.times), 4))
        births[:, 3] = self._schedule.times
        constants = {
            **drawing.table_constants(self._schedule, self._slots, self.path, None, self._rows, births),
            "ribbon_tracks": (self._period, len(self._rows) - 1),
            "ribbon_gravity": self._fields["gravity"],
            "longest_life": self.life,
            "cell_grid": self._source.ribbon.grid,
            "multipliers": (1, 1),
        }
        shader = drawing.effect_shader("ribbon.vert", "Particle_Mod", self.path, {}, constants)
        materials = [
            gx.Material(
                blend.row.blend,
                [stage],
                shader=shader,
                alpha_ref=blend.row.alpha_ref,
                lit=False,
                fogged=not flags & M2MaterialFlag.Unfogged,
                cull=not flags & M2MaterialFlag.TwoSided,
                depth_test=not flags & M2MaterialFlag.NoDepthTest,
                depth_write=not flags & M2MaterialFlag.NoDepthWrite,
                name=self._source.name,
            )
            for stage, flags, blend in self._source.layers
        ]
        mesh = drawing.quads(self._slots, self.bounds.box)
        solid = self._source.layers[0].blend.solid
        order = int(self._fields["priority"]), True, np.zeros(3), solid
        return [drawing.EffectDraw(mesh, material, *order) for material in materials]
