"""Primitives, culling and depth functions."""

from typing import NamedTuple

from renderer.gx.enums import GL, GxEnum


class EGxPrim(GxEnum):
    """What a mesh's vertices make."""

    Points = 0
    Lines = 1
    LineStrip = 2
    Triangles = 3
    TriangleStrip = 4
    TriangleFan = 5

    @property
    def row(self) -> "PrimRow":
        return PRIMS[self]


class PrimRow(NamedTuple):
    gl_mode: int
    corners: int
    as_list: EGxPrim  # the same shapes, each with its own indices


PRIMS = {
    EGxPrim.Points: PrimRow(0, 1, EGxPrim.Points),
    EGxPrim.Lines: PrimRow(1, 2, EGxPrim.Lines),
    EGxPrim.LineStrip: PrimRow(3, 2, EGxPrim.Lines),
    EGxPrim.Triangles: PrimRow(4, 3, EGxPrim.Triangles),
    EGxPrim.TriangleStrip: PrimRow(5, 3, EGxPrim.Triangles),
    EGxPrim.TriangleFan: PrimRow(6, 3, EGxPrim.Triangles),
}


class EGxCull(GxEnum):
    """Which winding is the front. Backs are dropped."""

    Off = 0
    CounterClockwise = 1
    Clockwise = 2


FRONT_FACES = {EGxCull.Off: None, EGxCull.CounterClockwise: GL.CCW, EGxCull.Clockwise: GL.CW}


class EGxDepthFunc(GxEnum):
    """How a fragment's depth must compare with the stored one."""

    LessEqual = 0
    Equal = 1
    GreaterEqual = 2
    Less = 3


DEPTH_FUNCS = {
    EGxDepthFunc.LessEqual: GL.LEQUAL,
    EGxDepthFunc.Equal: GL.EQUAL,
    EGxDepthFunc.GreaterEqual: GL.GEQUAL,
    EGxDepthFunc.Less: GL.LESS,
}
