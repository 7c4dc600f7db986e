"""The mesh, the lookup table and the shader, which emitters and ribbons build in the same way."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, box_corners
from renderer.game.model.effects.births import TWINKLE_CHANCES
from renderer.game.model.effects.bone_path import BonePath
from renderer.game.model.effects.motion import CLIENT_FRAME
from renderer.game.model.effects.particles import LIFE_STEPS
from renderer.game.model.effects.schedule import SLICES, Schedule
from renderer.game.model.shaders import NO_ROWS
from renderer.scene.constants import Constants

# A tenth or more of real emitters have each of these, so to compile them in would make many programs.
_COMMON_FLAGS = {"HEAD", "TAIL", "GROWING_TAIL", "SCALED", "LOCAL", "TWINKLES"}


class EffectDraw(NamedTuple):
    """The one draw of an emitter, or of one of a ribbon's textures. Its quads are placed by its shader."""

    mesh: gx.Mesh
    material: gx.Material
    priority: int
    is_ribbon: bool
    centre: Array  # in the model's space, for depth sorting
    solid: bool  # whether it goes with the opaque draws

    def material_for(self, frame_table: gx.Buffer, own_light: bool = False) -> gx.Material:
        """The material that reads trails and sort orders from this table, and maybe a per-instance light."""
        constants = {"frame_table": frame_table, "has_own_light": own_light and self.material.lit}
        return replace(self.material, constants=Constants(constants))


def quads(count: int, box: Array) -> gx.Mesh:
    """Quads for a shader to place. Their stored positions are corners of the (2, 3) box, for framing."""
    corners = box_corners(box)
    indices = 4 * np.arange(count, dtype=np.uint32)[:, None] + np.array([0, 1, 2, 3, 2, 1], np.uint32)
    # Opposite corners come in pairs, so that even a single quad spans the box.
    positions = np.resize(corners[[0, 7, 1, 6, 2, 5, 3, 4]].astype(np.float32), (4 * count, 3))
    return gx.Mesh.from_arrays(positions, indices=indices.ravel())


def table_constants(
    schedule: Schedule, slots: int, path: BonePath, follow: Array | None, over_time: Array, births: Array
) -> dict[str, Any]:
    """One effect's table, and the constants with which frame.glsl and schedule.glsl index it.

    `over_time` is the effect's sampled tracks. `births` has some rows for each birth, and the last number of
    the first row is the time of that birth.
    """
    slices = np.zeros((SLICES, 4))
    slices[:, 0] = schedule.last_births()
    slices[: len(TWINKLE_CHANCES), 1] = TWINKLE_CHANCES
    parts = [part.reshape(-1, 4) for part in (slices, path.rows(follow), over_time, births)]
    starts = np.cumsum([len(part) for part in parts])
    return {
        "effect_table": gx.Buffer(np.concatenate(parts, dtype=np.float32)),
        "table_starts": (*starts[:3], len(parts[3]) // len(schedule.times)),
        "schedule": (schedule.period, len(schedule.times), slots, SLICES),
        "bone_path": (path.period or 1, len(path.matrices) - 1),
    }


def effect_shader(
    file: str,
    name: str,
    path: BonePath,
    flags: Mapping[str, bool],
    constants: Mapping[str, Any],
    *,
    many: bool = False,
) -> gx.Shader:
    """An effect's shader. Each of `flags` is a macro that tests a uniform, so most effects share a program.

    On a software rasteriser the rarer flags become compile-time constants, and with `many` all of them do.
    """
    flags = {"BONE_MOVES": path.period > 0, "ON_BILLBOARD": path.billboard is not None, **flags}
    bits = {flag: 1 << n for n, flag in enumerate(flags)}
    mask = sum(bit for flag, bit in bits.items() if many or flag not in _COMMON_FLAGS)
    values = sum(bit for flag, bit in bits.items() if flags[flag])
    own = {"effect_flags": values, "fixed_mask": mask, "fixed_flags": values & mask, "has_own_light": 0}
    return gx.Shader(
        '#include "particles/pixel.glsl"',
        name,
        vertex=f'#include "particles/{file}"',
        constants={"frame_table": NO_ROWS, **own, **constants},
        switches=["fixed_mask", "fixed_flags", "has_own_light"],
        defines={
            **{flag: f"has_flag({bit})" for flag, bit in bits.items()},
            "MULTI_TEXTURE": name != "Particle_Mod",
            "LIFE_STEPS": float(LIFE_STEPS),
            "CLIENT_FRAME": CLIENT_FRAME,
        },
    )
