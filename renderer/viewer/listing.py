"""The draws of one frame under one numbering, and the way to find one of them again in a later frame."""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx


class Handle(NamedTuple):
    """A draw's identity. From frame to frame, draws are sorted anew, culled, and joined with neighbours."""

    mesh: gx.Mesh
    element: int  # a place among the mesh's indices that the draw covers
    id: int  # from its layer's `ids`
    repeat: int  # how many draws that agree in all of those and in the name come before it
    name: str  # its material's; the draw is found by this once its mesh is gone, as after a reload
    number: int  # its number in the frame, which is the last resort for an unnamed material


class Listing:
    """The layers are not joined, since that would cost more than drawing them."""

    def __init__(self, layers: Sequence[gx.Layer] = ()) -> None:
        self.layers = layers
        self._starts = [0, *accumulate(len(layer.draws) for layer in layers)]

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, number: int) -> gx.Draw:
        layer, place = self.locate(number)
        return layer.draws[place]

    def numbered(self) -> Iterator[tuple[int, gx.Layer]]:
        """Each layer, with the number of its first draw."""
        return zip(self._starts, self.layers, strict=False)

    def locate(self, number: int) -> tuple[gx.Layer, int]:
        """A draw's layer, and its place there."""
        which = bisect_right(self._starts, number) - 1
        return self.layers[which], number - self._starts[which]

    def alone(self, number: int) -> gx.Layer:
        """A draw's layer with nothing else in it."""
        layer, place = self.locate(number)
        return replace(layer, draws=layer.draws.take([place]), ids=self._id(number))

    def materials(self, without: Collection[int] = ()) -> list[gx.Material]:
        """The distinct materials of all draws but those of these numbers."""
        found: dict[gx.Material, None] = {}
        for start, layer in self.numbered():
            draws = layer.draws
            if left_out := [number - start for number in without if 0 <= number - start < len(draws)]:
                draws = draws.take(np.delete(np.arange(len(draws)), left_out))
            found |= dict.fromkeys(draws.materials)
        return list(found)

    def handle(self, number: int, element: int | None = None) -> Handle:
        """`element` is the draw's first unless it is given."""
        draw, own_id = self[number], self._id(number)
        element = draw.first if element is None else element
        repeat = self.covering(draw.mesh, element, own_id, draw.material.name).index(number)
        return Handle(draw.mesh, element, own_id, repeat, draw.material.name, number)

    def find(self, handle: Handle) -> int | None:
        """The draw's number, or None if this frame does not have it."""
        for mesh in chain([handle.mesh], self._meshes_named(handle.name)):
            if numbers := self.covering(mesh, handle.element, handle.id, handle.name):
                return numbers[handle.repeat] if handle.repeat < len(numbers) else None
        if handle.name or handle.number >= len(self) or self._id(handle.number) != handle.id:
            return None
        return None if any(handle.mesh in layer.draws.meshes for layer in self.layers) else handle.number

    def covering(
        self, mesh: gx.Mesh, element: int, wanted_id: int | None = None, name: str | None = None
    ) -> list[int]:
        """The numbers of the draws that cover that place among a mesh's indices, with any id and name given.

        A model's layers cover the same triangles and can change places, so only their names tell them apart.
        """
        found = []
        for start, layer in self.numbered():
            places = layer.draws.numbers_of(mesh, element)
            if len(places) and wanted_id is not None:
                places = places[_ids(layer)[places] == wanted_id]
            if len(places) and name is not None:
                places = np.intersect1d(places, layer.draws.numbers_where(lambda each: each.name == name))
            found += (places + start).tolist()
        return found

    def _meshes_named(self, name: str) -> Iterator[gx.Mesh]:
        """The meshes that are drawn with a material of that name. Unnamed materials do not count."""
        for layer in self.layers if name else ():
            if len(places := layer.draws.numbers_where(lambda material: material.name == name)):
                yield from layer.draws.take(places).meshes

    def _id(self, number: int) -> int:
        layer, place = self.locate(number)
        return int(_ids(layer)[place])


def _ids(layer: gx.Layer) -> NDArray[np.int64]:
    return np.broadcast_to(layer.ids, len(layer.draws))
