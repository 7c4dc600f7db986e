"""The colour fix-up, the portal fade and each light mode, against arithmetic and Mesa."""

import struct

import numpy as np
import pytest

import renderer as gx
from tests.building.looking import FACING, FRONT, SUN, WALL, middle, mix, picture, sat
from tests.support.chunk_files import chunk
from tests.support.drawing import assert_close, noise
from tests.support.wmo_files import EXTERIOR, INTERIOR, Face, Group, Material, Portal, WmoFile, rectangle

UNIFIED, NO_FADE, NO_FIX, COLORS = 0x2, 0x1, 0x8, 0x4
UNLIT, GLOWS, WINDOW = 0x1, 0x10, 0x20
TEXEL, BAKED, ROOM, GLOW = (
    np.array(c) for c in ((110, 90, 120), (70, 100, 40), (50, 20, 80), (200, 60, 120))
)

V, AMBIENT, DIFFUSE = BAKED / 255, np.array(SUN.ambient), np.array(SUN.diffuse)
OUTDOOR = sat(AMBIENT + DIFFUSE * FACING)
BY_WINDOW = sat(sat((AMBIENT + DIFFUSE) / 2 + 16 / 255) + (AMBIENT + DIFFUSE) / 2 * FACING)
NEUTRAL = 127 / 255


def unified(light):
    return light * NEUTRAL + V


def lit(device, built, root, group, kind, flags, hour=12, alpha=255, **options):
    """The light that reaches a wall whose colours are taken as stored."""
    chunks = options.pop("group_chunks", b"")
    groups = [Group([Face(WALL, kind=kind, color=(*BAKED, alpha))], group, chunks=chunks)]
    wmo = WmoFile(groups, [Material(flags=flags, sidn=GLOW)], root | NO_FIX | NO_FADE, ROOM, **options)
    return middle(device, built(wmo, {"A.blp": TEXEL}, client="wrath").scene(hour=hour), fog=None)


@pytest.mark.parametrize(
    ("root", "group", "kind", "flags", "color"),
    [
        (0, EXTERIOR, "C", 0, NEUTRAL * OUTDOOR),
        (0, INTERIOR, "B", WINDOW, NEUTRAL * OUTDOOR),
        (0, EXTERIOR, "C", UNLIT, NEUTRAL),
        (0, INTERIOR | COLORS, "B", WINDOW, V),
        (0, INTERIOR | COLORS, "C", UNLIT, V * OUTDOOR),
        (0, EXTERIOR | COLORS, "C", WINDOW, V * BY_WINDOW),
        (UNIFIED, EXTERIOR, "C", 0, NEUTRAL * OUTDOOR),
        (UNIFIED, EXTERIOR | COLORS, "B", WINDOW, unified(OUTDOOR)),
        (UNIFIED, INTERIOR | COLORS | 0x40, "B", 0, unified(OUTDOOR)),
        (UNIFIED, EXTERIOR | COLORS, "C", UNLIT, V),
        (UNIFIED, INTERIOR | COLORS, "C", UNLIT, unified(ROOM / 255)),
        (UNIFIED, COLORS, "B", WINDOW, unified(BY_WINDOW)),
    ],
)
def test_wrath_light_modes(device, built, root, group, kind, flags, color):
    assert_close(lit(device, built, root, group, kind, flags), 2 * color * TEXEL)


@pytest.mark.parametrize(
    ("root", "flags", "first", "second"),
    [
        (0, UNLIT, V * OUTDOOR, V),
        (0, WINDOW, V * BY_WINDOW, V),
        (UNIFIED, 0, unified(OUTDOOR), unified(ROOM / 255)),
        (UNIFIED, WINDOW, unified(BY_WINDOW), unified(ROOM / 255)),
        (UNIFIED, UNLIT | WINDOW, V, unified(ROOM / 255)),
    ],
)
def test_a_transition_batch_mixes_two_modes_by_alpha(device, built, root, flags, first, second):
    seen = lit(device, built, root, INTERIOR | COLORS, "A", flags, alpha=170)
    assert_close(seen, 2 * mix(second, first, 170 / 255) * TEXEL)


@pytest.mark.parametrize(("hour", "night"), [(12, 0), (20.5, 0), (21, 0.5), (0, 1), (6.75, 0.25)])
def test_windows_glow_at_night(device, built, hour, night):
    seen = lit(device, built, 0, EXTERIOR | COLORS, "C", GLOWS, hour)
    assert_close(seen, 2 * (V * OUTDOOR + night * GLOW / 255 / 2) * TEXEL)
    assert_close(lit(device, built, 0, EXTERIOR | COLORS, "C", 0, hour), 2 * V * OUTDOOR * TEXEL)


def wrapped(ambient, facing):
    return ambient * mix(0.7, 1.1, 0.5 + facing / 2)


MODERN_OUTDOOR = wrapped(AMBIENT + 2 * V, FACING) + DIFFUSE * FACING
OWN_AMBIENT = chunk("MDAL", bytes([30, 20, 10, 255]))
THREE_AMBIENTS = chunk("MAVG", struct.pack("<20x12BIH10x", *[200] * 4, *[40] * 4, *[100] * 4, 1, 0))


@pytest.mark.parametrize(
    ("group", "kind", "flags", "options", "light"),
    [
        (EXTERIOR, "C", 0, {}, MODERN_OUTDOOR),
        (INTERIOR | 0x40, "B", 0, {}, MODERN_OUTDOOR),
        (INTERIOR, "B", 0, {}, wrapped(ROOM / 255 + 2 * V, 0.30822)),
        (INTERIOR, "B", UNLIT, {}, 1),
        (INTERIOR, "A", 0, {"alpha": 51}, mix(wrapped(ROOM / 255 + 2 * V, 0.30822), MODERN_OUTDOOR, 0.2)),
        (
            INTERIOR,
            "B",
            0,
            {"group_chunks": OWN_AMBIENT},
            wrapped(np.array([10, 20, 30]) / 255 + 2 * V, 0.30822),
        ),
        (
            INTERIOR,
            "B",
            0,
            {"group_chunks": chunk("MDAL", b"\xff" * 4)},
            wrapped(ROOM / 255 + 2 * V, 0.30822),
        ),
        (INTERIOR, "B", 0, {"chunks": THREE_AMBIENTS}, wrapped(40 / 255 + 2 * V, 0.30822)),
    ],
)
def test_modern_light(device, built, group, kind, flags, options, light):
    assert_close(
        lit(device, built, UNIFIED, group | COLORS, kind, flags, modern=True, **options), light * TEXEL
    )


def test_a_transition_batch_is_the_clients_two_passes(device, mesa, built):
    """It has no alpha test and ignores its blend mode, and its texture's alpha counts."""
    rng = np.random.default_rng(1)
    colors, texels = rng.integers(0, 256, (4, 4)), noise(rng, 2, 2)
    wmo = WmoFile([Group([Face(WALL, kind="A", color=colors)])], [Material(blend=1)], NO_FIX | NO_FADE)
    ours = picture(device, built(wmo, {"A.blp": texels}).scene(), fog=None)
    tc, indices = Face(WALL).coordinates[0], [0, 1, 2, 0, 2, 3]
    mesh = gx.Mesh.from_arrays(WALL, normal=(1, 0, 0), color=colors.astype("u1"), tc=tc, indices=indices)
    stage = gx.Stage(gx.Texture.from_array(texels), "Mod2x", alpha_op="Mod", wrap=True)
    passes = [
        (mesh, gx.Material(blend, [stage], lit=lit), np.eye(4))
        for blend, lit in (("SrcAlphaOpaque", True), ("InvSrcAlphaAdd", False))
    ]
    theirs = mesa.frame(passes, (0, 0, 1, 1), view=FRONT.view, projection=FRONT.projection(1), lights=[SUN])
    assert np.ptp(ours) > 60
    assert_close(ours, theirs[..., :3], 3)  # the two passes round to bytes twice


def loaded_colors(built, faces, flags=0, beyond=EXTERIOR, **options):
    """R, G, B, A of each face's first corner, in a room whose door is a square of side 2 at x = 0."""
    groups = [Group(faces), Group([], beyond)]
    building = built(
        WmoFile(groups, flags=flags, portals=[Portal(WALL, 0, 1)], ambient=(20, 20, 20), **options)
    )
    return building.mesh.vertices["color"][::4, [2, 1, 0, 3]].tolist()


@pytest.mark.parametrize(
    ("flags", "modern", "expected"),
    [
        (0, False, [[50, 20, 5, 51], [75, 30, 8, 255], [255, 255, 255, 255]]),
        (NO_FIX, False, [[101, 40, 11, 51], [101, 40, 11, 32], [250, 250, 250, 250]]),
        (0, True, [[32, 8, 0, 51], [65, 20, 0, 0], [255, 255, 255, 0]]),
        (UNIFIED, True, [[40, 16, 4, 51], [75, 30, 8, 0], [255, 255, 255, 0]]),
        (NO_FIX, True, [[101, 40, 11, 51], [101, 40, 11, 0], [250, 250, 250, 0]]),
    ],
)
def test_the_colour_fix_up(built, flags, modern, expected):
    colors = [("A", (101, 40, 11, 51)), ("B", (101, 40, 11, 32)), ("B", (250,) * 4)]
    faces = [Face(WALL, kind=kind, color=color) for kind, color in colors]
    assert loaded_colors(built, faces, flags | NO_FADE, modern=modern) == expected


@pytest.mark.parametrize(
    ("corner", "beyond", "share"),
    [
        ((0, 0, 0), EXTERIOR, 1),
        ((-3, 0, 0), EXTERIOR, 1),
        ((2, 0.5, 0), EXTERIOR, 0.7),
        ((3, 5, 0), 0x40, 0.25),
        ((7, 0, 0), EXTERIOR, 0),
        ((0.5, 0, 0), INTERIOR, 0),
    ],
)
def test_transition_vertices_fade_toward_a_door(built, corner, beyond, share):
    face = Face(rectangle(corner, np.add(corner, (1, 1, 0)), 2), kind="A", color=(54, 0, 0, 99))
    expected = [mix(27, 127, share), 127 * share, 127 * share, 255 * share]
    assert_close(loaded_colors(built, [face], beyond=beyond)[0], expected, 0.51)


def test_the_fade_stops_at_a_door_that_leads_further_in(built):
    face = Face(rectangle((2, 0, 0), (3, 1, 0), 2), kind="A", color=(54, 0, 0, 99))
    portals = [Portal(WALL, 0, 1), Portal(WALL + np.array([2.9, 0, 0]), 2, 0)]
    building = built(WmoFile([Group([face]), Group([], EXTERIOR), Group([])], portals=portals))
    assert building.mesh.vertices["color"][0].tolist() == [0, 0, 27, 0]
