"""A material in GL's terms."""

import struct
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.gl.programs.keys import EVERY_OP, MaterialKey, material_key
from renderer.gl.programs.uniforms import Row, material_rows
from renderer.gl.resources.buffer_textures import GpuBuffer
from renderer.gl.resources.textures import GpuTexture
from renderer.gl.translate import alpha_ref_in_force, raster_state
from renderer.gx.client import Client
from renderer.gx.texture import EGxTexFilter, EGxTexWrapMode
from renderer.scene.buffer import Buffer
from renderer.scene.constants import NO_CONSTANTS
from renderer.scene.material import Material
from renderer.scene.texture import Texture


class Sampling(NamedTuple):
    """A stage's texture, and how it is read."""

    texture: GpuTexture
    filter: EGxTexFilter
    wraps: tuple[EGxTexWrapMode, ...]


class GpuMaterial:
    """Making one calls no GL. It keeps neither the material nor its textures alive."""

    def __init__(
        self,
        material: Material,
        client: Client,
        texture_of: Callable[[Texture, bool], GpuTexture],
        buffer_of: Callable[[Buffer], GpuBuffer],
    ) -> None:
        alpha_ref = alpha_ref_in_force(material, client)
        self.raster = raster_state(material, client)
        self.key = material_key(material, alpha_ref)
        self.rows = material_rows(material, alpha_ref)
        self.samplings: dict[int, Sampling] = {}  # by stage, for those that read a texture
        for number, stage in enumerate(material.stages):
            if stage.texture is not None and self.key.stages[number].targets:
                filter, wraps = stage._sampling, stage.wrap
                if not stage.texture._layered:
                    wraps = (*wraps[:2], EGxTexWrapMode.Clamp)
                self.samplings[number] = Sampling(texture_of(stage.texture, filter.uses_mips), filter, wraps)
        declared = NO_CONSTANTS if material.shader is None else material.shader.constants
        values = {name: value for name, (_, value) in (declared.stored | material.constants.stored).items()}
        self.constants = {name: value for name, value in values.items() if isinstance(value, bytes)}
        self.buffers = {name: buffer_of(value) for name, value in values.items() if isinstance(value, Buffer)}
        self._switches = material.shader.switches if material.shader else ()
        self.pooled: dict[object, Any] = {}  # its rows among other materials, for multi-draws
        self.draw_states: dict[object, Any] = {}  # one for each way in which it has been drawn

    def specialised(self, overridden: Collection[str]) -> MaterialKey:
        """The key of a program that has the values of the shader's switches compiled in."""
        if (shader := self.key.shader) is None or not self._switches:
            return self.key
        own = (name for name in self._switches if name not in overridden)
        values = tuple((name, struct.unpack("f", self.constants[name])[0]) for name in own)
        return self.key._replace(shader=shader._replace(compiled_in=values))

    def generalised(self) -> tuple[MaterialKey, NDArray[np.float32]]:
        """The key of a program that chooses among all the ops, and the rows that make it choose these."""
        if self.key.shader:
            return self.key, self.rows
        stages, rows = list(self.key.stages), self.rows.copy()
        for number, stage in enumerate(stages):
            ops = stage.color_ops + stage.alpha_ops
            if ops and set(ops) <= set(EVERY_OP):
                rows[Row.OPTIONS + number, :2] = [EVERY_OP.index(op) for op in ops]
                stages[number] = stage._replace(color_ops=EVERY_OP, alpha_ops=EVERY_OP)
        # A test that passes everything costs a GPU little, unless it holds up the writing of depth.
        alpha_test = self.key.alpha_test or not self.raster.depth_write
        return self.key._replace(stages=tuple(stages), alpha_test=alpha_test), rows

    def release(self) -> None:
        """Its textures have other owners."""
        self.draw_states.clear()
        while self.pooled:
            self.pooled.popitem()[1].release()
