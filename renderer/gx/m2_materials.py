"""The blend modes and flags of an M2 model's materials and batches."""

from enum import IntFlag
from typing import NamedTuple

from renderer.gx.blend import EGxBlend
from renderer.gx.enums import GxEnum


class M2Blend(GxEnum):
    """A material's blend mode, as the file numbers it."""

    Opaque = 0
    AlphaKey = 1
    Alpha = 2
    NoAlphaAdd = 3
    Add = 4
    Mod = 5
    Mod2x = 6
    BlendAdd = 7

    @property
    def row(self) -> "M2BlendRow":
        """What the mode stands for."""
        return M2_BLENDS[self]

    @property
    def solid(self) -> bool:
        """Whether it is drawn with the opaque draws, ahead of the blended ones."""
        return self in (M2Blend.Opaque, M2Blend.AlphaKey)


class M2BlendRow(NamedTuple):
    """How a batch in one blend mode is drawn."""

    blend: EGxBlend
    fading_blend: EGxBlend  # while the batch's alpha is below 1
    alpha_ref: int | None  # None: the client's alpha key, which the batch's own alpha does not count towards
    grey: float | None = None  # takes the place of the batch's colour and of the light


# fmt: off
M2_BLENDS = {
    M2Blend.Opaque:     M2BlendRow(EGxBlend.Opaque,     EGxBlend.Alpha,      0),
    M2Blend.AlphaKey:   M2BlendRow(EGxBlend.AlphaKey,   EGxBlend.Alpha,      None),
    M2Blend.Alpha:      M2BlendRow(EGxBlend.Alpha,      EGxBlend.Alpha,      1),
    M2Blend.NoAlphaAdd: M2BlendRow(EGxBlend.NoAlphaAdd, EGxBlend.NoAlphaAdd, 1),
    M2Blend.Add:        M2BlendRow(EGxBlend.Add,        EGxBlend.Add,        1),
    M2Blend.Mod:        M2BlendRow(EGxBlend.Mod,        EGxBlend.Mod,        1, grey=1.0),
    M2Blend.Mod2x:      M2BlendRow(EGxBlend.Mod2x,      EGxBlend.Mod2x,      1, grey=0.5),
    M2Blend.BlendAdd:   M2BlendRow(EGxBlend.BlendAdd,   EGxBlend.BlendAdd,   1),
}
# fmt: on


class M2MaterialFlag(IntFlag):
    """The flags of a material that change how it is drawn."""

    Unlit = 0x1
    Unfogged = 0x2
    TwoSided = 0x4
    NoDepthTest = 0x8
    NoDepthWrite = 0x10


class M2BatchFlag(IntFlag):
    """The flags of a batch that change how it is drawn."""

    # From Cataclysm on. The pixel shader gets each texture's weight, and the first does not fade the batch.
    TextureWeights = 0x40
