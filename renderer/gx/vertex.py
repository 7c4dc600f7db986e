"""EGxVertexBufferFormat and EGxVertexAttrib: the vertex-format registry."""

from functools import cache
from typing import NamedTuple

import numpy as np

from renderer.gx.enums import GxEnum


class EGxVertexBufferFormat(GxEnum):
    """The vertex formats, each named after its attributes."""

    P = 0
    PN = 1
    PNC = 2
    PNT = 3
    PNCT = 4
    PNT2 = 5
    PNCT2 = 6
    PC = 7
    PCT = 8
    PCT2 = 9
    PT = 10
    PT2 = 11
    PBNT2 = 12
    PNC2T2 = 13

    @classmethod
    def prefix(cls) -> str:
        return "GxVBF_"

    @property
    def attributes(self) -> "tuple[EGxVertexAttrib, ...]":
        return VERTEX_FORMATS[self]

    @property
    def dtype(self) -> np.dtype[np.void]:
        """One vertex, as the client lays it out: the attributes in order, with no padding."""
        return _packed(self.attributes)

    @property
    def stride(self) -> int:
        return self.dtype.itemsize

    @property
    def offsets(self) -> "dict[EGxVertexAttrib, int]":
        fields = self.dtype.fields
        assert fields is not None
        return {attribute: fields[attribute.row.field][1] for attribute in self.attributes}


class EGxVertexAttrib(GxEnum):
    """One attribute of a vertex."""

    Position = 0
    BlendWeight = 1
    BlendIndices = 2
    Normal = 3
    Color0 = 4
    Color1 = 5
    TexCoord0 = 6
    TexCoord1 = 7

    @classmethod
    def prefix(cls) -> str:
        return "GxVA_"

    @property
    def row(self) -> "AttribRow":
        return VERTEX_ATTRIBS[self]

    @property
    def size(self) -> int:
        return _packed((self,)).itemsize


class AttribRow(NamedTuple):
    field: str  # its name in the dtype and in `Mesh.from_arrays`; in GLSL it has `a_` in front
    scalar: str
    components: int
    normalized: bool = False
    bgra: bool = False


_A, _F = EGxVertexAttrib, EGxVertexBufferFormat

# fmt: off
VERTEX_FORMATS = {
    _F.P:      (_A.Position,),
    _F.PN:     (_A.Position, _A.Normal),
    _F.PNC:    (_A.Position, _A.Normal, _A.Color0),
    _F.PNT:    (_A.Position, _A.Normal, _A.TexCoord0),
    _F.PNCT:   (_A.Position, _A.Normal, _A.Color0, _A.TexCoord0),
    _F.PNT2:   (_A.Position, _A.Normal, _A.TexCoord0, _A.TexCoord1),
    _F.PNCT2:  (_A.Position, _A.Normal, _A.Color0, _A.TexCoord0, _A.TexCoord1),
    _F.PC:     (_A.Position, _A.Color0),
    _F.PCT:    (_A.Position, _A.Color0, _A.TexCoord0),
    _F.PCT2:   (_A.Position, _A.Color0, _A.TexCoord0, _A.TexCoord1),
    _F.PT:     (_A.Position, _A.TexCoord0),
    _F.PT2:    (_A.Position, _A.TexCoord0, _A.TexCoord1),
    _F.PBNT2:  (_A.Position, _A.BlendWeight, _A.BlendIndices, _A.Normal, _A.TexCoord0, _A.TexCoord1),
    _F.PNC2T2: (_A.Position, _A.Normal, _A.Color0, _A.Color1, _A.TexCoord0, _A.TexCoord1),
}

VERTEX_ATTRIBS = {
    _A.Position:     AttribRow("position",      "<f4", 3),
    _A.BlendWeight:  AttribRow("blend_weight",  "u1",  4, normalized=True),
    _A.BlendIndices: AttribRow("blend_indices", "u1",  4),
    _A.Normal:       AttribRow("normal",        "<f4", 3),
    _A.Color0:       AttribRow("color",         "u1",  4, normalized=True, bgra=True),
    _A.Color1:       AttribRow("color1",        "u1",  4, normalized=True, bgra=True),
    _A.TexCoord0:    AttribRow("tc",            "<f4", 2),
    _A.TexCoord1:    AttribRow("tc1",           "<f4", 2),
}
# fmt: on

# What stands in for an attribute that a format lacks: another attribute, or a value as it would be stored.
STAND_INS: dict[EGxVertexAttrib, EGxVertexAttrib | tuple[int, ...]] = {
    _A.Normal: (0, 0, 1),
    _A.Color0: (255, 255, 255, 255),
    _A.Color1: (0, 0, 0, 0),
    _A.TexCoord0: (0, 0),
    _A.TexCoord1: _A.TexCoord0,
}


@cache
def _packed(attributes: tuple[EGxVertexAttrib, ...]) -> np.dtype[np.void]:
    return np.dtype([(a.row.field, a.row.scalar, (a.row.components,)) for a in attributes])
