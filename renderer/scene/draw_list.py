"""Many draws, in order."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.scene.catalog import Catalog, MeshRange
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh

DEFAULT_MATERIAL = Material()
Floats = NDArray[np.float32]
_SPARE_MATERIALS = 32


class Draw(NamedTuple):
    """One entry of a DrawList. `draws.add(*draw)` adds it to another."""

    mesh: Mesh
    material: Material
    transform: validate.Matrix
    first: int = 0
    length: int | None = None
    bones: Floats | None = None
    data: Floats | None = None


class _Frozen:
    """A cache key for a frozen list's arrays. A device keeps its copies for as long as this lives."""


class DrawList:
    """Draws that `Device.submit` makes in the order added, in as few GL calls as give the same pixels.

    A device prepares each distinct mesh range and material once for a list and all that `take` makes of it.
    `frozen` is true once `freeze` has been called.
    """

    __slots__ = ("__weakref__", "_catalog", "_codes", "_data", "_origin", "_transforms", "frozen")

    def __init__(self, draws: Iterable[Draw | tuple[Any, ...]] = ()) -> None:
        self.clear()
        if not isinstance(draws, Iterable):
            raise validate.wrong("draws", "a list of Draws", draws)
        for draw in draws:
            if not isinstance(draw, tuple | list):
                raise validate.wrong("each of draws", "a Draw, or a tuple of add's arguments", draw)
            self.add(*draw)

    @classmethod
    def joined(cls, lists: Iterable[DrawList]) -> DrawList:
        """A new list with the draws of each of these in turn."""
        whole, lists = cls(), [validate.instance("each list", each, DrawList) for each in lists]
        whole._transforms = np.concatenate([whole.transforms, *(each.transforms for each in lists)])
        rows = max((each.data.shape[1] for each in lists), default=0)
        whole._data = np.zeros((len(whole._transforms), rows, 4), np.float32)
        for each in lists:
            whole._data[len(whole) : len(whole) + len(each), : each.data.shape[1]] = each.data
            whole._codes += each._codes_in(whole._catalog)
        return whole

    def __copy__(self) -> DrawList:
        return self.take(np.arange(len(self)))

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        """A pickled list is not frozen, and its arrays have no spare capacity."""
        arrays = {"_codes": self._codes, "_transforms": self.transforms.copy(), "_data": self.data.copy()}
        return None, {"_catalog": self._catalog, "frozen": False, "_origin": None, **arrays}

    def clear(self) -> None:
        """Remove every draw."""
        self._catalog = Catalog()
        self.frozen = False
        self._origin: _Frozen | None = None  # of the frozen list whose transforms it has
        self._codes = array("q")
        self._transforms: Floats = np.empty((8, 4, 4), np.float32)
        self._data: Floats = np.empty((8, 0, 4), np.float32)

    def add(
        self,
        mesh: Mesh,
        material: Material = DEFAULT_MATERIAL,
        transform: validate.MatrixLike = None,
        first: int = 0,
        length: int | None = None,
        bones: ArrayLike | None = None,
        data: ArrayLike | None = None,
    ) -> int:
        """Append a draw and return its number.

        `first` and `length` pick a range of the indices, or of the vertices where there are none. `bones` is
        (n, 4, 4) and skins a PBNT2 mesh. `data` is (k, 4), for the material's shader. All arrays are copied.
        """
        if self.frozen:
            raise GxError("a frozen list takes no more draws; add them to a copy of it")
        if transform is None:
            transform = validate.IDENTITY
        elif type(transform) is not np.ndarray or transform.shape != (4, 4):
            transform = validate.matrix("transform", transform)
        whole = not first and length is None and bones is None
        code = self._catalog.code(mesh if whole else MeshRange.of(mesh, first, length, bones), material)
        number = len(self._codes)
        if number == len(self._transforms):
            self._transforms, self._data = _doubled(self._transforms), _doubled(self._data)
            self._origin = None
        self._transforms[number] = transform
        if data is not None:
            rows = _shaped("data", data, None, 4)
            if (more := len(rows) - self._data.shape[1]) > 0:
                self._data = np.pad(self._data, ((0, 0), (0, more), (0, 0)))
            self._data[number, : len(rows)] = rows
        self._codes.append(code)
        return number

    def take(
        self, numbers: ArrayLike, transforms: ArrayLike | None = None, data: ArrayLike | None = None
    ) -> DrawList:
        """A new list of the draws with these numbers, which may repeat, and which a device has prepared.

        `transforms` and `data` take the place of the draws' own. Arrays of float32 are not copied.
        """
        picks = validate.array("numbers", numbers)
        try:
            picks = picks.astype(np.intp, casting="same_kind" if picks.size else "unsafe", copy=False).ravel()
            codes = np.frombuffer(self._codes, np.int64)[picks]
        except (IndexError, TypeError):
            raise validate.wrong("numbers", f"whole numbers below {len(self)}", numbers) from None
        if transforms is None:
            transforms = self.transforms.take(picks, axis=0)
        if data is None:
            data = self.data.take(picks, axis=0)
        matrices = _shaped("transforms", transforms, len(picks), 4, 4)
        return self._with_same_catalog(array("q", codes.tobytes()), matrices, data, origin=None)

    def with_data(self, data: ArrayLike) -> DrawList:
        """A new list of the same draws with other data. It shares its transforms with this one."""
        return self._with_same_catalog(self._codes[:], self.transforms, data, self._origin)

    def freeze(self) -> None:
        """Make the transforms and the data read-only, so that a device keeps its copy of them."""
        self._transforms, self._data = self.transforms.copy(), self.data.copy()
        self._transforms.flags.writeable = self._data.flags.writeable = False
        self.frozen, self._origin = True, _Frozen()

    def with_materials(self, change: Callable[[Material], Material]) -> DrawList:
        """A new list in which each material is what `change` makes of it."""
        changed = self.__copy__()
        changed._catalog = self._catalog.with_materials(change, np.unique(self._material_numbers).tolist())
        return changed

    def set_material(self, number: int, material: Material) -> None:
        """Give one draw another material."""
        part, _ = self._catalog.entry(self._codes[validate.integer("a draw's number", number)])
        # A catalog only grows, so a new material each frame would keep all the old ones alive.
        if len(self._catalog.materials) > 2 * len(self) + _SPARE_MATERIALS:
            catalog = Catalog()
            self._codes, self._catalog = self._codes_in(catalog), catalog
        self._codes[number] = self._catalog.code(part, material)

    def numbers_where(self, test: Callable[[Material], object]) -> NDArray[np.intp]:
        """The numbers of the draws whose material passes the test, which is asked once for each."""
        used, of_draw = np.unique(self._material_numbers, return_inverse=True)
        passes = np.array([bool(test(self._catalog.materials[number])) for number in used.tolist()], bool)
        return np.flatnonzero(passes[of_draw])

    def numbers_of(self, mesh: Mesh, element: int = 0) -> NDArray[np.intp]:
        """The numbers of the draws of this mesh that start at or cover that place among its indices."""
        holding = [
            number
            for number, (own, first, length, _) in enumerate(self._catalog.ranges)
            if own is mesh and first <= element and (length is None or element < first + max(length, 1))
        ]
        return np.flatnonzero(np.isin(self._range_numbers, holding)) if holding else np.empty(0, np.intp)

    @property
    def meshes(self) -> list[Mesh]:
        """The distinct meshes of the draws."""
        used = np.unique(self._range_numbers).tolist()
        return list(dict.fromkeys(self._catalog.ranges[number].mesh for number in used))

    @property
    def materials(self) -> list[Material]:
        """The distinct materials of the draws."""
        used = np.unique(self._material_numbers).tolist()
        return list(dict.fromkeys(self._catalog.materials[number] for number in used))

    @property
    def transforms(self) -> Floats:
        """(n, 4, 4), to be edited in place. Ask again after adding draws."""
        return self._transforms[: len(self._codes)]

    @transforms.setter
    def transforms(self, values: ArrayLike) -> None:
        if self._origin:
            raise GxError("a frozen list's transforms cannot change; change those of a copy of it")
        self.transforms[...] = _shaped("transforms", values, len(self), 4, 4)

    @property
    def data(self) -> Floats:
        """(n, k, 4), to be edited in place like `transforms`. A draw that was given fewer rows has zeros."""
        return self._data[: len(self._codes)]

    @property
    def _code_array(self) -> NDArray[np.int64]:
        """For each draw, the catalog's code for its mesh range and material."""
        return np.array(self._codes, np.int64)

    @property
    def _range_numbers(self) -> NDArray[np.int64]:
        return self._code_array >> Catalog.SHIFT

    @property
    def _material_numbers(self) -> NDArray[np.int64]:
        return self._code_array & Catalog.MASK

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, number: int) -> Draw:
        number = validate.integer("a draw's number", number)
        part, material = self._catalog.entry(self._codes[number])
        data = self.data[number] if self._data.shape[1] else None
        return Draw(part.mesh, material, self.transforms[number], part.first, part.length, part.pose, data)

    def __iter__(self) -> Iterator[Draw]:
        return map(self.__getitem__, range(len(self)))

    def _with_same_catalog(
        self, codes: array[int], transforms: Floats, data: ArrayLike, origin: _Frozen | None
    ) -> DrawList:
        other = DrawList.__new__(DrawList)
        other._catalog, other._codes, other._transforms = self._catalog, codes, transforms
        other._data = _shaped("data", data, len(codes), None, 4)
        other.frozen, other._origin = False, origin
        return other

    def _codes_in(self, catalog: Catalog) -> array[int]:
        """The draws' codes in another catalog, which gains the entries that it lacks."""
        used, of_draw = np.unique(self._code_array, return_inverse=True)
        codes = [catalog.code(*self._catalog.entry(code)) for code in used.tolist()]
        return array("q", np.array(codes, np.int64)[of_draw].tobytes())


def _doubled(rows: Floats) -> Floats:
    return np.concatenate([rows, np.zeros((len(rows) or 8, *rows.shape[1:]), np.float32)])


def _shaped(name: str, values: Any, *shape: int | None) -> Floats:
    """As float32, if it has the shape; None stands for any length."""
    result = validate.array(name, values)
    if result.ndim != len(shape) or any(n not in (None, m) for n, m in zip(shape, result.shape, strict=True)):
        raise GxError(f"{name} must have shape {str(shape).replace('None', 'k')}, not {result.shape}")
    return np.ascontiguousarray(result, np.float32)
