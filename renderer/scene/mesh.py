"""Vertices in one of the client's formats, with optional indices."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.gx.raster import EGxPrim
from renderer.gx.vertex import STAND_INS, EGxVertexAttrib, EGxVertexBufferFormat
from renderer.scene import edits

Indices = NDArray[np.uint16] | NDArray[np.uint32]
# Buildings have up to four coordinate sets. No GxVBF row holds the last two, so they lie beside the vertices.
EXTRA_COORDS = ("tc2", "tc3")


@dataclass(frozen=True, eq=False)
class Geometry:
    """A mesh's contents at one moment. An update makes a new one, so draws already made keep theirs."""

    format: EGxVertexBufferFormat
    primitive: EGxPrim
    vertices: NDArray[np.void]
    indices: Indices | None
    extra_coords: NDArray[np.float32] | None = None  # (vertices, 4): tc2 and tc3

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Those of its vertices, indices and extra coordinates that it has, by the field's name."""
        fields = {name: getattr(self, name) for name in ("vertices", "indices", "extra_coords")}
        return {name: array for name, array in fields.items() if array is not None}

    def span(self, first: int, count: int | None) -> int:
        """How many elements (indices, or vertices where there are none) a draw's range holds."""
        length = len(self.vertices if self.indices is None else self.indices)
        if first + (count or 0) > length:
            kind = "vertices" if self.indices is None else "indices"
            raise GxError(f"the range ends at {first + (count or 0)}, but the mesh has {length} {kind}")
        return length - first if count is None else count

    def excerpt(self, first: int, count: int | None) -> tuple[NDArray[np.void], NDArray[np.intp]]:
        """The vertices that a range uses, and the range as indices into them."""
        count = self.span(first, count)
        if self.indices is None:
            return self.vertices[first : first + count], np.arange(count)
        used, indices = np.unique(self.indices[first : first + count], return_inverse=True)
        return self.vertices.take(used.astype(np.intp)), indices

    @cached_property
    def bones_used(self) -> int:
        weighted = self.vertices["blend_indices"][self.vertices["blend_weight"] > 0]
        return int(weighted.max()) + 1 if weighted.size else 0

    def check_bones(self, count: int) -> None:
        if EGxVertexAttrib.BlendIndices not in self.format.attributes:
            raise GxError(f"{self.format.name} vertices have no bone weights; only PBNT2 can be skinned")
        if self.bones_used > count:
            raise GxError(f"the mesh uses bone {self.bones_used - 1}, but {count} bone matrices were given")


class Mesh(validate.FixedAttributes):
    """Vertices in one of the client's formats, with optional indices.

    `data` is the client's bytes, so a colour in it is B, G, R, A.
    """

    def __init__(
        self,
        format: EGxVertexBufferFormat | int | str,
        data: Any,
        indices: ArrayLike | None = None,
        primitive: EGxPrim | int | str = EGxPrim.Triangles,
        *,
        tc2: ArrayLike | None = None,
        tc3: ArrayLike | None = None,
    ) -> None:
        format, primitive = EGxVertexBufferFormat.of(format), EGxPrim.of(primitive)
        vertices = _vertices(format, data)
        checked = _indices(indices, len(vertices), primitive)
        self._geometry = Geometry(
            format, primitive, vertices, checked, _extra_coords(len(vertices), tc2, tc3)
        )

    @classmethod
    def from_arrays(
        cls,
        position: ArrayLike,
        *,
        indices: ArrayLike | None = None,
        primitive: EGxPrim | int | str = EGxPrim.Triangles,
        **attributes: ArrayLike | None,
    ) -> Self:
        """A mesh in the smallest format that holds the attributes given.

        They are `normal`, `color`, `color1`, `tc` to `tc3`, `blend_weight` and `blend_indices`: a row for
        each vertex, or one row for all. Colours are R, G, B and optionally A, as floats in 0..1 or as bytes.
        """
        extra = {name: attributes.pop(name, None) for name in EXTRA_COORDS}
        columns = _columns({"position": position, **attributes})
        fitting = [f for f in EGxVertexBufferFormat if columns.keys() <= set(f.attributes)]
        if not fitting:
            raise GxError("no vertex format has both bones and colour; use the material's color")
        format = min(fitting, key=lambda f: f.stride)
        count = len(np.atleast_2d(columns[EGxVertexAttrib.Position]))
        return cls(format, pack(format, count, columns), indices, primitive, **extra)

    def update(
        self, data: Any = None, *, indices: ArrayLike | None = None, **attributes: ArrayLike | None
    ) -> None:
        """Replace any of: the vertex bytes, single attributes (named as in `from_arrays`), the indices."""
        old = self._geometry
        tc2, tc3 = (attributes.pop(name, None) for name in EXTRA_COORDS)
        vertices = old.vertices if data is None else _vertices(old.format, data)
        if changed := _columns(attributes):
            if absent := changed.keys() - set(old.format.attributes):
                raise GxError(f"{old.format.name} vertices have no {absent.pop().row.field}")
            kept = {a: vertices[a.row.field] for a in old.format.attributes}
            vertices = _vertices(old.format, pack(old.format, len(vertices), kept | changed))
        if old.extra_coords is not None:
            tc2 = old.extra_coords[:, :2] if tc2 is None else tc2
            tc3 = old.extra_coords[:, 2:] if tc3 is None else tc3
        checked = old.indices
        if indices is not None or len(vertices) != len(old.vertices):
            checked = _indices(old.indices if indices is None else indices, len(vertices), old.primitive)
        extra = _extra_coords(len(vertices), tc2, tc3)
        self._geometry = Geometry(old.format, old.primitive, vertices, checked, extra)
        edits.note(self)

    @property
    def format(self) -> EGxVertexBufferFormat:
        return self._geometry.format

    @property
    def primitive(self) -> EGxPrim:
        return self._geometry.primitive

    @property
    def vertices(self) -> NDArray[np.void]:
        """A read-only array of `format.dtype`."""
        return _read_only(self._geometry.vertices)

    @property
    def indices(self) -> Indices | None:
        return None if self._geometry.indices is None else _read_only(self._geometry.indices)

    def __repr__(self) -> str:
        return f"<Mesh {self.format.name}, {len(self.vertices)} vertices, {self.primitive.name}>"


def pack(
    format: EGxVertexBufferFormat, count: int, columns: Mapping[EGxVertexAttrib, NDArray[Any]]
) -> NDArray[np.void]:
    """Vertices of `format` from attributes in their stored form, with stand-ins for the rest."""
    vertices = np.zeros(count, format.dtype)
    for attribute in format.attributes:
        column = columns.get(attribute, STAND_INS.get(attribute, 0))
        if isinstance(column, EGxVertexAttrib):
            column = vertices[column.row.field]
        elif isinstance(column, np.ndarray) and column.ndim == 2 and len(column) != count:
            raise GxError(f"{attribute.row.field} has {len(column)} rows, but there are {count} vertices")
        vertices[attribute.row.field] = column
    return vertices


def _columns(given: Mapping[str, ArrayLike | None]) -> dict[EGxVertexAttrib, NDArray[Any]]:
    known = {attribute.row.field: attribute for attribute in EGxVertexAttrib}
    if unknown := given.keys() - known.keys():
        raise GxError(f"{unknown.pop()!r} is no vertex attribute; choose from {', '.join(known)}")
    if "position" in given:
        validate.array("position", given["position"])
    return {known[name]: _column(known[name], v) for name, v in given.items() if v is not None}


def _column(attribute: EGxVertexAttrib, given: ArrayLike) -> NDArray[Any]:
    row = attribute.row
    values = validate.array(row.field, given)
    if not values.size:
        values = values.reshape(0, row.components)
    widths = (3, 4) if row.bgra else (row.components,)
    if values.ndim not in (1, 2) or values.shape[-1] not in widths:
        raise GxError(f"{row.field} must have shape (vertices, {row.components}), not {values.shape}")
    if row.normalized:
        values = validate.unit_bytes(row.field, values)
    elif row.scalar == "u1" and not np.isin(values, np.arange(256)).all():
        raise GxError(f"{row.field} must be whole numbers from 0 to 255")
    if row.bgra:
        alpha = values[..., 3:] if values.shape[-1] == 4 else np.full_like(values[..., :1], 255)
        values = np.concatenate([values[..., 2::-1], alpha], axis=-1)
    return values


def _extra_coords(count: int, tc2: ArrayLike | None, tc3: ArrayLike | None) -> NDArray[np.float32] | None:
    if tc2 is None and tc3 is None:
        return None
    if tc2 is None:
        raise GxError("tc3 is the fourth coordinate set; give tc2 as well")
    coords = np.empty((count, 2, 2), np.float32)
    for place, (name, given) in enumerate(zip(EXTRA_COORDS, (tc2, tc2 if tc3 is None else tc3), strict=True)):
        values = validate.array(name, given)
        if values.shape not in ((2,), (count, 2)):
            raise GxError(f"{name} must have shape ({count}, 2), not {values.shape}")
        coords[:, place] = values
    return coords.reshape(count, 4)


def _vertices(format: EGxVertexBufferFormat, data: Any) -> NDArray[np.void]:
    stored = validate.raw_bytes("vertex data", data)
    whole, over = divmod(len(stored), format.stride)
    if over:
        raise GxError(
            f"{format.name} vertices are {format.stride} bytes each; "
            f"{len(stored)} bytes is {whole} vertices and {over} bytes over"
        )
    return np.frombuffer(stored, format.dtype)


def _indices(given: ArrayLike | None, vertex_count: int, primitive: EGxPrim) -> Indices | None:
    if given is None:
        return None
    values = validate.array("indices", given).ravel()
    if values.size:
        if values.dtype.kind == "f":
            raise GxError("indices must be whole numbers, not floats")
        for index in (values.min(), values.max()):
            if not 0 <= index < vertex_count:
                raise GxError(f"index {index} is outside the mesh, which has {vertex_count} vertices")
    if primitive.row.as_list is primitive and len(values) % primitive.row.corners:
        raise GxError(f"{primitive.name} take {primitive.row.corners} indices each; {len(values)} were given")
    if values.dtype == np.uint32 or vertex_count > 2**16:
        return values.astype(np.uint32)
    return values.astype(np.uint16)


def _read_only(values: NDArray[Any]) -> NDArray[Any]:
    view = values.view()
    view.flags.writeable = False
    return view
