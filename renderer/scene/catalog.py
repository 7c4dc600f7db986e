"""The distinct mesh ranges and materials of a draw list, so that each of its draws is one number."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.limits import MAX_BONES
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh


class MeshRange(NamedTuple):
    """A range of a mesh in one pose."""

    mesh: Mesh
    first: int
    length: int | None
    bones: bytes | None  # float32 4x4 matrices; as bytes, so that equal poses compare equal

    @classmethod
    def of(cls, mesh: Mesh, first: int, length: int | None, bones: ArrayLike | None) -> "MeshRange":
        geometry = validate.instance("mesh", mesh, Mesh)._geometry
        first = validate.integer("first", first, 0)
        length = None if length is None else validate.integer("length", length, 0)
        geometry.span(first, length)
        if bones is None:
            return cls(mesh, first, length, None)
        matrices = validate.array("bones", bones)
        if matrices.shape[1:] != (4, 4) or not 1 <= len(matrices) <= MAX_BONES:
            raise GxError(f"bones must have shape (1 to {MAX_BONES}, 4, 4), not {matrices.shape}")
        geometry.check_bones(len(matrices))
        return cls(mesh, first, length, matrices.astype(np.float32, copy=False).tobytes())

    @property
    def pose(self) -> NDArray[np.float32] | None:
        return None if self.bones is None else np.frombuffer(self.bones, np.float32).reshape(-1, 4, 4)

    def positions(self) -> NDArray[np.float32]:
        """Where the vertices that this range uses are, after skinning."""
        vertices, _ = self.mesh._geometry.excerpt(self.first, self.length)
        positions: NDArray[np.float32] = vertices["position"]
        if (pose := self.pose) is None:
            return positions
        weights = vertices["blend_weight"].astype(np.float32)
        total = weights.sum(axis=1, keepdims=True)
        bones = pose[np.where(weights > 0, vertices["blend_indices"], 0), :3]
        blended = np.einsum("vb,vbij->vij", weights / np.maximum(total, 1), bones)
        moved = np.einsum("vij,vj->vi", blended[:, :, :3], positions) + blended[:, :, 3]
        return np.where(total > 0, moved, positions)


class Catalog:
    """Gives each mesh range and material a code. Codes never change, so a device can cache by them."""

    SHIFT = 28  # a code is a range's number, shifted by this, plus a material's
    MASK = (1 << SHIFT) - 1

    def __init__(self) -> None:
        self.ranges: list[MeshRange] = []
        self.materials: list[Material] = []
        self.has_fixed_function = False  # whether any material is without a shader
        self._range_codes: dict[Mesh | MeshRange, int] = {}  # a whole mesh is keyed by the Mesh
        # Names are not compared in a Material, but a probe must give each draw its own.
        self._material_codes: dict[tuple[Material, str], int] = {}

    def code(self, part: Mesh | MeshRange, material: Material) -> int:
        try:
            return self._range_codes[part] + self._material_codes[material, material.name]
        except (KeyError, TypeError, AttributeError):
            pass
        ranged = part if isinstance(part, MeshRange) else MeshRange.of(part, 0, None, None)
        validate.instance("material", material, Material)
        range_code = self._range_codes.setdefault(part, len(self.ranges) << self.SHIFT)
        if range_code >> self.SHIFT == len(self.ranges):
            self.ranges.append(ranged)
        material_code = self._material_codes.setdefault((material, material.name), len(self.materials))
        if material_code == len(self.materials):
            self.materials.append(material)
            self.has_fixed_function |= material.shader is None
        return range_code + material_code

    def entry(self, code: int) -> tuple[MeshRange, Material]:
        return self.ranges[code >> self.SHIFT], self.materials[code & self.MASK]

    def with_materials(self, change: Callable[[Material], Material], numbers: Iterable[int]) -> "Catalog":
        """A catalog with the same codes, in which the materials of these numbers are changed."""
        other = Catalog()
        other.ranges, other._range_codes = self.ranges.copy(), self._range_codes.copy()
        other.materials = self.materials.copy()
        for number in numbers:
            changed = validate.instance("a changed material", change(self.materials[number]), Material)
            other.materials[number], other._material_codes[changed, changed.name] = changed, number
        other.has_fixed_function = any(material.shader is None for material in other.materials)
        return other
