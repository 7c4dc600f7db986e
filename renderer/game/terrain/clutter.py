"""The ground's clutter near the camera. It is made chunk by chunk, and drawn as instances of a few models."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.errors import collecting_warnings
from renderer.files.tables import find_table
from renderer.formats.adt.grid import TILE
from renderer.formats.table import Table
from renderer.game.assets import Assets
from renderer.game.terrain.clutter_places import PLANT, GroundEffects, plants_of
from renderer.game.terrain.loaded_tile import LoadedTile
from renderer.game.terrain.view import STEP, View
from renderer.loading import pause
from renderer.scene.frustum import box_columns
from renderer.scene.layer import GROUND
from renderer.scene.templates import Templates

_FOLDER = "World\\NoDXT\\Detail\\"
_PLANT_RADIUS = 8.0  # in yards; no plant is taken to be larger
_MAX_TEMPLATES = 256  # past this, those of models that are no longer near are let go

_SHADER = gx.Shader(
    "Shaded Clutter() { return Shaded(texel0.rgb, vec3(0.0), texel0.a); }",
    "Clutter",
    vertex='#include "terrain/clutter.vert"',
)


class Clutter:
    """The plants of the chunks that are within a distance of the camera."""

    def __init__(self, assets: Assets) -> None:
        self._assets, self._templates = assets, Templates()
        self._plants: dict[LoadedTile, tuple[NDArray[np.intp], NDArray[Any]]] = {}  # with their chunks
        self._models: dict[int, tuple[gx.Mesh, gx.Material] | None] = {}  # by row of GroundEffectDoodad
        self.changes = 0

    def load(self, tiles: Iterable[LoadedTile], view: View, distance: float) -> None:
        """Make the plants that can be seen while the view holds, and let the others go."""
        near = {tile: chunks for tile in tiles if len(chunks := _near_chunks(tile, view, distance))}
        if near and not self._effects:
            near = {}
        self.keep_only(near)
        if len(self._models) > _MAX_TEMPLATES:
            self._plants, self._models, self._templates = {}, {}, Templates()
        for tile, chunks in near.items():
            known, plants = self._plants.get(tile, (chunks[:0], np.empty(0, PLANT)))
            if self._effects and len(new := np.setdiff1d(chunks, known, assume_unique=True)):
                more = plants_of(tile, new, self._effects)
                for row in set(more["doodad"].tolist()) - self._models.keys():
                    self._models[row] = self._open(self._effects.doodads, row)
                    pause()
                plants = np.concatenate([plants[np.isin(plants["chunk"], chunks)], more])
                self._plants[tile], self.changes = (chunks, plants), self.changes + 1
                pause()

    def keep_only(self, tiles: Iterable[LoadedTile]) -> None:
        for tile in self._plants.keys() - tiles:
            del self._plants[tile]
            self.changes += 1

    def layer(self, view: View, distance: float) -> gx.Layer | None:
        if not self._plants:
            return None
        tiles = sorted(self._plants, key=lambda tile: tile.index)
        plants = np.concatenate([self._plants[tile][1] for tile in tiles])
        positions, rows = plants["position"], plants["doodad"]
        seen = np.linalg.norm(positions - view.eye, axis=1) < distance + STEP + _PLANT_RADIUS
        seen &= view.sees(box_columns(positions, np.full(positions.shape, _PLANT_RADIUS / 2)))
        seen &= np.isin(rows, [row for row, model in self._models.items() if model])
        # The plants of one model are one GL draw. The order must not depend on which chunks were made first.
        order = seen.nonzero()[0]
        plants = plants[order[np.lexsort([plants["chunk"][order], rows[order]])]]
        used, of_plant = np.unique(plants["doodad"], return_inverse=True)
        numbers = np.array(
            [self._templates.number(row, tuple, self._models[row]) for row in used.tolist()], int
        )
        data = np.empty((len(plants), 5, 4), np.float32)
        data[:, :3, :3], data[:, :3, 3] = plants["axes"], plants["position"] - (*view.disc[:2], 0)
        data[:, 3, :3], data[:, 4, :3] = plants["normal"], plants["color"]
        data[:, 3, 3], data[:, 4, 3] = (
            distance * view.scale,
            0.25 if self._effects and self._effects.is_old else 0.15,
        )
        draws = self._templates.take(numbers[of_plant], view.transforms(len(plants)), data)
        draws.freeze()
        ids = (plants["position"][:, :2] * 256).astype(np.int64) @ (1 << 24, 1)
        return gx.Layer(draws, phase="opaque", ids=ids, source=GROUND)

    @cached_property
    def _effects(self) -> GroundEffects | None:
        """None if the data lacks a table, or one is damaged."""
        try:
            with collecting_warnings(self._assets.summary.add):
                tables = [
                    find_table(self._assets.search, f"GroundEffect{end}") for end in ("Texture", "Doodad")
                ]
        except gx.GxError as error:
            self._assets.summary.add_error(error)
            return None
        return GroundEffects(*tables) if all(tables) else None

    def _open(self, doodads: Table, row: int) -> tuple[gx.Mesh, gx.Material] | None:
        """The client ignores the model's materials, and draws all of it with its first texture."""
        try:
            name = doodads.record(row)["model"]
        except gx.GxError as error:
            self._assets.summary.add_error(error)
            return None
        if not name or (model := self._assets.model(_FOLDER + name, "clutter model")) is None:
            return None
        if not (textures := model._assembly.textures):  # a missing texture has been reported
            return None
        stage = gx.Stage(textures[min(textures)], filter="LinearMipLinear", wrap="Wrap")
        label = f"{model.path.name} clutter"
        return model.mesh, gx.Material(
            "Alpha", [stage], alpha_ref=128, cull=False, shader=_SHADER, name=label
        )


def _near_chunks(tile: LoadedTile, view: View, distance: float) -> NDArray[np.intp]:
    reach = distance + STEP + _PLANT_RADIUS
    aside = max(abs(corner - TILE / 2 - eye) for corner, eye in zip(tile.corner, view.eye, strict=False))
    if not tile.has_clutter or aside > TILE / 2 + reach:
        return np.empty(0, np.intp)
    boxes = tile.chunks(view.software).boxes
    gaps = np.maximum(abs(boxes[:3] - np.reshape(view.eye, (3, 1))) - boxes[4:], 0)
    return np.flatnonzero(np.linalg.norm(gaps, axis=0) < reach)
