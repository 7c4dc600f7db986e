"""One emitter's particles at any moment: the draw of their quads, and where they are for numpy."""

from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.emitters import Flag
from renderer.gx.m2_materials import M2Blend
from renderer.model.effects import drawing
from renderer.model.effects.births import TWINKLE_CHANCES, Dice, scrolls_of, unit
from renderer.model.effects.bone_path import BonePath, between, follow_line
from renderer.model.effects.emission import Brood
from renderer.model.effects.motion import CLIENT_FRAME, travel
from renderer.model.effects.placed import Placed
from renderer.model.effects.sources import EmitterSource

LIFE_STEPS = 1024
MANY_SLOTS = 4096  # an emitter with more is worth a program that holds only what it uses


class Cloud(NamedTuple):
    """Particles as numpy sees them. The arrays begin with (placements, slots)."""

    numbers: Array  # of their births
    ages: Array
    shown: Array
    frames: Array  # that each is kept in; these and the places are measured from the placement
    places: Array
    velocities: Array
    sizes: Array
    colors: Array


class Particles:
    """`source` says how they look, `brood` when and how they are born, and `path` where."""

    def __init__(self, source: EmitterSource, brood: Brood, path: BonePath) -> None:
        self.source, self.brood, self.path = source, brood, path
        self._emitter, fields = brood.emitter, brood.emitter.fields
        self.life = max(float(brood.births["death"].max()), 0.001)
        self.memory = self.life + float(brood.births["parent_age"].max())
        if brood.local and Flag.INHERITS_VELOCITY not in self._emitter.flags:
            self.memory = 0.0
        self.periods = path.period, brood.schedule.period
        self.slots = max(brood.schedule.slots(self.life), 1)
        self._blend = M2Blend(int(fields["blend"]))
        # Every other mode gives the same picture in any order.
        self.is_sorted = Flag.SORTED in self._emitter.flags and self._blend in (
            M2Blend.Alpha,
            M2Blend.BlendAdd,
        )
        # How far a particle reaches from its centre, in half-sizes.
        self._extent = (
            float(np.abs(source.model.mesh.vertices["position"]).max(initial=1)) if source.model else 1.0
        )
        look, shares = self._emitter.look, np.linspace(0, 1, LIFE_STEPS + 1)
        size, head, tail = (track.at(shares) for track in (look.size, look.head_cell, look.tail_cell))
        moved = travel(shares * self.life, float(fields["drag"]), float(fields["wind_time"])).clip(
            -1e12, 1e12
        )
        columns = look.color.at(shares), look.alpha.at(shares), size, head // 1, tail // 1, moved
        self._over_life = np.hstack([*columns, self._emitter.cutoff.at(shares)]).reshape(-1, 3, 4)
        self._over_life[:, 0] = self._over_life[:, 0].clip(0, 1)

    def cloud(self, placed: Placed, most: int | None = None) -> Cloud:
        """The particles of each placement, or an even sample of at `most` so many.

        It leaves out what only emitter.vert works out: billboards, following and inherited velocity.
        """
        brood, emitter = self.brood, self._emitter
        stride = -(-self.slots // most) if most else 1
        numbers, ages = brood.schedule.recent(placed.clocks, self.slots, stride)
        births = brood.births[numbers]
        shown = placed.shows(ages) & (ages < births["death"])
        ages = ages.clip(0, self.life)
        left = np.zeros((len(ages), 1)) if brood.local else ages + births["parent_age"]
        frames = self.path.in_world(placed, left)
        forces = np.stack(
            np.broadcast_arrays(births["velocity"], births["gravity"], emitter.fields["wind"]), -1
        )
        carried = slice(None if brood.local else 1)
        forces[..., carried] = frames[..., :3] @ forces[..., carried]
        steps = ages / self.life * LIFE_STEPS
        moved, pace = (between(self._over_life[:, 2, :3], steps + n)[..., None] for n in (0, 1))
        places = (frames[..., :3] @ births["position"][..., None] + forces @ moved)[..., 0] + frames[..., 3]
        velocities = (forces @ (pace - moved))[..., 0] * LIFE_STEPS / self.life
        look = self._over_life[
            (ages / births["life"] * LIFE_STEPS + 0.5).astype(np.intp).clip(max=LIFE_STEPS)
        ]
        speed, share, least, greatest = emitter.twinkle
        chances = TWINKLE_CHANCES.take(
            (speed * ages + births["twinkle"]).astype(np.intp) % len(TWINKLE_CHANCES)
        )
        sizes = look[..., 1, :2] * births["size"] * (least + chances * (greatest - least))[..., None]
        if Flag.SCALED in emitter.flags:
            sizes *= np.linalg.norm(self.path.in_world(placed, left[:, :1] * 0)[..., 0], axis=-1)[..., None]
        return Cloud(
            numbers, ages, shown & (chances <= share), frames, places, velocities, sizes, look[..., 0, :]
        )

    def far_to_near(self, placed: Placed, view: Array) -> Array:
        """(placements, rows, 4): the slots of each in the order to draw them."""
        order = np.argsort(self.cloud(placed).places @ view[2, :3], axis=1)
        return np.pad(order, ((0, 0), (0, -self.slots % 4))).reshape(len(order), -1, 4)

    def outline(self, placed: Placed) -> tuple[Array, Array]:
        """Points that hold the quads that can be seen, and for each placement how much of them there is."""
        cloud, flags = self.cloud(placed, most=256), self._emitter.flags
        # People hide an emitter by giving it a clear texture, and the camera should not make room for that.
        texture = self.source.stages[0].texture if self.source.stages else None
        is_clear = texture and self._blend is not M2Blend.Opaque and not texture.to_array()[..., 3].any()
        strength = cloud.colors[..., 3] * cloud.shown * (not is_clear)
        if self._blend in (M2Blend.Add, M2Blend.NoAlphaAdd):
            strength = strength * cloud.colors[..., :3].max(axis=-1)
        radii = np.abs(cloud.sizes).max(axis=-1) * self._extent
        tails = -cloud.velocities * self._tail_seconds(cloud.ages)[..., None]
        areas = radii * (radii + np.linalg.norm(tails, axis=-1)) * self.slots / cloud.ages.shape[1]
        seen = strength > 0.05 * strength.max(initial=0)
        spokes = np.broadcast_to(np.eye(3), (*radii.shape, 3, 3))
        if flags & (Flag.FLAT | Flag.TAIL | Flag.ALONG_VELOCITY) == Flag.FLAT:
            spokes = unit(cloud.frames[..., :2].swapaxes(-1, -2)) if self.brood.local else spokes[..., :2, :]
        spokes = (spokes * radii[..., None, None])[seen]
        ends = [cloud.places[seen], (cloud.places + tails)[seen]][: 1 + (Flag.TAIL in flags)]
        points = [end[:, None] + way * spokes for end in ends for way in (1, -1)]
        return np.concatenate(points).reshape(-1, 3), (strength * areas).sum(axis=1)

    def box(self) -> Array:
        """(2, 3) corners round all that it draws in a model that stands still, however that is turned."""
        births, emitter, way = self.brood.births, self._emitter, self._over_life[:, 2, :3]
        pace = np.abs(np.diff(way, axis=0)).max(axis=0) * LIFE_STEPS / self.life
        tail = pace * np.abs(self._tail_seconds(np.array(self.life)))
        start, velocity = births["position"], births["velocity"]
        ends = np.concatenate([start - velocity * tail[0], start + velocity * (way[:, 0].max() + tail[0])])
        pulls = np.linalg.norm(births["gravity"], axis=1).max(), np.linalg.norm(emitter.fields["wind"])
        size = (
            np.abs(self._over_life[:, 1, :2]).max() * births["size"].max() * np.abs(emitter.twinkle[2:]).max()
        )
        size *= 2.3 if Flag.SPINS_ABOUT_EDGE in emitter.flags else 1.42  # to the farthest corner
        margin = pulls @ (np.abs(way[:, 1:]).max(axis=0) + tail[1:]) + size * self._extent
        carried = (Flag.FOLLOWS in emitter.flags) + np.abs(births["inheritance"]).max() * way[:, 0].max() * (
            Flag.INHERITS_VELOCITY in emitter.flags
        )
        return self.path.box(ends, margin * max(self.path.largest_scale, 1) + carried * self.path.sweep)

    def draws(self) -> list[drawing.EffectDraw]:
        """The one draw of its quads, if it has any."""
        if not self.source.stages:
            return []
        emitter, brood, row = self._emitter, self.brood, self._blend.row
        fields, flags, layered = emitter.fields, emitter.flags, len(self.source.stages) > 1
        rows = brood.births.view(np.float32).reshape(len(brood.births), -1, 4)
        if layered:
            rows = np.hstack([rows, scrolls_of(emitter, Dice(len(rows), emitter.number, 0, 0))])
        follow = fields["follow"] if Flag.FOLLOWS in flags else None
        switches, bits = self._switches()
        color, alpha = emitter.multipliers
        constants = {
            **drawing.table_constants(brood.schedule, self.slots, self.path, follow, self._over_life, rows),
            "emitter_flags": bits,
            "longest_life": self.life,
            "cell_grid": emitter.grid,
            "tail_length": fields["tail_length"],
            "twinkle": emitter.twinkle,
            "wind": fields["wind"],
            "follow_line": follow_line(fields["follow"]),
            "texture_scales": fields["texture_scales"] / 32,
            "multipliers": (color, alpha * (2 if layered and Flag.ALPHA_TIMES_4 in flags else 1)),
        }
        name = (
            f"Particle_{3 if Flag.THREE_COLORS in flags else 2}ColorTex_3AlphaTex"
            if layered
            else "Particle_Mod"
        )
        solid = self._blend in (M2Blend.Opaque, M2Blend.AlphaKey)
        material = gx.Material(
            row.blend,
            self.source.stages,
            shader=drawing.effect_shader("emitter.vert", name, self.path, switches, constants),
            alpha_ref=row.alpha_ref,
            lit=not flags & (Flag.UNLIT | Flag.MULTI_TEXTURE) and row.grey is None,
            fogged=Flag.UNFOGGED not in flags,
            cull=False,
            depth_write=solid,
            name=self.source.name,
        )
        mesh = drawing.quads(self.slots * (flags & (Flag.HEAD | Flag.TAIL)).bit_count(), self.box())
        centre = self.path.frames[:, :, 3].mean(axis=0)
        return [drawing.EffectDraw(mesh, material, int(fields["priority"]), drawing.PARTICLES, centre, solid)]

    def _switches(self) -> tuple[dict[str, object], int]:
        """The #defines of emitter.vert, and the bits that hold those which it tests as it runs.

        What is cheap is tested as it runs, so that most emitters share a few programs.
        """
        emitter, local = self._emitter, self.brood.local
        flags, (_, share, least, greatest) = emitter.flags, emitter.twinkle
        cheap = Flag.ALONG_VELOCITY, Flag.SCALED, Flag.GROWING_TAIL, Flag.FLAT, Flag.SPINS_ABOUT_EDGE
        tested = {str(flag.name): flag in flags for flag in cheap} | {
            "LOCAL": local,
            "TURNS_IN_PLANE": emitter.late and Flag.FLAT in flags,
            "TWINKLES": share < 1 or not least == greatest == 1,
            "CUTS_OFF": emitter.cutoff.keyed,
        }
        fixed = {flag.name: flag in flags for flag in (Flag.HEAD, Flag.TAIL, Flag.INHERITS_VELOCITY)}
        fixed |= {"FOLLOWS": Flag.FOLLOWS in flags and not local, "SORTED": self.is_sorted}
        switches: dict[str, object] = {name: f"has_flag({1 << n})" for n, name in enumerate(tested)}
        switches |= {str(name): str(on).lower() for name, on in fixed.items()}
        if self.slots > MANY_SLOTS:
            switches |= {name: str(on).lower() for name, on in tested.items()}
        switches |= {"LIFE_STEPS": float(LIFE_STEPS), "CLIENT_FRAME": CLIENT_FRAME}
        switches["MULTI_TEXTURE"] = int(len(self.source.stages) > 1)
        return switches, sum(on << n for n, on in enumerate(tested.values()))

    def _tail_seconds(self, ages: Array) -> Array:
        length = self._emitter.fields["tail_length"] * (Flag.TAIL in self._emitter.flags)
        return (
            np.minimum(ages, length)
            if Flag.GROWING_TAIL in self._emitter.flags
            else np.full_like(ages, length)
        )
