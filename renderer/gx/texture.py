"""EGxTexFormat and EGxTexTarget, and the filters and wrap modes that go with them."""

from typing import NamedTuple

from renderer.errors import GxError
from renderer.gx.enums import GL, GxEnum


class EGxTexFormat(GxEnum):
    """Little-endian packed words with Direct3D's names: `Argb8888` is the bytes B, G, R, A."""

    Unknown = 0
    Abgr8888 = 1
    Argb8888 = 2
    Argb4444 = 3
    Argb1555 = 4
    Rgb565 = 5
    Dxt1 = 6
    Dxt3 = 7
    Dxt5 = 8
    Uv88 = 9
    Gr1616F = 10
    R32F = 11
    D24X8 = 12

    @classmethod
    def prefix(cls) -> str:
        return "GxTex_"

    @property
    def row(self) -> "TexFormatRow":
        return TEX_FORMATS[self]

    def byte_size(self, width: int, height: int) -> int:
        """The bytes of one picture of this size."""
        if self is EGxTexFormat.Unknown:
            raise GxError("GxTex_Unknown has no pixel layout; name the format that the bytes are in")
        side = self.row.block_side
        return -(-width // side) * -(-height // side) * self.row.block_bytes


class TexFormatRow(NamedTuple):
    oldest_known_support: str | None
    block_side: int
    block_bytes: int


TEX_FORMATS = {
    EGxTexFormat.Unknown: TexFormatRow("0.5.3.3368", 1, 0),
    EGxTexFormat.Abgr8888: TexFormatRow(None, 1, 4),
    EGxTexFormat.Argb8888: TexFormatRow("0.5.3.3368", 1, 4),
    EGxTexFormat.Argb4444: TexFormatRow("0.5.3.3368", 1, 2),
    EGxTexFormat.Argb1555: TexFormatRow("0.5.3.3368", 1, 2),
    EGxTexFormat.Rgb565: TexFormatRow("0.5.3.3368", 1, 2),
    EGxTexFormat.Dxt1: TexFormatRow("0.5.3.3368", 4, 8),
    EGxTexFormat.Dxt3: TexFormatRow("0.5.3.3368", 4, 16),
    EGxTexFormat.Dxt5: TexFormatRow("0.5.3.3368", 4, 16),
    EGxTexFormat.Uv88: TexFormatRow(None, 1, 2),
    EGxTexFormat.Gr1616F: TexFormatRow(None, 1, 4),
    EGxTexFormat.R32F: TexFormatRow(None, 1, 4),
    EGxTexFormat.D24X8: TexFormatRow(None, 1, 4),
}


class EGxTexTarget(GxEnum):
    """A texture's shape. `gl` is its OpenGL target."""

    Tex2d = 0  # GxTex_2d: a Python name cannot start with a digit
    CubeMap = 1
    Rectangle = 2
    NonPow2 = 3
    Volume = 4
    Internal = 5

    @classmethod
    def prefix(cls) -> str:
        return "GxTex_"

    @property
    def client_name(self) -> str:
        return self.prefix() + self.name.removeprefix("Tex")

    @property
    def gl(self) -> GL:
        return TEX_TARGETS[self]


TEX_TARGETS = {
    EGxTexTarget.Tex2d: GL.TEXTURE_2D,
    EGxTexTarget.CubeMap: GL.TEXTURE_CUBE_MAP,
    EGxTexTarget.Rectangle: GL.TEXTURE_RECTANGLE,
    EGxTexTarget.NonPow2: GL.TEXTURE_2D,
    EGxTexTarget.Volume: GL.TEXTURE_3D,
    EGxTexTarget.Internal: GL.ZERO,
}


class EGxTexFilter(GxEnum):
    """How a texture is filtered, and whether through its mips."""

    Nearest = 0
    Linear = 1
    NearestMipNearest = 2
    LinearMipNearest = 3
    LinearMipLinear = 4
    Anisotropic = 5

    @classmethod
    def prefix(cls) -> str:
        return "GxTex_"

    @property
    def uses_mips(self) -> bool:
        return self >= EGxTexFilter.NearestMipNearest


class EGxTexWrapMode(GxEnum):
    """What lies beyond a texture's edge."""

    Clamp = 0
    Wrap = 1

    @classmethod
    def prefix(cls) -> str:
        return "GxTex_"
