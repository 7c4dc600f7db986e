"""Which materials one program and one GL state can stand in for."""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching.array_textures import ArrayLayer
from renderer.gl.context import raw
from renderer.gl.context.context import Context
from renderer.gl.programs.keys import PASS_THROUGH, MaterialKey, Output, StageKey
from renderer.gl.programs.source import FETCH_COLOR, FETCH_DEPTH
from renderer.gl.programs.uniforms import Row
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.store import GpuMaterial, Sampling
from renderer.gl.state import STAGE_UNITS, TextureBinding
from renderer.gl.translate import RasterState, blend_state
from renderer.gx.client import Client
from renderer.gx.combiner import TEX_OPS, TexOpRow
from renderer.gx.enums import GL
from renderer.limits import MAX_STAGES

T = TypeVar("T", bound=Hashable)

# llvmpipe runs every branch, so each further sampler of a stage costs as much as the first.
SOURCES_A_STAGE = 4

REPLACE = (GL.ONE, GL.ZERO, GL.ONE, GL.ZERO)
DUAL_SOURCE = (GL.ONE, raw.SRC1_COLOR, GL.ONE, raw.SRC1_ALPHA)
CULLED_FACING = {None: 0, GL.CCW: 1, GL.CW: -1}
EVERY_OP = tuple(TEX_OPS.values())
EVERY_BLEND = tuple({blend_state(blend, client).factors for client in Client for blend in client.blends})


class MergeCaps(NamedTuple):
    """What of GL's fixed state a shader can take over, on this driver and surface."""

    blend: bool
    fetch_color: bool
    fetch_depth: bool
    in_bytes: bool

    @classmethod
    def of(cls, context: Context, surface: RenderTarget) -> "MergeCaps":
        blend = surface.color in (raw.RGBA8, raw.RGB8)
        fetch = not surface.samples  # or the shader would run for every sample
        return cls(
            blend,
            fetch and blend and FETCH_COLOR in context.extensions,
            fetch and surface.depth == raw.DEPTH_COMPONENT32F and FETCH_DEPTH in context.extensions,
            context.software,
        )

    def left_to_gl(self, raster: RasterState) -> Hashable:
        """The part of the state in which merged draws must agree."""
        factors = raster.blend_factors or REPLACE
        # A second output is clamped to 1, so it cannot stand in for Mod2x or ModAdd, which brighten dst.
        brightens = factors[0] is GL.DST_COLOR and factors[1] is not GL.ZERO
        blend = self.fetch_color or (self.blend and not brightens) or (factors, raster.blend_color)
        depth = self.fetch_depth or (raster.depth_func, raster.depth_write)
        return blend, depth, raster.color_mask, raster.polygon_offset


class Group:
    def __init__(self, caps: MergeCaps, pages: Mapping[Sampling, ArrayLayer]) -> None:
        self._caps, self._pages = caps, pages
        self.members: dict[int, GpuMaterial] = {}  # by the material's number in the list
        self._sources: list[list[TextureBinding]] = [[] for _ in range(MAX_STAGES)]

    def admit(self, number: int, shading: GpuMaterial) -> bool:
        """Take the material in, if there are samplers left for it."""
        wanted = {stage: self._source(sampling) for stage, sampling in shading.samplings.items()}
        new = {stage: source for stage, source in wanted.items() if source not in self._sources[stage]}
        if len(self.sources) + len(new) > STAGE_UNITS:
            return False
        if any(len(self._sources[stage]) == SOURCES_A_STAGE for stage in new):
            return False
        for stage, source in new.items():
            self._sources[stage].append(source)
        self.members[number] = shading
        return True

    @property
    def sources(self) -> tuple[TextureBinding, ...]:
        return tuple(source for stage in self._sources for source in stage)

    def compile(
        self, table: NDArray[np.float32], *, general: bool
    ) -> tuple[MaterialKey, Output, RasterState]:
        """The program and state for all members. Their rows of `table` are told which options to pick.

        A general program also has the tables' other ops and blends, so that other groups can share it.
        """
        spare_ops, spare_blends = (EVERY_OP, EVERY_BLEND) if general else ((), ())
        looks = [shading.look for shading in self.members.values()]
        count = max(len(look.stages) for look in looks)
        stages = tuple(self._stage(n, table, spare_ops) for n in range(count))
        flags = (any(column) for column in zip(*(look[1:] for look in looks), strict=True))
        return MaterialKey(stages, *flags), *self._output(table, spare_blends)

    def _stage(self, n: int, table: NDArray[np.float32], spare: Iterable[TexOpRow]) -> StageKey:
        keys = [s.look.stages[n] if n < len(s.look.stages) else PASS_THROUGH for s in self.members.values()]
        merged = StageKey(
            color_ops=_options((op for key in keys for op in key.color_ops), spare),
            alpha_ops=_options((op for key in keys for op in key.alpha_ops), spare),
            targets=tuple(GL(source.texture.target) for source in self._sources[n]),
            coords=_options(coord for key in keys for coord in key.coords),
            matrix=any(key.matrix for key in keys),
            projective=any(key.projective for key in keys),
            window=any(key.window for key in keys),
        )
        for key, (number, shading) in zip(keys, self.members.items(), strict=True):
            choices, window = table[number, Row.CHOICES + n], table[number, Row.WINDOW + n]
            choices[:2] = merged.color_ops.index(key.color_ops[0]), merged.alpha_ops.index(key.alpha_ops[0])
            if sampling := shading.samplings.get(n):
                choices[2] = self._sources[n].index(self._source(sampling))
                window[3] = merged.coords.index(key.coords[0])
                if page := self._pages.get(sampling):
                    choices[3], window[:2] = page.layer, page.scale
                    merged = merged._replace(window=merged.window or page.scale != (1, 1))
        return merged

    def _output(
        self, table: NDArray[np.float32], spare: Iterable[tuple[int, ...]]
    ) -> tuple[Output, RasterState]:
        rasters = [shading.raster for shading in self.members.values()]
        raster, output, numbers = rasters[0], Output(), list(self.members)
        if len({(r.blend_factors, r.blend_color) for r in rasters}) > 1:
            blends = _options((r.blend_factors or REPLACE for r in rasters), spare)
            by_fetch = self._caps.fetch_color
            table[numbers, Row.OUTPUT, 1] = [blends.index(r.blend_factors or REPLACE) for r in rasters]
            output = Output(blends, by_fetch, self._caps.in_bytes)
            raster = raster._replace(blend_factors=None if by_fetch else DUAL_SOURCE, blend_color=None)
        if len({(r.depth_func, r.depth_write) for r in rasters}) > 1:
            # The low three bits of GL's depth functions say whether less, equal and greater pass.
            rules = [(r.depth_func & 1, r.depth_func & 2, r.depth_func & 4, r.depth_write) for r in rasters]
            table[numbers, Row.DEPTH] = rules
            output = output._replace(tests_depth=True)
            raster = raster._replace(depth_func=GL.ALWAYS, depth_write=True)
        if len({r.front_face for r in rasters}) > 1:
            table[numbers, Row.OUTPUT, 3] = [CULLED_FACING[r.front_face] for r in rasters]
            output, raster = output._replace(culls=True), raster._replace(front_face=None)
        return output, raster

    def _source(self, sampling: Sampling) -> TextureBinding:
        page = self._pages.get(sampling)
        return TextureBinding(page.book if page else sampling.texture, sampling.sampler)


def group(
    shadings: Mapping[int, GpuMaterial], caps: MergeCaps, pages: Mapping[Sampling, ArrayLayer]
) -> list[Group]:
    groups: list[Group] = []
    newest: dict[Hashable, Group] = {}
    for number, shading in shadings.items():
        if any(key.white for key in shading.look.stages):  # other members would put their texel there
            continue
        key = caps.left_to_gl(shading.raster)
        if key not in newest or not newest[key].admit(number, shading):
            newest[key] = Group(caps, pages)
            newest[key].admit(number, shading)
            groups.append(newest[key])
    return groups


def _options(values: Iterable[T], spare: Iterable[T] = ()) -> tuple[T, ...]:
    """Sorted, so that the order of the draws does not make another program."""
    return tuple(sorted({*values, *spare}))  # type: ignore[type-var]
