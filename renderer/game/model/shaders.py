"""The client's M2 shaders as Shader values, for a model's batches and for materials of your own."""

from enum import IntEnum
from functools import cache

import numpy as np

import renderer as gx
from renderer.gx.m2_ids import ShaderPair
from renderer.gx.m2_shaders import GAME_COLORS, PIXEL_SHADERS, VERTEX_SHADERS, pixel_shader, vertex_shader

PLAIN_VERTEX_SHADERS = "Diffuse_T1", "Diffuse_T1_T1", "Diffuse_T1_T1_T1", "Diffuse_T1_T1_T1_T2"


class Posing(IntEnum):
    """Where a batch's shader finds its bones."""

    AT_REST = 0
    BAKED = 1  # in a table of frames
    CHAINED = 2  # likewise, but some follow a global sequence or the camera
    IN_DATA = 3  # in the draw's data
    OF_DRAW = 4  # in the draw's own `bones`, if it has any


_PIXEL_NUMBERS, _VERTEX_NUMBERS = (
    {name: n for n, name in enumerate(rows)} for rows in (PIXEL_SHADERS, VERTEX_SHADERS)
)
_FLAGS = "is_plain is_opaque is_tinted is_two_sided keys_before_fade has_values has_own_light"
_BATCH_CONSTANTS: dict[str, object] = {
    **GAME_COLORS,
    **dict.fromkeys([*_FLAGS.split(), "pixel_shader", "vertex_shader", "posing"], 0),
}
NO_ROWS = gx.Buffer(np.zeros((1, 4)))
_BONE_CONSTANTS = {"poses": NO_ROWS, "pose_rows": (0, 0), "palette": NO_ROWS, "has_palette": 0}


def m2_shader(pixel: int | str, vertex: str | None = None) -> gx.Shader:
    """One of the client's M2 pixel shaders, by name or number, with one of its vertex shaders.

    The default `vertex` lays the textures with the first set of coordinates. The material's stages give the
    textures and their matrices, and its constant `texture_weights` their weights.
    """
    row = pixel_shader(pixel)
    placing = vertex_shader(PLAIN_VERTEX_SHADERS[row.textures - 1] if vertex is None else vertex)
    return gx.Shader(
        '#include "m2/pixel.glsl"',
        row.name,
        vertex='#include "m2/material_values.glsl"\n#include "m2/batch.vert"',
        constants={**GAME_COLORS, "texture_weights": (1, 1, 1, 1)},
        defines={
            "M2_VERTEX_SHADER": f"{placing.name}(v)",
            "M2_T2_STAGE": placing.matrices[1] or 0,
            "M2_TINTED": "false",
            "M2_TWO_SIDED": "false",
        },
    )


@cache
def batch_shader(pixel: str, *, keyed: bool, only_vertex: str | None) -> gx.Shader:
    """The shader of a batch. Batches with equally many textures share a program, and branch on constants.

    It reads the bones from where its `posing` constant says. With `only_vertex`, the draw's own `bones` skin
    it, and it holds only that vertex shader and this pixel shader, so that it can be exported.
    """
    has_bones, textures = only_vertex is None, PIXEL_SHADERS[pixel].textures
    rows = [(n, row.name) for n, row in enumerate(PIXEL_SHADERS.values()) if row.textures == textures]
    pixel_choice = (
        "".join(f"pixel_shader == {n}.0 ? {name}() : " for n, name in rows[:-1]) + f"{rows[-1][1]}()"
    )
    vertex_choice = "".join(
        f" else if (vertex_shader == {n}.0) {name}(v);" for n, name in enumerate(VERTEX_SHADERS)
    )
    pixel_call = f"(is_plain > 0.0 ? Combiners_Mod() : {pixel_choice})"
    vertex_call = f"if (is_plain > 0.0) Diffuse_T1(v);{vertex_choice[:-1]}"
    files = ["instances/placement.glsl", *["instances/bones.glsl"] * has_bones, "m2/batch.vert"]
    return gx.Shader(
        '#include "m2/batch.frag"',
        pixel,  # the name that users see; a define below makes it shade_batch
        vertex="\n".join(f'#include "{file}"' for file in files),
        constants=_BATCH_CONSTANTS | (_BONE_CONSTANTS if has_bones else {}),
        switches=["is_plain", "has_own_light", "posing", *["has_palette"] * has_bones],
        defines={
            pixel: "shade_batch",
            "M2_PIXEL_SHADER": pixel_call if has_bones else f"{pixel}()",
            "M2_VERTEX_SHADER": vertex_call if has_bones else f"{only_vertex}(v)",
            "M2_KEYED": keyed,
            "M2_TINTED": "is_tinted > 0.0",
            "M2_TWO_SIDED": "is_two_sided > 0.0",
            **{each.name: float(each) for each in Posing},
        },
    )


def shader_numbers(pair: ShaderPair) -> dict[str, int]:
    """The constants that make `batch_shader` choose this pair."""
    return {"pixel_shader": _PIXEL_NUMBERS[pair.pixel], "vertex_shader": _VERTEX_NUMBERS[pair.vertex]}
