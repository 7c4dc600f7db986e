"""ViewSettings::s_fogInfo, and the colour that each blend mode fades to."""

from renderer.gx.blend import EGxBlend
from renderer.gx.enums import GxEnum


class FogSlot(GxEnum):
    """Which of the four fogs holds, by where the camera is."""

    Exterior = 0
    Interior = 1
    ExteriorUnderwater = 2
    InteriorUnderwater = 3


# The grey that leaves the framebuffer as it is, so that a distant glow or shadow fades away. The other
# modes cover what is behind them, and take the fog's own colour.
NEUTRAL_FOG = {
    EGxBlend.Add: 0x00,
    EGxBlend.Mod: 0xFF,
    EGxBlend.Mod2x: 0x80,
    EGxBlend.ModAdd: 0x00,
    EGxBlend.InvSrcAlphaAdd: 0x00,
    EGxBlend.NoAlphaAdd: 0x00,
    EGxBlend.Screen: 0x00,
    EGxBlend.BlendAdd: 0x00,
}
