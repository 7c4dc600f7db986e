"""EGxTexFormat and EGxTexTarget on the device: uploads, mips and samplers."""

import weakref
from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.context import glenum
from renderer.gl.context.context import Context
from renderer.gl.resources.weak_cache import Releasable
from renderer.gl.state import State
from renderer.gx.enums import GL
from renderer.gx.texture import EGxTexFilter, EGxTexFormat, EGxTexWrapMode
from renderer.scene.texture import COLOR_FORMATS, Region, Texture


class PixelLayout(NamedTuple):
    internal: int
    channels: int = 0  # 0: compressed
    scalar: int = 0


# fmt: off
LAYOUTS = {
    EGxTexFormat.Abgr8888: PixelLayout(glenum.RGBA8, glenum.RGBA, GL.UNSIGNED_BYTE),
    EGxTexFormat.Argb8888: PixelLayout(glenum.RGBA8, glenum.BGRA, GL.UNSIGNED_BYTE),
    EGxTexFormat.Argb4444: PixelLayout(glenum.RGBA8, glenum.BGRA, glenum.UNSIGNED_SHORT_4_4_4_4_REV),
    EGxTexFormat.Argb1555: PixelLayout(glenum.RGBA8, glenum.BGRA, glenum.UNSIGNED_SHORT_1_5_5_5_REV),
    EGxTexFormat.Rgb565:   PixelLayout(glenum.RGBA8, glenum.RGB,  glenum.UNSIGNED_SHORT_5_6_5),
    EGxTexFormat.Dxt1:     PixelLayout(glenum.COMPRESSED_RGBA_S3TC_DXT1_EXT),
    EGxTexFormat.Dxt3:     PixelLayout(glenum.COMPRESSED_RGBA_S3TC_DXT3_EXT),
    EGxTexFormat.Dxt5:     PixelLayout(glenum.COMPRESSED_RGBA_S3TC_DXT5_EXT),
    EGxTexFormat.Uv88:     PixelLayout(glenum.RG8_SNORM, glenum.RG, glenum.BYTE),
    EGxTexFormat.Gr1616F:  PixelLayout(glenum.RG16F, glenum.RG, glenum.HALF_FLOAT),
    EGxTexFormat.R32F:     PixelLayout(glenum.R32F, glenum.RED, GL.FLOAT),
    EGxTexFormat.D24X8:    PixelLayout(
        glenum.DEPTH_COMPONENT32F, glenum.DEPTH_COMPONENT, glenum.UNSIGNED_INT
    ),
}

FILTERS = {  # minifying, magnifying
    EGxTexFilter.Nearest:           (moderngl.NEAREST,                moderngl.NEAREST),
    EGxTexFilter.Linear:            (moderngl.LINEAR,                 moderngl.LINEAR),
    EGxTexFilter.NearestMipNearest: (moderngl.NEAREST_MIPMAP_NEAREST, moderngl.NEAREST),
    EGxTexFilter.LinearMipNearest:  (moderngl.LINEAR_MIPMAP_NEAREST,  moderngl.LINEAR),
    EGxTexFilter.LinearMipLinear:   (moderngl.LINEAR_MIPMAP_LINEAR,   moderngl.LINEAR),
    EGxTexFilter.Anisotropic:       (moderngl.LINEAR_MIPMAP_LINEAR,   moderngl.LINEAR),
}
# fmt: on

SIDE_LIMITS = {
    GL.TEXTURE_2D: "GL_MAX_TEXTURE_SIZE",
    GL.TEXTURE_CUBE_MAP: "GL_MAX_CUBE_MAP_TEXTURE_SIZE",
    GL.TEXTURE_RECTANGLE: "GL_MAX_RECTANGLE_TEXTURE_SIZE",
    GL.TEXTURE_3D: "GL_MAX_3D_TEXTURE_SIZE",
}
_DECODED = PixelLayout(glenum.RGBA8, glenum.RGBA, GL.UNSIGNED_BYTE)


class GpuTexture:
    """A texture on the device. Making one and `request` call no GL."""

    def __init__(self, context: Context, state: State, texture: Texture) -> None:
        self.target, self.size = texture.target.gl, texture.size
        if max(self.size) > (limit := context.limits[SIDE_LIMITS[self.target]]):
            raise GxError(f"{texture!r} is too large for {context.name}, whose limit is {limit} a side")
        self._context, self._gl, self._state = context, context.gl, state
        self.name = 0
        self.compressed: tuple[EGxTexFormat, int] | None = None  # its format and GL's, if it is held so
        self.levels = 1
        self.is_color = texture.format in COLOR_FORMATS
        self.changing = not texture.levels  # whether its pixels have been seen to change
        self.derived: dict[object, Releasable] = {}  # what was made from it, and ends with it
        self._revision: int | None = None
        self._generates = False
        self._requested: tuple[Texture, bool] | None = None
        self._texture = weakref.ref(texture)

    def request(self, texture: Texture, mips: bool) -> None:
        """If the device lacks the texture or its mips, note it as it is now for `upload`."""
        if self._requested:
            self._requested = self._requested[0], self._requested[1] or mips
        elif self._revision is None or (mips and not self._generates and _can_generate(texture)):
            self._requested = texture._snapshot(), mips

    def measure(self) -> None:
        """Make `levels` and `compressed` right. That takes an upload only if GL has to generate the mips."""
        if self._requested and self._revision is None:
            texture, mips = self._requested
            if max(self.size) == 1 or not (_can_generate(texture) and (mips or texture._has_mips)):
                layout, self.levels = self._layout(texture), max(texture.levels, 1)
                self.compressed = None if layout.channels else (texture.format, layout.internal)
                return
        self.upload()

    def upload(self) -> None:
        if requested := self._requested:
            self._requested = None
            self.sync(*requested)

    def sync(self, texture: Texture, mips: bool = False) -> None:
        """Catch up with the texture. Where `mips` are wanted and none are stored, generate them."""
        generates = _can_generate(texture) and (mips or self._generates or texture._has_mips)
        if texture._revision == self._revision and generates == self._generates:
            return
        self.name = self.name or self._gl.integer(self._gl.GenTextures, 1)
        changes = None if self._revision is None else texture._changes_since(self._revision)
        if self._revision is not None and texture.levels:
            self.changing |= texture._revision != self._revision
            self._release_derived()
        if changes is None or (generates != self._generates and texture.format.row.block_side > 1):
            self._generates = generates
            self._allocate(texture)
            changes = [texture._whole(level) for level in range(texture.levels)]
        self._generates = generates
        self._state.edit(self)
        for region in changes:
            self._write(texture, region)
        self.levels = max(self.size).bit_length() if generates else max(texture.levels, 1)
        self._gl.TexParameteri(self.target, glenum.TEXTURE_MAX_LEVEL, self.levels - 1)
        self._generate_mips()
        self._gl.check_memory(repr(texture))
        self._revision = texture._revision
        self._state.counters.uploads += 1

    def copy_framebuffer(self) -> None:
        """Take the pixels of the framebuffer that is bound for reading."""
        self._state.edit(self)
        self._gl.CopyTexSubImage2D(self.target, 0, 0, 0, 0, 0, *self.size)
        self._generate_mips()

    def level(self, level: int) -> NDArray[np.uint8]:
        """A level of a flat colour texture as the device holds it: DXT blocks if compressed, else RGBA."""
        texture = self._texture() if self.name or not self._requested else self._requested[0]
        if texture is not None and self._revision in (None, texture._revision) and level < texture.levels:
            region = texture._whole(level)
            return np.ascontiguousarray((texture._stored if self.compressed else texture._decoded)(region)[0])
        # A generated level is read back, as is one whose texture has since been updated or has died.
        width, height = (max(1, side >> level) for side in self.size)
        pixels = np.empty((max(height, 4) if self.compressed else height, width, 4), np.uint8)
        self._state.edit(self)
        if self.compressed:
            self._gl.GetCompressedTexImage(self.target, level, pixels.ctypes.data)
            return pixels.ravel()[: self.compressed[0].byte_size(width, height)]
        self._gl.GetTexImage(self.target, level, glenum.RGBA, GL.UNSIGNED_BYTE, pixels.ctypes.data)
        return pixels

    def release(self) -> None:
        self._release_derived()
        self._state.delete_texture(self.name)

    def _release_derived(self) -> None:
        while self.derived:
            self.derived.popitem()[1].release()

    def _generate_mips(self) -> None:
        if self._generates:
            self._gl.GenerateMipmap(self.target)

    def _layout(self, texture: Texture) -> PixelLayout:
        layout = LAYOUTS[texture.format]
        if layout.channels:
            return _DECODED if texture.opaque and self.is_color else layout
        # GL has DXT for neither volumes nor rectangles, and drivers differ on generating mips for it.
        flat = self.target in (GL.TEXTURE_2D, GL.TEXTURE_CUBE_MAP)
        if not (self._context.keeps_dxt and flat) or self._generates:
            return _DECODED
        if texture.opaque:
            return (
                PixelLayout(glenum.COMPRESSED_RGB_S3TC_DXT1_EXT)
                if texture.format is EGxTexFormat.Dxt1
                else _DECODED
            )
        return layout

    def _allocate(self, texture: Texture) -> None:
        gl, (internal, channels, scalar) = self._gl, self._layout(texture)
        self.compressed = None if channels else (texture.format, internal)
        self._state.edit(self)
        # GL leaves new memory as it finds it, and nothing is about to be written over a texture to draw into.
        blank = None if texture.levels else bytes(texture.format.byte_size(*self.size))
        for level in range(max(texture.levels, 1)):
            _, _, _, _, width, height, layers = texture._whole(level)
            if self.target is GL.TEXTURE_3D:
                gl.TexImage3D(self.target, level, internal, width, height, layers, 0, channels, scalar, None)
                continue
            for face in map(self._face, range(layers)):
                if channels:
                    gl.TexImage2D(face, level, internal, width, height, 0, channels, scalar, blank)
                else:
                    size = texture.format.byte_size(width, height)
                    gl.CompressedTexImage2D(face, level, internal, width, height, 0, size, None)
        if texture.format is EGxTexFormat.D24X8:  # reads as grey
            for swizzle in (glenum.TEXTURE_SWIZZLE_G, glenum.TEXTURE_SWIZZLE_B):
                gl.TexParameteri(self.target, swizzle, glenum.RED)

    def _write(self, texture: Texture, region: Region) -> None:
        gl, layout = self._gl, self._layout(texture)
        stored: NDArray[Any] = texture._decoded(region) if layout is _DECODED else texture._stored(region)
        pixels = np.ascontiguousarray(stored)
        if self.target is GL.TEXTURE_3D:
            gl.TexSubImage3D(self.target, *region, *layout[1:], pixels.ctypes.data)
            return
        where = region.level, region.x, region.y, region.width, region.height
        for number, layer in enumerate(pixels, region.layer):
            face, address = self._face(number), layer.ctypes.data
            if layout.channels:
                gl.TexSubImage2D(face, *where, *layout[1:], address)
            else:
                gl.CompressedTexSubImage2D(face, *where, layout.internal, layer.nbytes, address)

    def _face(self, layer: int) -> int:
        return (
            glenum.TEXTURE_CUBE_MAP_POSITIVE_X + layer if self.target is GL.TEXTURE_CUBE_MAP else self.target
        )


def _can_generate(texture: Texture) -> bool:
    return texture.levels <= 1 and texture.format is not EGxTexFormat.D24X8


class Samplers:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._samplers: dict[tuple[object, ...], moderngl.Sampler] = {}

    def get(self, filter: EGxTexFilter, wraps: tuple[EGxTexWrapMode, ...]) -> int:
        """The sampler's name in GL."""
        if (filter, wraps) not in self._samplers:
            u, v, w = (mode is EGxTexWrapMode.Wrap for mode in wraps)
            anisotropy = 16.0 if filter is EGxTexFilter.Anisotropic else 1.0  # moderngl caps it at the limit
            self._samplers[filter, wraps] = self._context.mgl.sampler(u, v, w, FILTERS[filter], anisotropy)
        return int(self._samplers[filter, wraps]._glo)  # type: ignore[attr-defined]

    def release(self) -> None:
        while self._samplers:
            self._samplers.popitem()[1].release()
