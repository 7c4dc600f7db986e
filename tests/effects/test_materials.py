"""Blends, light, fog, textures and order, by arithmetic on the middle pixel."""

import struct
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.formats.m2.model import read_m2
from renderer.game.model.effects.sources import EffectSources
from tests.effects.conftest import SIDE
from tests.support import m2_effects as fx
from tests.support.m2_files import Bone, Layer, M2File, Quad, Track, write_texture

SHOWN = fx.UNLIT | fx.HEAD
FRONT = gx.Camera((10, 0, 0))
WHITE = 255, 255, 255, 255
TEXEL, BEHIND = np.array([200, 100, 40]), np.array([40, 80, 120])


def single(**fields):
    """One large particle is alive at any time."""
    return fx.Emitter(**{"rate": 1, "size": [(0, (1, 1))], **fields})


@pytest.fixture
def middle(shoot):
    def middle(model, time=0.0, **settings):
        return shoot(model, time, camera=FRONT, **settings)[SIDE // 2, SIDE // 2]

    return middle


def near(color):
    """The texel, the alpha and the result are each rounded to a byte."""
    return pytest.approx(np.clip(color, 0, 255), abs=2)


@pytest.mark.parametrize(
    ("mode", "expected"),
    list(
        enumerate(
            [
                TEXEL,
                BEHIND,  # the alpha is below the key
                0.4 * TEXEL + 0.6 * BEHIND,
                TEXEL + BEHIND,
                0.4 * TEXEL + BEHIND,
                TEXEL * BEHIND / 255,
                2 * TEXEL * BEHIND / 255,
                TEXEL + 0.6 * BEHIND,
            ]
        )
    ),
)
def test_blend_modes(mode, expected, effect, middle):
    model = effect(single(blend=mode, alpha=[(0, 0.5)]), pictures=[(*TEXEL, 204)])
    assert middle(model, over=BEHIND) == near(expected)


@pytest.mark.parametrize(("flags", "blend", "share"), [(fx.HEAD, 2, 0.6), (SHOWN, 2, 1), (fx.HEAD, 5, 1)])
def test_light_falls_on_a_particle_as_if_it_faced_up(flags, blend, share, effect, middle):
    light = gx.Light(direction=(0, 0.6, -0.8), ambient=(0.2,) * 3, diffuse=(0.5,) * 3)
    model = effect(single(flags=flags, blend=blend), pictures=[(*TEXEL, 255)])
    assert middle(model, lights=[light], over=WHITE[:3]) == near(TEXEL * share)


@pytest.mark.parametrize(
    ("flags", "blend", "expected"),
    [(SHOWN, 2, (100, 50, 147.5)), (SHOWN, 4, TEXEL / 2), (SHOWN | fx.UNFOGGED, 4, TEXEL)],
)
def test_fog(flags, blend, expected, effect, middle):
    model = effect(single(flags=flags, blend=blend), pictures=[(*TEXEL, 255)])
    assert middle(model, fog=gx.Fog(start=5, end=15, color=(0, 0, 1))) == near(expected)


@pytest.mark.parametrize(("flags", "color", "alpha"), [(0, 2, 2), (0x20000000, 2, 4), (0x40000000, 2.4, 2)])
def test_three_textures(flags, color, alpha, effect, middle):
    emitter = single(flags=fx.HEAD | fx.MULTI_TEXTURE | flags, texture=1 << 5 | 2 << 10)
    pictures = [(*TEXEL, 204), (102, 102, 102, 102), (153, 153, 153, 153)]
    expected = TEXEL * 0.4 * color * (0.8 * 0.4 * 0.6 * alpha)
    assert middle(effect(emitter, pictures=pictures, version=272)) == near(expected)


def test_the_second_texture_is_scaled_and_scrolls(effect, shoot):
    stripes = [[(127, 127, 127, 127)] * 4 + [(0, 0, 0, 0)] * 4]
    emitter = single(flags=fx.HEAD | fx.MULTI_TEXTURE, texture=1 << 5, texture_scales=(64, 32))
    emitter.scroll = (512, 0, 0, 0, 0, 0, 0, 0)
    model = effect(emitter, pictures=[WHITE, stripes], version=272)
    rows = [shoot(model, time, camera=FRONT)[SIDE // 2, :, 0] for time in (0.6, 0.85, 1.1)]
    inside = np.flatnonzero(np.max(rows, axis=0))
    first, _, half_a_second_on = (row[inside[0] : inside[-1] + 1] > 63 for row in rows)
    assert np.count_nonzero(first != np.roll(first, 1)) == 4
    assert (first != half_a_second_on).mean() > 0.6


def test_a_chunk_multiplies_and_cuts_off(middle, tmp_path):
    M2File(274, quads=[], chunked=True, emitters=[single()]).write(tmp_path)
    write_texture(tmp_path / "100.blp", (*TEXEL, 102))
    body = struct.pack("<2I3f4I4h", 1, 8, 0, 0.5, 2, 2, 36, 2, 40, 0, 32767, 0, 32767)
    with (tmp_path / "model.m2").open("ab") as file:
        file.write(b"EXP2" + struct.pack("<I", len(body)) + body)
    model = gx.Model.open(tmp_path / "model.m2")
    assert middle(model, 0.5 + 0.3) == near(TEXEL * 0.5 * 0.8)
    assert middle(model, 0.5 + 0.5) == near((0, 0, 0))


def test_a_creatures_particle_colours_replace_those_of_their_index():
    m2 = read_m2(M2File(emitters=[single(color_index=12), single()]).files()["model.m2"])
    sources = EffectSources.read(m2, "model.m2").recolored({12: np.eye(3)})
    replaced, kept = (each.life_tracks.color.at(np.array([0, 0.75])).tolist() for each in sources.emitters)
    assert (replaced, kept) == ([[1, 0, 0], [0, 0.5, 0.5]], [[1, 1, 1]] * 2)


@pytest.mark.filterwarnings("ignore::renderer.GxWarning")
def test_an_emitter_is_shown_with_its_geoset(tmp_path):
    path = M2File(274, [Quad(geoset=101), Quad(geoset=102)], chunked=True, emitters=[single()] * 3).write(
        tmp_path
    )
    path.write_bytes(path.read_bytes() + b"PGD1" + struct.pack("<3I3H", 14, 3, 8, 0, 101, 102))
    model = gx.Model.open(path, geosets=[102])
    assert [each.visible for each in model.emitters] == [True, False, True]
    assert [each.visible for each in model.with_geosets([101]).emitters] == [True, True, False]


def test_a_texture_with_no_name_hides_an_emitter_without_a_warning(effect, middle):
    assert not middle(effect(single(), textures=[(0, 0, "")])).any()


def test_an_emitter_without_its_texture_shows_grey_dots_if_nothing_else_would_show(effect, shoot):
    emitter = single(flags=SHOWN, blend=2, rows=2, columns=4, head_cell=[(0, 5)])
    textures = [(0, 0, "gone.blp"), (0, 0, "model0.blp")]
    with pytest.warns(gx.GxWarning, match="gone.blp"):
        alone = effect(emitter, textures=textures)
        beside = effect(emitter, textures=textures, quads=[Quad([Layer([1])], centre=(0, 2, 0), half=0.1)])
    dot, square = (shoot(replace(model.scene(time=0), camera=FRONT)) for model in (alone, effect(emitter)))
    assert dot[SIDE // 2, SIDE // 2] == near([170] * 3)
    assert 0.6 < dot.any(axis=2).sum() / square.any(axis=2).sum() < np.pi / 4
    assert not shoot(replace(beside.scene(time=0), camera=FRONT))[SIDE // 2, SIDE // 2].any()
    assert not shoot(effect(emitter, textures=[(0, 0, "")]).scene(time=0)).any()


def test_a_ribbon_without_its_texture_shows_its_shape(effect, shoot):
    parts = {"ribbons": [fx.Ribbon(gravity=8)], "quads": [Quad([Layer(blend=4, flags=0x15)], copies=0)]}
    with pytest.warns(gx.GxWarning, match="gone.blp"):
        bare = effect(**parts, textures=[(0, 0, "gone.blp")])
    grey = effect(**parts, pictures=[(170, 170, 170, 255)])
    picture = shoot(bare.scene(time=0))
    assert picture.any() and (picture == shoot(grey.scene(time=0))).all()


def test_an_emitter_in_legions_blend_mode_makes_legion_the_default_client(effect, shoot):
    assert shoot(effect(single(flags=SHOWN, blend=7), version=272).scene()).any()


def test_twinkling_hides_a_particle_for_its_share_of_the_time(effect, middle):
    model = effect(single(twinkle=(128, 0.25, 1, 1)), pictures=[WHITE])
    shown = [middle(model, 0.5 + (n + 0.5) / 128).any() for n in range(0, 128, 2)]
    assert 0.1 < np.mean(shown) < 0.4


def test_refraction_has_no_colour(effect, middle):
    assert not middle(effect(single(flags=SHOWN | fx.REFRACTS), version=272)).any()
    assert middle(effect(single(flags=SHOWN | fx.REFRACTS), version=264)).any()


@pytest.mark.parametrize(("flags", "speed", "channel"), [(0, 1, 0), (fx.SORTED, 1, 2), (fx.SORTED, -1, 0)])
def test_sorted_particles_go_from_far_to_near(flags, speed, channel, effect, shoot):
    aging = [(0, (1, 0, 0)), (1, (0, 0, 1))]
    model = effect(single(flags=SHOWN | flags, blend=2, rate=10, speed=speed, color=aging), pictures=[WHITE])
    above = gx.Camera((0, 0.01, 10))
    assert shoot(model, camera=above)[SIDE // 2, SIDE // 2].argmax() == channel


@pytest.mark.parametrize(
    ("x", "priority", "on_top"), [(1, 0, True), (0, 0, True), (-1, 0, False), (-1, 1, True)]
)
def test_an_emitter_is_sorted_among_blended_batches(x, priority, on_top, effect, middle):
    red = single(blend=2, position=(x, 0, 0), priority=priority, color=[(0, (1, 0, 0))])
    model = effect(red, pictures=[WHITE], quads=[Quad([Layer(blend=2, flags=0x11)])])
    assert middle(model) == near((255, 0, 0) if on_top else WHITE[:3])


@pytest.mark.parametrize(("blend", "hides"), [(1, True), (2, False)])
def test_only_solid_particles_write_depth(blend, hides, effect, middle):
    near_one = single(blend=blend, position=(1, 0, 0), priority=-1, color=[(0, (1, 0, 0))])
    model = effect(near_one, single(color=[(0, (0, 1, 0))]), pictures=[WHITE])
    assert middle(model) == near((255, 0 if hides else 255, 0))


def test_a_transparent_picture_keeps_the_light(effect, device):
    scene = effect(single(), pictures=[(*TEXEL, 255)]).scene()
    *color, alpha = gx.photograph(device, scene, transparent=True)[SIDE // 2, SIDE // 2].astype(int)
    assert np.multiply(color, alpha / 255) == near(TEXEL)
    assert alpha < 255


@pytest.mark.parametrize(
    ("flags", "place", "moves"), [(0x20000, 0, True), (0, 0, False), (0x20000, -4, False)]
)
def test_a_ribbons_texture_transform_shifts_its_texture(flags, place, moves, middle, tmp_path):
    ribbon = fx.Ribbon(position=(0, 0, -1), above=1, below=1, gravity=8, transform=place)
    quads = [Quad([Layer(blend=4, flags=0x15, transforms=(0,))], half=0)]
    shift = Bone(translation=Track([(0, (0, 0, 0)), (500, (0.5, 0, 0))], smooth=False))
    built = M2File(274, quads=quads, chunked=True, ribbons=[ribbon], transforms=[shift])
    data = bytearray((path := built.write(tmp_path)).read_bytes())
    struct.pack_into("<I", data, 8 + 0x10, flags)
    path.write_bytes(data)
    write_texture(tmp_path / "100.blp", [[(255, 0, 0, 255)] * 4 + [(0, 0, 255, 255)] * 4])
    model = gx.Model.open(path)
    # The edge in the middle of the picture has risen by 1, so its u is sqrt(1 / 8) / 0.5 = 0.71.
    assert middle(model, 0.2) == near((0, 0, 255))
    assert middle(model, 0.7) == near((255, 0, 0) if moves else (0, 0, 255))
