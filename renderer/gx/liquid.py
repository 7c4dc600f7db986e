"""Liquid::s_waterDetail."""

from renderer.gx.enums import GxEnum


class WaterDetail(GxEnum):
    """How water is drawn: with no reflection, or with one of two kinds."""

    OldWater = 0
    ScreenSpaceReflection = 1
    DynamicReflection = 2
