"""Many textures behind one sampler: each is a layer, or page, of an array texture.

A smaller picture fills its page by repeating where it wraps, and by stretching its last row or column where
it clamps. With sides that are powers of two, that samples exactly like the picture itself, in every mip.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from renderer.gl.context import raw
from renderer.gl.resources.store import Resources, Sampling
from renderer.gl.resources.textures import GpuTexture
from renderer.gx.enums import GL
from renderer.gx.texture import EGxTexWrapMode

LARGEST_PAGE = 512
ONE_SIZE_BYTES = 64 << 20  # up to here, all of a list's pictures get pages as large as its largest
TOTAL_BYTES = 256 << 20  # past this, a texture gets no page and its draws merge only with their like


class LayerSize(NamedTuple):
    width: int
    height: int
    levels: int

    @property
    def nbytes(self) -> int:
        return sum(4 * width * height for width, height in map(self.size, range(self.levels)))

    def size(self, level: int) -> tuple[int, int]:
        return max(1, self.width >> level), max(1, self.height >> level)


class ArrayLayer:
    def __init__(
        self, book: "TextureArray", layer: int, texture: GpuTexture, wraps: tuple[EGxTexWrapMode, ...]
    ) -> None:
        self.book, self.layer, self.texture, self.wraps = book, layer, texture, wraps
        self.scale = texture.size[0] / book.shape.width, texture.size[1] / book.shape.height
        self.released = False

    def release(self) -> None:
        self.released = True
        self.book.remove(self)


class TextureArray:
    """An array texture that doubles as it fills, and is freed when it empties."""

    target = GL.TEXTURE_2D_ARRAY

    def __init__(self, resources: Resources, shape: LayerSize) -> None:
        self._gl, self._state, self.shape = resources.context.gl, resources.state, shape
        self._most = resources.context.limits["GL_MAX_ARRAY_TEXTURE_LAYERS"]
        self._page_bytes = shape.nbytes
        self.name = self.capacity = 0
        self._pages: dict[int, ArrayLayer] = {}
        self._free: list[int] = []
        self._unwritten: set[ArrayLayer] = set()
        self._allocated = 0

    @property
    def nbytes(self) -> int:
        return self.capacity * self._page_bytes

    def add(self, sampling: Sampling, spare_bytes: int) -> ArrayLayer | None:
        if not self._free:
            more = min(self.capacity or 1, self._most - self.capacity, spare_bytes // self._page_bytes)
            if more <= 0:
                return None
            self._free += range(self.capacity, self.capacity + more)[::-1]
            self.capacity += more
        page = ArrayLayer(self, self._free.pop(), sampling.texture, sampling.wraps)
        self._pages[page.layer] = page
        self._unwritten.add(page)
        return page

    def remove(self, page: ArrayLayer) -> None:
        del self._pages[page.layer]
        self._unwritten.discard(page)
        self._free.append(page.layer)
        if not self._pages:
            self._state.delete_texture(self.name)
            self.name = self.capacity = self._allocated = 0
            self._free.clear()

    def write(self) -> None:
        """Bring the GL texture up to date with the pages added."""
        gl = self._gl
        if self._allocated != self.capacity:
            self.name = self.name or gl.integer(gl.GenTextures, 1)
            self._state.edit(self)
            for level in range(self.shape.levels):
                size = *self.shape.size(level), self.capacity
                gl.TexImage3D(self.target, level, raw.RGBA8, *size, 0, raw.RGBA, GL.UNSIGNED_BYTE, None)
            gl.TexParameteri(self.target, raw.TEXTURE_MAX_LEVEL, self.shape.levels - 1)
            gl.check_memory("merged draws' textures")
            self._allocated, self._unwritten = self.capacity, set(self._pages.values())
        while self._unwritten:
            self._write_page(self._unwritten.pop())

    def _write_page(self, page: ArrayLayer) -> None:
        for level in range(self.shape.levels):
            # Read back, so that the page has the driver's own DXT decoding and generated mips.
            texels = page.texture.read(min(level, page.texture.levels - 1)).view(np.uint32)[..., 0]
            size = self.shape.size(level)
            for axis, side, wrap in zip((1, 0), size, page.wraps, strict=False):
                texels = texels.take(np.arange(side), axis, mode="wrap" if wrap else "clip")
            self._state.edit(self)
            where = level, 0, 0, page.layer, *size, 1
            self._gl.TexSubImage3D(self.target, *where, raw.RGBA, GL.UNSIGNED_BYTE, texels.ctypes.data)


class TextureArrays:
    """A device's books, one for each shape."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._books: dict[LayerSize, TextureArray] = {}
        self._spare_bytes = 0

    def pages(self, samplings: Iterable[Sampling]) -> dict[Sampling, ArrayLayer]:
        """Pages for those that can have one."""
        fitting = [sampling for sampling in dict.fromkeys(samplings) if _fits(sampling.texture)]
        largest = max((max(s.texture.size) for s in fitting if _stretches(s)), default=1)
        one_size = len(fitting) * largest**2 * 4 <= ONE_SIZE_BYTES
        self._books = {shape: book for shape, book in self._books.items() if book.capacity}
        self._spare_bytes = TOTAL_BYTES - sum(book.nbytes for book in self._books.values())
        pages = {}
        for sampling in fitting:
            texture = sampling.texture
            shape = LayerSize(texture.size[0], texture.size[1], texture.levels if sampling.mips else 1)
            if _stretches(sampling):
                side = largest
                while not one_size and side // 4 >= max(texture.size):
                    side //= 4
                shape = LayerSize(side, side, side.bit_length() if sampling.mips else 1)
            if page := self._page(sampling, shape):
                pages[sampling] = page
        for book in self._books.values():
            book.write()
        return pages

    def _page(self, sampling: Sampling, shape: LayerSize) -> ArrayLayer | None:
        key, derived = (shape, sampling.wraps), sampling.texture.derived
        known = derived.get(key)
        if isinstance(known, ArrayLayer):
            return known
        book = self._books.setdefault(shape, TextureArray(self._resources, shape))
        before = book.nbytes
        if page := book.add(sampling, self._spare_bytes):
            derived[key] = page
        self._spare_bytes -= book.nbytes - before
        return page

    def release(self) -> None:
        """A book ends with its last page, and a page with its texture."""


def _fits(texture: GpuTexture) -> bool:
    plain = texture.target is GL.TEXTURE_2D and texture.is_color
    return plain and not texture.changing and max(texture.size) <= LARGEST_PAGE


def _stretches(sampling: Sampling) -> bool:
    """Whether the picture can fill a page larger than itself."""
    size = sampling.texture.size
    whole_chain = not sampling.mips or sampling.texture.levels == max(size).bit_length()
    return whole_chain and all(side.bit_count() == 1 for side in size)
