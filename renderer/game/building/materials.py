"""The material of each of a building's batches: its shader, its textures and its constants."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

import renderer as gx
from renderer.arrays import finite
from renderer.formats.chunks import Reference
from renderer.formats.wmo.root import rgb
from renderer.game.assets import Assets
from renderer.game.building.lighting import BatchContext, BatchLight, batch_light, room_ambient
from renderer.game.building.loading import Wmo
from renderer.game.model.batch_material import STAND_IN
from renderer.gx.wmo import (
    INDOOR_LIGHT_DIRECTION,
    WmoBatchKind,
    WmoLightMode,
    WmoMaterialFlag,
    WmoRootFlag,
    WmoShader,
    WmoShaderRow,
)

_SOLID_BLENDS = (gx.EGxBlend.Opaque, gx.EGxBlend.AlphaKey)
_NOT_FOUND = gx.Texture.from_array(np.array([[STAND_IN]], np.uint8))  # the grey that a model gets
_NO_NAME = gx.Texture.from_array(np.array([[(0, 255, 0)]], np.uint8))  # as in the client
_NO_LAYER = gx.Texture.from_array(np.zeros((1, 1, 4), np.uint8))
_CONSTANTS = {
    "light_mode": 0.0,
    "is_unified": 0.0,
    "is_transition": 0.0,
    "night_glow": (0, 0, 0),
    "scroll": (0, 0, 0, 0),
    "room_ambient": np.zeros((3, 4)),  # from the sky, the horizon and the ground
    "group_ambient": (0, 0, 0, 0),  # With alpha 1, it takes the place of those three.
    "night": 0.0,
    # With alpha 1, it colours the fog of a transition batch's outdoor pass.
    "exterior_fog": (0, 0, 0, 0),
}


@dataclass(frozen=True, eq=False)
class WmoMaterial:
    """What a batch is drawn with. Batches that look alike have the same object."""

    material: gx.Material
    interior_fog: bool
    solid: bool
    number: int  # among the root's materials


@cache
def batch_shader(row: WmoShaderRow, *, modern: bool, keyed: bool) -> gx.Shader:
    """A row of the shader table, with Wrath's light or the later one, for cut-outs or for other batches."""
    defines: dict[str, float | str] = {
        "WMO_VERTEX_SHADER": row.vertex,
        "WMO_PIXEL_SHADER": row.pixel,
        "WMO_MODERN": modern,
        "WMO_KEYED": keyed,
        "WMO_FADING": False,
        "INDOOR_LIGHT_DIRECTION": f"vec3{INDOOR_LIGHT_DIRECTION}",
        **{mode.name: mode.value for mode in WmoLightMode},
    }
    source, vertex = (f'#include "wmo/batch.{stage}"' for stage in ("frag", "vert"))
    return gx.Shader(
        source,
        "shade_batch",
        vertex=vertex,
        constants=_CONSTANTS,
        defines=defines,
        switches=["is_transition"],
    )


def fading(solid: gx.Material) -> gx.Material:
    """A solid batch's material for a building whose tint has an alpha below 1."""
    assert solid.shader
    shader = replace(solid.shader, defines={**dict(solid.shader.defines), "WMO_FADING": True})
    return replace(solid, blend=gx.EGxBlend.Alpha, shader=shader)


def needed_textures(wmo: Wmo, material: int) -> tuple[WmoShader, list[Reference]]:
    """A material's shader, and the textures that it reads. An id that is not known is drawn as Diffuse."""
    number = int(wmo.root.materials["shader"][material])
    shader = WmoShader(number) if number < len(WmoShader) else WmoShader.Diffuse
    return shader, wmo.root.textures(material)[: shader.row(wmo.client).textures]


class Materials:
    """Makes each material once. One in the file gives several if its batches are lit differently."""

    def __init__(self, wmo: Wmo, assets: Assets) -> None:
        self._wmo, self._assets, self._ambient = wmo, assets, room_ambient(wmo)
        self._by_context: dict[BatchContext, dict[int, WmoMaterial | None]] = defaultdict(dict)
        self._shared: dict[tuple[gx.Material, bool], WmoMaterial] = {}

    def of_group(self, number: int) -> Iterator[WmoMaterial | None]:
        """For each of a group's batches; None if there is nothing to draw it with."""
        group = self._wmo.groups[number]
        ambient = (0.0,) * 4 if group.ambient is None else (*rgb(group.ambient).tolist(), 1.0)
        materials: list[int] = group.batch_materials.tolist()
        ends = 0, group.transition_batches, group.transition_batches + group.interior_batches, len(materials)
        has_colors = self._wmo.baked_light(number) is not None
        for kind, (start, end) in zip(WmoBatchKind, pairwise(ends), strict=True):
            context = BatchContext(kind, self._wmo.indoor[number], has_colors, ambient)
            known = self._by_context[context]
            for material in materials[start:end]:
                if material not in known:
                    known[material] = self._batch_material(material, context)
                yield known[material]

    def _batch_material(self, number: int, context: BatchContext) -> WmoMaterial | None:
        rows = self._wmo.root.materials
        if number >= len(rows):
            self._warn(
                "batch-left-out", f"a batch is left out: it has material {number}, of {len(rows)}", number
            )
            return None
        light = batch_light(self._wmo, context, WmoMaterialFlag(int(rows["flags"][number])))
        if (material := self._material(number, light, context.ambient)) is None:
            return None
        made = WmoMaterial(material, light.interior_fog, material.blend in _SOLID_BLENDS, number)
        return self._shared.setdefault((material, light.interior_fog), made)

    def _material(self, number: int, light: BatchLight, ambient: tuple[float, ...]) -> gx.Material | None:
        wmo, row = self._wmo, self._wmo.root.materials[number]
        flags = WmoMaterialFlag(int(row["flags"]))
        if row["blend"] >= len(gx.EGxBlend):
            raise gx.GxError(f"material {number} has blend mode {row['blend']}; the modes are 0 to 13")
        if row["shader"] >= len(WmoShader):
            self._warn(
                "unknown-shader",
                f"shader {row['shader']} is not known, and is drawn as Diffuse",
                row["shader"],
            )
        blend = gx.EGxBlend.Opaque if light.transition else gx.EGxBlend(int(row["blend"]))
        shader, textures = self._textures(number)
        if textures[0] is _NOT_FOUND and blend not in _SOLID_BLENDS:  # a grey glow would be a plain square
            return None
        first_wrap = WmoMaterialFlag.CLAMP_U not in flags, WmoMaterialFlag.CLAMP_V not in flags
        scroll = wmo.root.scrolls[number] if number < len(wmo.root.scrolls) else np.zeros(4)
        return gx.Material(
            blend,
            [
                gx.Stage(texture, filter=gx.EGxTexFilter.LinearMipLinear, wrap=True if n else first_wrap)
                for n, texture in enumerate(textures)
            ],
            shader=batch_shader(
                shader.row(wmo.client),
                modern=wmo.client is gx.Client.LEGION,
                keyed=blend is gx.EGxBlend.AlphaKey,
            ),
            constants={
                "is_unified": WmoRootFlag.UNIFIED in wmo.root_flags,
                "is_transition": light.transition,
                "light_mode": light.mode.value,
                "night_glow": rgb(row["sidn"]) * (WmoMaterialFlag.NIGHT_GLOW in flags),
                "scroll": finite(scroll),
                "room_ambient": self._ambient,
                "group_ambient": ambient,
            },
            cull=WmoMaterialFlag.TWO_SIDED not in flags,
            depth_write=blend in _SOLID_BLENDS,
            fogged=light.fogged,
            name=f"{wmo.search.file.base_name} material {number} ({shader.client_name})",
        )

    def _warn(self, code: str, text: str, subject: object) -> None:
        self._assets.summary.add(gx.GxWarning(code, text, self._wmo.search.file, subject))

    def _textures(self, number: int) -> tuple[WmoShader, list[gx.Texture]]:
        """As in the client, a shader that lacks one of its textures becomes Opaque."""
        shader, names = needed_textures(self._wmo, number)
        if shader is WmoShader.TwoLayerTerrain and isinstance(names[1], str):
            glossy = names[1].rpartition(".")[0] + "_s.blp"
            names[1] = glossy if self._assets.file(glossy, ".blp") else names[1]
        found = [self._assets.texture(name) for name in names]
        if shader is WmoShader.Shader23:
            # Its materials name only the layers that they use, and perhaps no reflection.
            layers = range(1, 5)
            return shader, [
                t or (_NOT_FOUND if names[n] and n in layers else _NO_LAYER) for n, t in enumerate(found)
            ]
        if None in found:
            return WmoShader.Opaque, [found[0] or (_NOT_FOUND if names[0] else _NO_NAME)]
        return shader, [texture for texture in found if texture]
