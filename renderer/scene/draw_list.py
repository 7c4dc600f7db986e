"""Many draws, in order."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import checks
from renderer.errors import GxError
from renderer.limits import MAX_BONES
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh

DEFAULT_MATERIAL = Material()


class Draw(NamedTuple):
    """One entry of a DrawList. `draws.add(*draw)` adds it to another."""

    mesh: Mesh
    material: Material
    transform: checks.Matrix
    first: int = 0
    length: int | None = None
    bones: NDArray[np.float32] | None = None


class Part(NamedTuple):
    """A range of a mesh in one pose."""

    mesh: Mesh
    first: int
    length: int | None
    bones: bytes | None  # float32 4x4 matrices; as bytes, so that equal poses are one

    @property
    def pose(self) -> NDArray[np.float32] | None:
        return None if self.bones is None else np.frombuffer(self.bones, np.float32).reshape(-1, 4, 4)

    def positions(self) -> NDArray[np.float32]:
        """Where the vertices that this part uses are, after skinning."""
        vertices, _ = self.mesh.geometry.excerpt(self.first, self.length)
        positions: NDArray[np.float32] = vertices["position"]
        if (pose := self.pose) is None:
            return positions
        weights = vertices["blend_weight"].astype(np.float32)
        total = weights.sum(axis=1, keepdims=True)
        bones = pose[np.where(weights > 0, vertices["blend_indices"], 0), :3]
        blended = np.einsum("vb,vbij->vij", weights / np.maximum(total, 1), bones)
        moved = np.einsum("vij,vj->vi", blended[:, :, :3], positions) + blended[:, :, 3]
        return np.where(total > 0, moved, positions)


class DrawList:
    """Draws that `Device.submit` makes in the order added, in as few GL calls as give the same pixels.

    A list that is kept, and changed only through `transforms`, is planned once.
    """

    def __init__(self, draws: Iterable[Draw] = ()) -> None:
        self.clear()
        if not isinstance(draws, Iterable):
            raise checks.wrong("draws", "a list of Draws", draws)
        for draw in draws:
            if not isinstance(draw, tuple | list):
                raise checks.wrong("each of draws", "a Draw, or a tuple of add's arguments", draw)
            self.add(*draw)

    def __copy__(self) -> "DrawList":
        return DrawList(self)

    def clear(self) -> None:
        # A draw is two numbers, which index the distinct parts and materials.
        self.parts: list[Part] = []
        self.materials: list[Material] = []
        self.part_of: list[int] = []
        self.material_of: list[int] = []
        self._part_numbers: dict[Mesh | Part, int] = {}
        self._material_numbers: dict[Material, int] = {}
        self._transforms = np.empty((8, 4, 4), np.float32)

    def add(
        self,
        mesh: Mesh,
        material: Material = DEFAULT_MATERIAL,
        transform: checks.MatrixLike = None,
        first: int = 0,
        length: int | None = None,
        bones: ArrayLike | None = None,
    ) -> int:
        """Append a draw and return its number.

        `first` and `length` pick a range of the indices, or of the vertices where there are none. `bones` is
        (n, 4, 4) and skins a PBNT2 mesh. The transform and the bones are copied.
        """
        if transform is None:
            transform = checks.IDENTITY
        elif type(transform) is not np.ndarray or transform.shape != (4, 4):
            transform = checks.matrix("transform", transform)
        number = len(self.part_of)
        if number == len(self._transforms):
            self._transforms = np.concatenate([self._transforms, np.empty_like(self._transforms)])
        self._transforms[number] = transform
        key = mesh if not first and length is None and bones is None else _part(mesh, first, length, bones)
        try:
            part, look = self._part_numbers[key], self._material_numbers[material]
        except (KeyError, TypeError):
            part, look = self._intern(key, material)
        self.part_of.append(part)
        self.material_of.append(look)
        return number

    def _intern(self, key: Mesh | Part, material: Material) -> tuple[int, int]:
        part = key if isinstance(key, Part) else Part(checks.instance("mesh", key, Mesh), 0, None, None)
        checks.instance("material", material, Material)
        if key not in self._part_numbers:
            self._part_numbers[key] = len(self.parts)
            self.parts.append(part)
        if material not in self._material_numbers:
            self._material_numbers[material] = len(self.materials)
            self.materials.append(material)
        return self._part_numbers[key], self._material_numbers[material]

    @property
    def transforms(self) -> NDArray[np.float32]:
        """(n, 4, 4), to be edited in place. Ask again after adding draws."""
        return self._transforms[: len(self)]

    @transforms.setter
    def transforms(self, values: ArrayLike) -> None:
        values = checks.array("transforms", values)
        if values.shape != (len(self), 4, 4):
            raise GxError(f"transforms must have shape ({len(self)}, 4, 4), not {values.shape}")
        self._transforms[: len(self)] = values

    def __len__(self) -> int:
        return len(self.part_of)

    def __getitem__(self, number: int) -> Draw:
        number = checks.integer("a draw's number", number)
        part, material = self.parts[self.part_of[number]], self.materials[self.material_of[number]]
        return Draw(part.mesh, material, self.transforms[number], part.first, part.length, part.pose)

    def __iter__(self) -> Iterator[Draw]:
        return map(self.__getitem__, range(len(self)))


def _part(mesh: Mesh, first: int, length: int | None, bones: ArrayLike | None) -> Part:
    geometry = checks.instance("mesh", mesh, Mesh).geometry
    first = checks.integer("first", first, 0)
    length = None if length is None else checks.integer("length", length, 0)
    geometry.span(first, length)
    if bones is None:
        return Part(mesh, first, length, None)
    matrices = checks.array("bones", bones)
    if matrices.shape[1:] != (4, 4) or not 1 <= len(matrices) <= MAX_BONES:
        raise GxError(f"bones must have shape (1 to {MAX_BONES}, 4, 4), not {matrices.shape}")
    geometry.check_bones(len(matrices))
    return Part(mesh, first, length, matrices.astype(np.float32, copy=False).tobytes())
