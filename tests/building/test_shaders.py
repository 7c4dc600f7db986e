"""Each of the client's building shaders on the device, against arithmetic."""

import numpy as np
import pytest

import renderer as gx
from renderer.gx.wmo import WmoShader
from tests.building.looking import FACING, FRONT, SUN, WALL, middle, mix, picture, sat
from tests.support.chunk_files import chunk
from tests.support.drawing import assert_close
from tests.support.wmo_files import EXTERIOR, Face, Group, Material, WmoFile

TEXELS = np.random.default_rng(5).integers(30, 200, (9, 4))
NAMES = [f"T{n}.blp" for n in range(9)]
LAYER, WEIGHTS, BEHIND = 90, (60, 80, 40, 50), np.array([0, 0, 1])
t1, t2, t3, t4, t5, t6, *_ = TEXELS[:, :3] / 255
a1, a2, a3, a4, a5, *_ = TEXELS[:, 3] / 255
k = LAYER / 255


def four_layers():
    w = np.array([*WEIGHTS[:3], 255 - sum(WEIGHTS[:3])]) / 255 * TEXELS[5:, 3] / 255
    w *= 1 - (w.max() - w)
    m = w / w.sum() @ TEXELS[1:5] / 255
    return m[:3] * (1 - WEIGHTS[3] / 255), m[:3] * m[3] * t1, 1


# Diffuse, emissive and alpha, by shader id.
WRATH = {
    0: (t1, 0, a1),
    1: (t1, 0, 1),
    2: (t1, 0, 1),
    3: (t1, a1 * t2, 1),
    4: (t1, 0, 1),
    5: (t1, t1 * a1 * t2, 1),
    6: (mix(t2, t1, k), 0, mix(a2, a1, k)),
}
MODERN = WRATH | {
    **dict.fromkeys((1, 2, 10, 14, 16, 21), (t1, 0, a1)),
    6: (mix(mix(t1, t2, a2), t1, k), 0, a1),
    7: (mix(t2, t1, k), mix(t2, t1, k) * mix(a2, a1, k) * t3, a1),
    8: (mix(t2, t1, k), 0, a1),
    9: (t1, t2 * a2 * k, a1),
    11: (mix(mix(2 * t1 * t2, t3, a3 * k), t1, a1), 0, a1),
    12: (t1, t1 * a1 * t2 + t3 * a3 * k, a1),
    13: (mix(t2, t1, k), 0, 1),
    15: (mix(t2 * (1 - a2), t1, k), t2 * a2 * (1 - k), a1),
    17: (mix(2 * t1 * t2 + t3 * a3 * k, t1, a1), 0, 1),
    18: (2 * t3 * mix(mix(t1, t2, a2), t1, k), 0, a1),
    19: (mix(t1, 2 * t1 * t2, k), 0, a1),
    20: (2 * t3 * mix(mix(t1, t2, a2), t1, a3), 0, a1),
    22: (mix(mix(t5 + t4 * a4, t3, t6[1]), t1, k), (1 - k) * (t3 * t6[2] + t5 * a5 * (1 - t3[2])), 1),
    23: four_layers(),
}


def wall(material, modern=False, chunks=b"", **options):
    face = Face(WALL, color=(0, 0, 0, 0), layer=LAYER, weights=WEIGHTS, **options)
    return WmoFile([Group([face], EXTERIOR | 0x1000000)], [material], modern=modern, chunks=chunks)


def ramps():
    """Red is u and green is v, between the centres of the outer texels."""
    v, u = (np.mgrid[:64, :64] + 0.5) * 255 / 64
    return np.dstack([u, v, 0 * u, 0 * u + 255]).round().astype(np.uint8)


def test_every_shader_has_a_formula_here():
    assert sorted(MODERN) == list(WmoShader)


@pytest.mark.parametrize(
    ("modern", "id"), [(False, id) for id in WRATH] + [(True, id) for id in sorted(MODERN)]
)
def test_formula(device, built, modern, id):
    """Light from behind leaves an ambient that tells diffuse from emissive, and no highlight."""
    building = built(wall(Material(NAMES, id, blend=2), modern), dict(zip(NAMES, TEXELS, strict=True)))
    light = gx.Light(direction=(1, 0, 0), ambient=(0.5, 0.5, 0.5))
    diffuse, emissive, alpha = (MODERN if modern else WRATH)[id]
    expected = mix(BEHIND, sat(diffuse * (0.5 * 0.9 if modern else 127 / 255) + emissive), alpha)
    assert_close(middle(device, building.scene(), lights=[light]), expected * 255)


@pytest.mark.parametrize(("id", "gloss"), [(1, a1), (2, 4 * t1[0] * a1), (8, a2 * (1 - k))])
def test_modern_highlights(device, built, id, gloss):
    building = built(wall(Material(NAMES, id), modern=True), dict(zip(NAMES, TEXELS, strict=True)))
    half = np.sqrt((1 + FACING) / 2)  # the half vector's share along the normal, and along the light
    highlight = FACING * 1.25 * half**8 * mix((1 - half) ** 5, 1, gloss) * np.array(SUN.diffuse)
    light = np.multiply(SUN.ambient, mix(0.7, 1.1, 0.5 + FACING / 2)) + np.multiply(SUN.diffuse, FACING)
    assert_close(middle(device, building.scene()), sat(MODERN[id][0] * light + highlight) * 255)


SETS = [(0.2, 0.3), (0.7, 0.4), (0.4, 0.8), (0.9, 0.1)]
NORMAL = (0.8, 0.36, 0.48)  # whose reflection, seen from +X, is 1.6 * (0.36, 0.48) across and up
REFLECTED = np.array([0.576, 0.768])
SPHERE = 0.5 - 0.5 * REFLECTED / np.linalg.norm([*REFLECTED, 1.28])
WHITE, BLACK, GREY, CLEAR = (255,) * 4, (0, 0, 0, 255), (128, 128, 128, 0), (0,) * 4


@pytest.mark.parametrize(
    ("id", "textures", "layer", "expected"),
    [
        (0, [None], 0, SETS[0]),
        (3, [BLACK, None], 0, REFLECTED),
        (13, [BLACK, None], 0, SETS[1]),
        (7, [BLACK, GREY[:3], None], 0, 0.5 + 0.5 * REFLECTED),
        (8, [BLACK, None], 0, (1 - 0.24 * 2, 0.24 * 3)),
        (17, [GREY, None, CLEAR], 0, SPHERE),
        (12, [BLACK, BLACK, None], 255, SETS[1]),
        (18, [GREY, CLEAR, None], 0, SETS[2]),
        (23, [BLACK, BLACK, BLACK, BLACK, None, *[WHITE] * 4], 0, SETS[3]),
    ],
)
def test_coordinates(device, built, id, textures, layer, expected):
    """The texture given as None shows its own coordinates."""
    face = Face(WALL, coordinates=SETS, normal=NORMAL, layer=layer)
    chunks = chunk("MOC2", bytes(16))
    wmo = WmoFile(
        [Group([face], EXTERIOR | 0x1000000, chunks=chunks)], [Material(NAMES, id, flags=1)], modern=True
    )
    building = built(wmo, {n: ramps() if t is None else t for n, t in zip(NAMES, textures, strict=False)})
    world, place = gx.World(), np.eye(4)
    place[:3, 3] = -2, 3, 0
    world.add(building, place)
    far = gx.Camera((58, 3, 0), (-2, 3, 0), fov=1)
    assert_close(middle(device, world.scene(), far, fog=None)[:2], np.multiply(expected, 255), 3)


def test_parallax_shifts_its_lower_layers_toward_the_eye(device, built):
    """The second set runs along +Y and +Z, and the eye is off to +Y by a half."""
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    face = Face(WALL, coordinates=[SETS[0], square, SETS[2]], layer=0)
    wmo = WmoFile([Group([face], EXTERIOR | 0x1000000)], [Material(NAMES, 22, flags=1)], modern=True)
    lower = ramps() * np.array([1, 1, 1, 0], np.uint8)
    building = built(wmo, dict(zip(NAMES, [BLACK, BLACK, BLACK, CLEAR, lower, (255, 0, 0)], strict=False)))
    seen = middle(device, building.scene(), gx.Camera((2, 1, 0), (0, 0, 0)))
    assert_close(seen[:2], np.subtract(SETS[2], (0.25 / 2, 0)) * 255, 3)


def test_textures_scroll(device, built):
    speeds = chunk("MOUV", np.array([0.1, -0.05, 0, 0], "<f4"))
    building = built(wall(Material(flags=1), True, speeds, coordinates=SETS), {"A.blp": ramps()})
    assert building.scene().duration == pytest.approx(20)
    assert_close(middle(device, building.scene(), time=2)[:2], np.array([0.4, 0.2]) * 255, 3)


@pytest.mark.parametrize(("flags", "expected"), [(0, (0.25, 0.5)), (0x40, (1, 0.5)), (0x80, (0.25, 1))])
def test_clamps(device, built, flags, expected):
    building = built(wall(Material(flags=flags | 1), coordinates=[(1.25, 1.5)]), {"A.blp": ramps()})
    assert_close(middle(device, building.scene())[:2], np.multiply(expected, 254), 3)


@pytest.mark.parametrize(("modern", "alpha", "shown"), [(0, 223, 0), (0, 224, 1), (1, 127, 0), (1, 128, 1)])
def test_the_alpha_key_is_that_of_the_buildings_client(device, built, modern, alpha, shown):
    building = built(wall(Material(blend=1, flags=1), modern), {"A.blp": (255, 0, 0, alpha)})
    assert (middle(device, building.scene())[0] > 200) == shown


@pytest.mark.parametrize(("flags", "shown"), [(0, False), (0x4, True)])
def test_only_a_two_sided_material_has_a_back(device, built, flags, shown):
    scene = built(wall(Material(flags=flags | 1))).scene()
    assert (middle(device, scene, FRONT.orbited(180))[0] > 200) == shown


def test_a_mirrored_building_keeps_its_fronts(device, built):
    world = gx.World()
    world.add(built(wall(Material(flags=1))), np.diag([1, -1, 1, 1]))
    assert picture(device, world.scene()).min() > 250


def test_a_shader_that_lacks_a_texture_becomes_opaque_and_no_name_is_green(device, built):
    with pytest.warns(gx.GxWarning, match=r"not found: 1 texture \(B.blp\)"):
        building = built(wall(Material(["A.blp", "B.blp"], 6, 1, flags=1)), {"A.blp": (200, 100, 50, 0)})
    assert_close(middle(device, building.scene()), (200, 100, 50))
    assert_close(middle(device, built(wall(Material([""], flags=1))).scene()), (0, 255, 0))


def test_a_later_shader_id_brings_the_later_table_to_the_whole_building(built):
    wmo = wall(Material())
    assert built(wmo).client is gx.Client.WRATH
    wmo.materials.append(Material(shader=13))
    assert built(wmo).client is gx.Client.CATACLYSM
