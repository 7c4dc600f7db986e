"""Where clutter stands, by the client's rules worked out for each plant, and how it is drawn."""

import math

import numpy as np
import pytest

import renderer as gx
from tests.support.adt_files import CELL, CHUNK, Ground, Layer, adt, clutter_files, corner
from tests.support.drawing import assert_close
from tests.terrain.views import PLAIN, WHITE_LIGHT, open_map

INDEX, ROW, COLUMN = (30, 35), 2, 5
NORTH, WEST = np.subtract(corner(INDEX), (ROW * CHUNK, COLUMN * CHUNK))
GRASS = [Layer(0, ground_effect=5)]


def lawn(ground=None, height=lambda x, y: 0.0, files=(), **options):
    """One chunk has clutter."""
    tile = adt(INDEX, {16 * ROW + COLUMN: ground or Ground(GRASS)}, height=height)
    return open_map({INDEX: tile}, clutter_files(**options) | dict(files))


def plants(terrain, **fields):
    """Each one's model, its matrix to the world, and its normal."""
    x, y = NORTH - CHUNK / 2, WEST - CHUNK / 2
    camera = gx.Camera((x, y, terrain.height(x, y) + 60), (x, y, terrain.height(x, y)), fov=90)
    draws = terrain.scene(camera, **fields).draws_at(0.0, camera)
    return [
        (
            draw.material.name.split(".")[0],
            draw.transform.astype(float) @ [*draw.data[:3], (0, 0, 0, 1)],
            draw.data[3, :3],
        )
        for draw in draws
        if draw.material.name.endswith("clutter")
    ]


def random(count):
    """The number at this place in the chunk's stream, by SplitMix64."""
    seed = (16 * INDEX[1] + ROW) * 65536 + 16 * INDEX[0] + COLUMN
    z = (seed << 32 | count) * 0x9E3779B97F4A7C15 % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    return ((z ^ z >> 27) * 0x94D049BB133111EB % 2**64 >> 40) / 2**24


def by_the_rules(models, density, spread, allowed=lambda row, column: True):
    for pick in range(16):
        column, row = int(8 * random(2 * pick)), int(8 * random(2 * pick + 1))
        for tuft in range(density * allowed(row, column)):
            east, south, turn, size = (2 * random(32 + 4 * (64 * pick + tuft) + n) - 1 for n in range(4))
            if model := models[(pick + tuft) % len(models)]:
                place = NORTH - (row + 0.5 + south / 2) * CELL, WEST - (column + 0.5 + east / 2) * CELL
                yield model, *place, math.pi * (turn + 1), 1 + spread * size


def listed(weights):
    writes, entries = [slot for slot, weight in enumerate(weights) for _ in range(weight)], [None] * 16
    for number, slot in enumerate(writes + [number & 3 for number in range(len(writes), 16)]):
        entries[13 * number & 15] = ("Red", "Blue", None, None)[slot]
    return entries


def bumps(x, y):
    return 3 * np.sin(x / 5) * np.cos(y / 4)


@pytest.mark.parametrize(
    ("options", "models", "density", "spread"),
    [
        ({"density": 3}, listed((3, 1)), 3, 0.33),
        ({"weights": (11, 9, 0, 0), "density": 0}, listed((11, 9)), 8, 0.33),
        ({"old": True, "density": 5}, ("Red", "Blue", None, None), 5, 0.1),
    ],
)
def test_places(options, models, density, spread):
    terrain = lawn(height=bumps, **options)
    found = sorted(plants(terrain), key=lambda plant: plant[1][0, 3])
    expected = sorted(by_the_rules(models, density, spread), key=lambda plant: plant[1])
    assert len(found) == len(expected) > 15
    for (name, matrix, normal), (model, x, y, yaw, scale) in zip(found, expected, strict=True):
        cos, sin, z = scale * math.cos(yaw), scale * math.sin(yaw), terrain.height(x, y)
        assert name == model
        assert matrix[:3] == pytest.approx(
            np.array([(cos, -sin, 0, x), (sin, cos, 0, y), (0, 0, scale, z)]), abs=1e-3
        )
        up = np.array([z - terrain.height(x + 1e-5, y), z - terrain.height(x, y + 1e-5), 1e-5])
        assert normal == pytest.approx(up / np.linalg.norm(up), abs=1e-3)


def test_cells_of_another_layer_forbidden_cells_and_holes_are_bare():
    rows, columns = np.indices((8, 8))
    ground = Ground(
        [Layer(0), Layer(0, 9, ground_effect=5)], cell_layers=columns > 1, no_clutter=rows > 5, holes=0x60
    )

    def allowed(row, column):
        return column > 1 and row <= 5 and not (row in (2, 3) and 2 <= column < 6)

    expected = sorted(x for _, x, *_ in by_the_rules(listed((3, 1)), 8, 0, allowed))
    assert 0 < len(expected) < len(plants(lawn()))
    assert sorted(matrix[0, 3] for _, matrix, _ in plants(lawn(ground))) == pytest.approx(expected, abs=1e-3)


def test_steep_ground_is_bare_from_wrath_on_and_a_flag_tilts_a_plant():
    def slope(steepness):
        return lambda x, y: steepness * (x - NORTH)

    assert not plants(lawn(height=slope(2.4)))  # the normal's Z is 0.385
    assert plants(lawn(height=slope(2.2))) and plants(lawn(height=slope(2.4), old=True))
    for _, matrix, _ in plants(lawn(height=slope(0.75), flags=1)):
        assert matrix[:3, 2] / np.linalg.norm(matrix[:3, 2]) == pytest.approx((-0.6, 0, 0.8), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "distance", "red"),
    [({}, 20, 70), ({"flags": 2}, 20, 140), ({"old": True}, 20, 75), ({}, 62.125, 70 * 0.75), ({}, 66, 0)],
)
def test_a_plant_takes_the_grounds_tint_and_shadow_and_fades(device, options, distance, red):
    terrain = lawn(Ground(GRASS, shadow=True, color=(64, 0, 0)), density=1, **options)
    matrix = next(matrix for name, matrix, _ in plants(terrain) if name == "Red")
    target = matrix[:3] @ (0, 0, 0.6, 1)
    eye = target + distance * (0.6 * matrix[:3, 0] / np.linalg.norm(matrix[:3, 0]) + (0, 0, 0.8))
    scene = terrain.scene(gx.Camera(eye, target, fov=0.5), lights=WHITE_LIGHT, **PLAIN)
    behind = gx.photograph(
        device, terrain.scene(scene.camera, lights=WHITE_LIGHT, clutter_distance=0, **PLAIN)
    )
    alpha = 0.75 if distance == 62.125 else distance < 60  # below 0.5 the alpha test drops it
    assert_close(gx.photograph(device, scene)[32, 32, 0], red + (1 - alpha) * behind[32, 32, 0], 2)


def test_clutter_is_made_only_near_the_camera(device):
    terrain = lawn(files={"World/NoDXT/Detail/Red.m2": b"junk"})
    assert not plants(terrain, clutter_distance=0) and not plants(terrain, clutter_distance=20)
    gx.draw_scene(device, terrain.scene())
    with pytest.warns(gx.GxWarning, match=r"Red\.m2"):
        assert {name for name, *_ in plants(terrain)} == {"Blue"}


def test_a_damaged_table_costs_only_the_clutter():
    with pytest.warns(gx.GxWarning, match="GroundEffectDoodad"):
        assert not plants(lawn(files={"DBFilesClient/GroundEffectDoodad.dbc": b"WDBC"}))
