"""Liquid::s_waterDetail."""

from renderer.gx.enums import GxEnum


class WaterDetail(GxEnum):
    OldWater = 0
    ScreenSpaceReflection = 1
    DynamicReflection = 2
