"""A built map of about the size and variety of a real zone, for when no map is named."""

from pathlib import Path

import numpy as np

from renderer.formats.adt.grid import TILE, tile_corner
from tests.support import adt_files, wmo_files
from tests.support.blp_files import noisy_dxt_blp
from tests.support.m2_effects import Emitter
from tests.support.m2_files import NONE, Bone, Layer, M2File, Quad, Track, turn
from tests.support.mpq_files import write_loose

COLUMNS, ROWS = range(26, 38), range(30, 35)
MODELS, BUILDINGS, TEXTURES, TILESETS = 1000, 100, 1200, 40
DOODADS_A_TILE, BUILDINGS_A_TILE, KINDS_A_TILE = 2000, 20, 150


def write_map(folder: Path) -> Path:
    """Gives its WDT."""
    rng = np.random.default_rng(1)
    files = {f"Tileset/{n}.blp": noisy_dxt_blp(1, 256, 256) for n in range(TILESETS)}
    for n in range(TEXTURES):
        width, height = (64 << rng.choice([0, 1, 2, 2, 2, 3], 2)).tolist()
        files[f"t{n}.blp"] = noisy_dxt_blp(1 + 4 * (n % 2), width, max(height, width // 2))
    for n in range(MODELS):
        files |= _model(rng).files(f"m{n}")
    for n in range(BUILDINGS):
        files |= _building(rng, n).files(f"house{n}")
    tiles = {(column, row): _tile(rng, column, row) for column in COLUMNS for row in ROWS}
    write_loose(folder, files | adt_files.map_files(tiles, 0x4))
    return folder / "World/Maps/Isle/Isle.wdt"


def _model(rng: np.random.Generator) -> M2File:
    """Most are opaque or cut out. Some have a second texture, glow, flow, sway or give off particles."""
    half = float(rng.choice([0.4, 1.5, 5, 12], p=[0.2, 0.3, 0.3, 0.2]))
    layers = [Layer([n], int(rng.integers(2)), int(rng.choice([0, 4]))) for n in range(rng.integers(1, 4))]
    if rng.random() < 0.2:
        layers[0].textures, layers[0].coords = (0, 1), (0, int(rng.choice([1, NONE])), 0)
    if rng.random() < 0.04:
        flows = (0 if rng.random() < 0.5 else NONE, NONE, NONE, NONE)
        layers.append(Layer([0], int(rng.choice([2, 2, 4, 4, 5])), 0x15, color=0, transforms=flows))
    sway = Track([(0, turn((1, 0, 0), 0)), (900, turn((1, 0, 0), 4)), (1800, turn((1, 0, 0), 0))])
    return M2File(
        quads=[Quad([layer], (n / 10, 0, half), half, copies=3) for n, layer in enumerate(layers)],
        textures=[(0, 3 * int(rng.random() < 0.7), f"t{n}.blp") for n in rng.integers(TEXTURES, size=3)],
        bones=[Bone(rotation=sway if rng.random() < 0.1 else None)],
        colors=[(None, Track([(0, 0.3), (500, 0.6), (1000, 0.3)]))],
        transforms=[Bone(translation=Track([(0, (0, 0, 0)), (1000, (0, 1, 0))]))],
        emitters=[Emitter(blend=blend, rate=20, speed=1) for blend in (2, 4)] * (rng.random() < 0.015),
        box=(0, -half, 0, 0.3, half, 2 * half),
    )


def _building(rng: np.random.Generator, seed: int) -> wmo_files.WmoFile:
    doodads = [
        wmo_files.Doodad(f"m{n}.m2", rng.uniform(1, 7, 3).tolist(), scale=0.3)
        for n in rng.integers(MODELS, size=20)
    ]
    house = wmo_files.maze((2, 1, 1), seed, materials=6, doodads=doodads)
    house.materials = [
        wmo_files.Material([f"t{n}.blp"] * 2, int(rng.choice([0, 0, 0, 1, 3, 5])), int(rng.integers(2)))
        for n in rng.integers(TEXTURES, size=6)
    ]
    house.groups[0].doodads = list(range(len(doodads)))
    return house


def _height(x: float, y: float) -> float:
    return 25 * np.sin(x / 130) * np.cos(y / 170)  # type: ignore[no-any-return]


def _tile(rng: np.random.Generator, column: int, row: int) -> object:
    def placed(names: list[str], first_id: int) -> list[adt_files.Placed]:
        places = (tile_corner((column, row)) - rng.uniform(0, TILE, (len(names), 2))).tolist()
        return [
            adt_files.Placed(name, (x, y, _height(x, y)), first_id + n, (0, rng.uniform(0, 360), 0))
            for n, (name, (x, y)) in enumerate(zip(names, places, strict=True))
        ]

    first_id, kinds = (64 * row + column) << 12, rng.integers(MODELS, size=KINDS_A_TILE)
    painted = adt_files.Ground([adt_files.Layer(0), *(adt_files.Layer(n, 80) for n in (1, 2, 3))])
    return adt_files.adt(
        (column, row),
        painted,
        height=_height,
        textures=[f"Tileset/{n}.blp" for n in rng.choice(TILESETS, 4, replace=False)],
        encoding="runs",
        liquids={n: [adt_files.Water(level=-15.0)] for n in range(0, 256, 3)},
        doodads=placed([f"m{n}.m2" for n in rng.choice(kinds, DOODADS_A_TILE)], first_id),
        buildings=placed(
            [f"house{n}.wmo" for n in rng.integers(BUILDINGS, size=BUILDINGS_A_TILE)], first_id + 2048
        ),
    )
