"""The client's M2 shaders as Shader values, for a model's batches and for materials of your own."""

from collections.abc import Mapping
from typing import Any

import renderer as gx
from renderer.gx.m2_ids import ShaderPair
from renderer.gx.m2_materials import M2Blend
from renderer.gx.m2_shaders import GAME_COLORS, pixel_shader, vertex_shader

DRAW_VALUES = '#include "m2/draw_values.glsl"'
PLAIN_VERTEX_SHADERS = "Diffuse_T1", "Diffuse_T1_T1", "Diffuse_T1_T1_T1", "Diffuse_T1_T1_T1_T2"


def m2_shader(pixel: int | str, vertex: str | None = None) -> gx.Shader:
    """One of the client's M2 pixel shaders, by name or number, with one of its vertex shaders.

    The default `vertex` lays the textures with the first set of coordinates. The material's stages give the
    textures and their matrices, and its constant `texture_weights` their weights.
    """
    row = pixel_shader(pixel)
    placing = vertex_shader(PLAIN_VERTEX_SHADERS[row.textures - 1] if vertex is None else vertex)
    values = _defines(T2_STAGE=placing.matrices[1] or 0) + '#include "m2/material_values.glsl"'
    return gx.Shader(
        '#include "m2/pixel.glsl"',
        row.name,
        vertex=_vertex_source(placing.name, values, tinted=False, two_sided=False),
        constants={**GAME_COLORS, "texture_weights": (1, 1, 1, 1)},
    )


def batch_shader(
    pair: ShaderPair,
    mode: M2Blend,
    *,
    two_sided: bool,
    key_before_fade: bool,
    values: str,
    constants: Mapping[str, Any],
) -> gx.Shader:
    """The shader of a batch. `values` is the GLSL that gives its animated values: see draw_values.glsl."""
    switches = _defines(
        PIXEL_SHADER=pair.pixel,
        OPAQUE=mode is M2Blend.Opaque,
        KEYED=mode is M2Blend.AlphaKey,
        KEY_BEFORE_FADE=key_before_fade,
    )
    # The pipeline calls a shader by its name, which stays the client's for people to read.
    source = f'{switches}#include "m2/batch.frag"\n#define {pair.pixel} shade_batch\n'
    # Sides matter to the edge fade alone. Leaving them out elsewhere lets more batches share a program.
    two_sided = two_sided and pair.rows[1].edge_fade
    vertex = _vertex_source(pair.vertex, values, tinted=mode.row.grey is None, two_sided=two_sided)
    return gx.Shader(source, pair.pixel, vertex=vertex, constants={**GAME_COLORS, **constants})


def _vertex_source(name: str, values: str, *, tinted: bool, two_sided: bool) -> str:
    switches = _defines(VERTEX_SHADER=name, TINTED=tinted, TWO_SIDED=two_sided)
    return f'{values}\n{switches}#include "m2/batch.vert"\n'


def _defines(**values: int | str) -> str:
    texts = {name: int(value) if isinstance(value, bool) else value for name, value in values.items()}
    return "".join(f"#define M2_{name} {text}\n" for name, text in texts.items())
