"""Many textures behind one sampler: each is a layer of an array texture.

A smaller picture fills its layer by repeating where it wraps, and by stretching its last row or column where
it clamps. With sides that are powers of two, that samples exactly like the picture itself, in every mip.
A texture that the driver keeps compressed stays so, among those of its own format and size.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from renderer.gl.context import glenum
from renderer.gl.resources.materials import Sampling
from renderer.gl.resources.store import Resources
from renderer.gl.resources.textures import GpuTexture
from renderer.gx.enums import GL
from renderer.gx.texture import EGxTexFormat, EGxTexWrapMode

LARGEST_SIDE = 1024
ONE_SIZE_BYTES = 16 << 20  # up to here, all of a list's pictures get layers as large as its largest
TOTAL_BYTES = 1 << 30  # past this, a texture gets no layer, and shares a GL draw only with itself


class LayerFormat(NamedTuple):
    width: int
    height: int
    levels: int
    stored_as: EGxTexFormat = EGxTexFormat.Abgr8888
    internal: int = glenum.RGBA8

    @property
    def nbytes(self) -> int:
        return sum(self.stored_as.byte_size(*self.size(level)) for level in range(self.levels))

    def size(self, level: int) -> tuple[int, int]:
        return max(1, self.width >> level), max(1, self.height >> level)


class ArrayLayer:
    def __init__(
        self, array: "TextureArray", number: int, texture: GpuTexture, wraps: tuple[EGxTexWrapMode, ...]
    ) -> None:
        self.array, self.number, self.texture, self.wraps = array, number, texture, wraps
        self.scale = texture.size[0] / array.format.width, texture.size[1] / array.format.height
        self.released = False

    def release(self) -> None:
        self.released = True
        self.array.remove(self)


class TextureArray:
    """An array texture that doubles as it fills, and is freed when it empties."""

    target = GL.TEXTURE_2D_ARRAY

    def __init__(self, resources: Resources, format: LayerFormat) -> None:
        self._gl, self._state, self.format = resources.context.gl, resources.state, format
        self._most = resources.context.limits["GL_MAX_ARRAY_TEXTURE_LAYERS"]
        self._layer_bytes = format.nbytes
        self._compressed = format.internal != glenum.RGBA8
        self.name = self.capacity = 0
        self._layers: dict[int, ArrayLayer] = {}
        self._free: list[int] = []
        self._unwritten: set[ArrayLayer] = set()
        self._allocated = 0

    @property
    def nbytes(self) -> int:
        return self.capacity * self._layer_bytes

    def add(self, sampling: Sampling, spare_bytes: int) -> ArrayLayer | None:
        if not self._free:
            more = min(self.capacity or 1, self._most - self.capacity, spare_bytes // self._layer_bytes)
            if more <= 0:
                return None
            self._free += range(self.capacity, self.capacity + more)[::-1]
            self.capacity += more
        layer = ArrayLayer(self, self._free.pop(), sampling.texture, sampling.wraps)
        self._layers[layer.number] = layer
        self._unwritten.add(layer)
        return layer

    def remove(self, layer: ArrayLayer) -> None:
        del self._layers[layer.number]
        self._unwritten.discard(layer)
        self._free.append(layer.number)
        if not self._layers:
            self._state.delete_texture(self.name)
            self.name = self.capacity = self._allocated = 0
            self._free.clear()

    def write(self) -> None:
        """Bring the GL texture up to date with the layers added."""
        gl, format = self._gl, self.format
        if self._allocated != self.capacity:
            self.name = self.name or gl.integer(gl.GenTextures, 1)
            self._state.edit(self)
            for level in range(format.levels):
                where = self.target, level, format.internal, *format.size(level), self.capacity, 0
                if self._compressed:
                    size = format.stored_as.byte_size(*format.size(level)) * self.capacity
                    gl.CompressedTexImage3D(*where, size, None)
                else:
                    gl.TexImage3D(*where, glenum.RGBA, GL.UNSIGNED_BYTE, None)
            gl.TexParameteri(self.target, glenum.TEXTURE_MAX_LEVEL, format.levels - 1)
            gl.check_memory("merged draws' textures")
            self._allocated, self._unwritten = self.capacity, set(self._layers.values())
        while self._unwritten:
            self._write_layer(self._unwritten.pop())

    def _write_layer(self, layer: ArrayLayer) -> None:
        gl, format = self._gl, self.format
        for level in range(format.levels):
            held, size = layer.texture.level(min(level, layer.texture.levels - 1)), format.size(level)
            self._state.edit(self)
            where = self.target, level, 0, 0, layer.number, *size, 1
            if self._compressed:
                gl.CompressedTexSubImage3D(*where, format.internal, held.nbytes, held.ctypes.data)
                continue
            texels = held.view(np.uint32)[..., 0]
            for axis, side, wrap in zip((1, 0), size, layer.wraps, strict=False):
                texels = texels.take(np.arange(side), axis, mode="wrap" if wrap else "clip")
            gl.TexSubImage3D(*where, glenum.RGBA, GL.UNSIGNED_BYTE, texels.ctypes.data)


class TextureArrays:
    """A device's array textures, one for each layer format. Each ends with its last layer."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._arrays: dict[LayerFormat, TextureArray] = {}
        self._spare_bytes = 0

    def layers(self, samplings: Iterable[Sampling]) -> dict[Sampling, ArrayLayer]:
        """Layers for those that can have one."""
        fitting = [sampling for sampling in dict.fromkeys(samplings) if _fits(sampling.texture)]
        for sampling in fitting:
            sampling.texture.measure()
        sides = [max(sampling.texture.size) for sampling in fitting if _stretches(sampling)]
        largest = max(sides, default=1)
        one_size = len(sides) * largest**2 * 4 <= ONE_SIZE_BYTES
        self._arrays = {format: array for format, array in self._arrays.items() if array.capacity}
        self._spare_bytes = TOTAL_BYTES - sum(array.nbytes for array in self._arrays.values())
        layers = {}
        for sampling in fitting:
            texture, mips = sampling.texture, sampling.filter.uses_mips
            format = LayerFormat(texture.size[0], texture.size[1], texture.levels if mips else 1)
            if texture.compressed:
                format = LayerFormat(*format[:3], *texture.compressed)
            elif _stretches(sampling):
                side = largest
                while not one_size and side // 2 >= max(texture.size) and side > largest // 8:
                    side //= 2
                format = LayerFormat(side, side, side.bit_length() if mips else 1)
            if layer := self._layer(sampling, format):
                layers[sampling] = layer
        for array in self._arrays.values():
            array.write()
        return layers

    def _layer(self, sampling: Sampling, format: LayerFormat) -> ArrayLayer | None:
        key, derived = (format, sampling.wraps), sampling.texture.derived
        known = derived.get(key)
        if isinstance(known, ArrayLayer):
            return known
        array = self._arrays.setdefault(format, TextureArray(self._resources, format))
        before = array.nbytes
        if layer := array.add(sampling, self._spare_bytes):
            derived[key] = layer
            self._resources.state.counters.uploads += not sampling.texture.name
        self._spare_bytes -= array.nbytes - before
        return layer


def _fits(texture: GpuTexture) -> bool:
    plain = texture.target is GL.TEXTURE_2D and texture.is_color
    return plain and not texture.changing and max(texture.size) <= LARGEST_SIDE


def _stretches(sampling: Sampling) -> bool:
    """Whether the picture can fill a layer larger than itself."""
    texture = sampling.texture
    whole_chain = not sampling.filter.uses_mips or texture.levels == max(texture.size).bit_length()
    return whole_chain and not texture.compressed and all(side.bit_count() == 1 for side in texture.size)
