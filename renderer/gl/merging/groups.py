"""Which materials one program can stand in for, and what of their state is left to GL."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.programs.keys import EVERY_OP, PASS_THROUGH, MaterialKey, OutputKey, StageKey
from renderer.gl.programs.source import FETCH_COLOR, FETCH_DEPTH
from renderer.gl.programs.uniforms import Row, stage_row
from renderer.gl.resources.array_textures import ArrayLayer
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.materials import GpuMaterial, Sampling
from renderer.gl.state import GLTexture
from renderer.gl.translate import RasterState, blend_state
from renderer.gx.client import Client
from renderer.gx.enums import GL
from renderer.gx.texture import EGxTexFilter, EGxTexWrapMode
from renderer.limits import MAX_STAGES

T = TypeVar("T", bound=Hashable)
Sampler = tuple[GLTexture, EGxTexFilter, tuple[EGxTexWrapMode, ...]]

SAMPLERS_A_STAGE = 4  # a fragment reads them all, so each further one costs as much as the first

REPLACE = (GL.ONE, GL.ZERO, GL.ONE, GL.ZERO)
DUAL_SOURCE = (GL.ONE, glenum.SRC1_COLOR, GL.ONE, glenum.SRC1_ALPHA)
CULLED_FACING = {None: 0, GL.CCW: 1, GL.CW: -1}
# A program that chooses among blends holds all of a client's, so that changing lists share it.
EVERY_BLEND = {client: {blend_state(blend, client).factors for blend in client.blends} for client in Client}


class MergeCaps(NamedTuple):
    """What of GL's fixed state a shader can take over, on this driver and target."""

    blend: bool
    fetch_color: bool
    fetch_depth: bool
    in_bytes: bool

    @classmethod
    def of(cls, context: Context, target: RenderTarget) -> "MergeCaps":
        blend = target.holds_bytes
        # With multisampling the shader would run for every sample. On GPUs, fetching has never been tried.
        fetch = context.software and not target.samples
        return cls(
            blend,
            fetch and blend and FETCH_COLOR in context.extensions,
            fetch and target.depth == glenum.DEPTH_COMPONENT32F and FETCH_DEPTH in context.extensions,
            "llvmpipe" in context.name,
        )

    @property
    def description(self) -> str:
        """How draws that differ in blending and depth state are merged, for `device.info`."""
        blending = "framebuffer fetch" if self.fetch_color else "dual-source blending"
        return f"{blending}, {'with' if self.fetch_depth else 'without'} depth fetch"

    def left_to_gl(self, raster: RasterState) -> Hashable:
        """The part of the state in which the draws of one GL draw must agree."""
        factors = raster.blend_factors or REPLACE
        # A second output is clamped to 1, so it cannot stand in for Mod2x or ModAdd, which brighten dst.
        brightens = factors[0] is GL.DST_COLOR and factors[1] is not GL.ZERO
        blend = self.fetch_color or (self.blend and not brightens) or (factors, raster.blend_color)
        depth = self.fetch_depth or (raster.depth_func, raster.depth_write)
        return blend, depth, raster.color_mask, raster.polygon_offset


class MergeGroup:
    """Materials that one program draws, with the samplers that they share."""

    def __init__(self, caps: MergeCaps, layers: Mapping[Sampling, ArrayLayer]) -> None:
        self._caps, self._layers = caps, layers
        self.members: dict[int, GpuMaterial] = {}  # by the material's number in the list
        self._samplers: list[list[Sampler]] = [[] for _ in range(MAX_STAGES)]

    def admit(self, number: int, material: GpuMaterial) -> bool:
        """Take the material in, if there are samplers left for it."""
        wanted = {stage: self._sampler(sampling) for stage, sampling in material.samplings.items()}
        new = {stage: sampler for stage, sampler in wanted.items() if sampler not in self._samplers[stage]}
        if any(len(self._samplers[stage]) == SAMPLERS_A_STAGE for stage in new):
            return False
        for stage, sampler in new.items():
            self._samplers[stage].append(sampler)
        self.members[number] = material
        return True

    @property
    def samplers(self) -> list[Sampler]:
        """In the order of their texture units."""
        return [sampler for stage in self._samplers for sampler in stage]

    def compile(self, table: NDArray[np.float32]) -> tuple[MaterialKey, OutputKey, dict[int, RasterState]]:
        """The program for all members, and each one's state. Their rows of `table` are told what to pick."""
        keys = [material.key for material in self.members.values()]
        stages = tuple(self._stage(n, table) for n in range(max(len(key.stages) for key in keys)))
        flags = {
            flag: any(getattr(k, flag) for k in keys) for flag in ("alpha_test", "lit", "fogged", "specular")
        }
        return MaterialKey(stages, **flags), *self._output(table)  # type: ignore[arg-type]

    def _stage(self, n: int, table: NDArray[np.float32]) -> StageKey:
        keys = [m.key.stages[n] if n < len(m.key.stages) else PASS_THROUGH for m in self.members.values()]
        merged = StageKey(
            color_ops=_options((op for key in keys for op in key.color_ops), EVERY_OP),
            alpha_ops=_options((op for key in keys for op in key.alpha_ops), EVERY_OP),
            targets=tuple(GL(texture.target) for texture, _, _ in self._samplers[n]),
            coords=_options(coord for key in keys for coord in key.coords),
            matrix=any(key.matrix for key in keys),
            projective=any(key.projective for key in keys),
            window=any(key.window for key in keys),
        )
        for key, (number, material) in zip(keys, self.members.items(), strict=True):
            options, window = table[number, Row.OPTIONS + n], table[number, stage_row(n)]
            options[:2] = merged.color_ops.index(key.color_ops[0]), merged.alpha_ops.index(key.alpha_ops[0])
            if sampling := material.samplings.get(n):
                options[2] = self._samplers[n].index(self._sampler(sampling))
                window[3] = merged.coords.index(key.coords[0])
                if layer := self._layers.get(sampling):
                    options[3], window[:2] = layer.number, layer.scale
                    merged = merged._replace(window=merged.window or layer.scale != (1, 1))
        return merged

    def _output(self, table: NDArray[np.float32]) -> tuple[OutputKey, dict[int, RasterState]]:
        caps, numbers = self._caps, list(self.members)
        own = [material.raster for material in self.members.values()]
        blends_by_class = defaultdict(set)  # a class is the members that can share a GL draw
        for raster in own:
            blends_by_class[caps.left_to_gl(raster)].add((raster.blend_factors, raster.blend_color))
        in_shader = [len(blends_by_class[caps.left_to_gl(raster)]) > 1 for raster in own]
        output, rasters = OutputKey(), own
        if any(in_shader):
            if not caps.fetch_color:  # some drivers crash on a second output while blending is off
                in_shader = [mixed or not r.blend_factors for r, mixed in zip(own, in_shader, strict=True)]
            factors = [
                (mixed and r.blend_factors) or REPLACE for r, mixed in zip(own, in_shader, strict=True)
            ]
            blends = _options(
                factors, next(each for each in EVERY_BLEND.values() if each.issuperset(factors))
            )
            table[numbers, Row.OUTPUT, 1] = [blends.index(each) for each in factors]
            output = OutputKey(blends, caps.fetch_color, caps.in_bytes)
            left = None if caps.fetch_color else DUAL_SOURCE
            rasters = [
                raster._replace(blend_factors=left, blend_color=None) if mixed else raster
                for raster, mixed in zip(own, in_shader, strict=True)
            ]
        if caps.fetch_depth and len({(r.depth_func, r.depth_write) for r in own}) > 1:
            # The low three bits of GL's depth functions say whether less, equal and greater pass.
            rules = [(r.depth_func & 1, r.depth_func & 2, r.depth_func & 4, r.depth_write) for r in own]
            table[numbers, Row.DEPTH] = rules
            output = output._replace(tests_depth=True)
            rasters = [raster._replace(depth_func=GL.ALWAYS, depth_write=True) for raster in rasters]
        if len({r.front_face for r in own}) > 1:
            table[numbers, Row.OUTPUT, 3] = [CULLED_FACING[r.front_face] for r in own]
            output = output._replace(culls=True)
            rasters = [raster._replace(front_face=None) for raster in rasters]
        return output, dict(zip(numbers, rasters, strict=True))

    def _sampler(self, sampling: Sampling) -> Sampler:
        layer = self._layers.get(sampling)
        return layer.array if layer else sampling.texture, sampling.filter, sampling.wraps


def group(
    materials: Mapping[int, GpuMaterial], caps: MergeCaps, layers: Mapping[Sampling, ArrayLayer]
) -> list[MergeGroup]:
    groups: list[MergeGroup] = []
    for number, material in materials.items():
        if any(key.white for key in material.key.stages):  # other members would put their texel there
            continue
        if not any(each.admit(number, material) for each in groups[-4:]):
            groups.append(MergeGroup(caps, layers))
            groups[-1].admit(number, material)
    return groups


def _options(values: Iterable[T], spare: Iterable[T] = ()) -> tuple[T, ...]:
    """Sorted, so that the order of the draws does not make another program. A lone value needs no spares."""
    distinct = set(values)
    return tuple(sorted(distinct.union(spare) if len(distinct) > 1 else distinct))  # type: ignore[type-var]
