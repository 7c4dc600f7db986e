"""The screen effects, against the client's formulas worked out with numpy."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.support.drawing import assert_close, assert_probes_match, nearest, quad
from tests.support.light_files import light, light_tables, params

FLAT = gx.Camera((0, 0, 1), (0, 0, 0), up=(0, 1, 0), fov=90, orthographic=True)
# llvmpipe filters in bytes, so three passes leave the blur up to 2 off. Its square doubles that.
TOLERANCE = 5


def blocks(side=64):
    """Squares of 6 by 6 pixels, so that they do not line up with the blur's texels."""
    coarse = np.random.default_rng(3).integers(0, 256, (side // 6 + 1, side // 6 + 1, 3), np.uint8)
    return coarse.repeat(6, axis=0).repeat(6, axis=1)[:side, :side]


def showing(pixels, *effects):
    draws = gx.DrawList()
    draws.add(quad(), gx.Material(stages=[nearest(gx.Texture.from_array(pixels))], lit=False, fogged=False))
    return gx.Scene(draws, FLAT, effects=effects, size=(64, 64))


def bilinear(picture, x, y):
    """Texel centres are at halves, and the edges are clamped."""
    x, y = (np.clip(at - 0.5, 0, side - 1) for at, side in ((x, picture.shape[1]), (y, picture.shape[0])))
    left, top = x.astype(int), y.astype(int)
    padded = np.pad(picture, ((0, 1), (0, 1), (0, 0)))
    across, down = (x - left)[..., None], (y - top)[..., None]
    upper, lower = (padded[n, left] * (1 - across) + padded[n, left + 1] * across for n in (top, top + 1))
    return upper * (1 - down) + lower * down


def centres(side):
    return np.meshgrid(*[np.arange(side) + 0.5] * 2)


def expected(pixels, name, glow, blur=0.0, time=0.0):
    sharp, side = pixels / 255, len(pixels)
    small, (x, y) = sharp.reshape(side // 4, 4, side // 4, 4, 3).mean(axis=(1, 3)), centres(side // 4)
    taps = list(zip((-2.5, -0.5, 0.5, 2.5), (1 / 8, 3 / 8, 3 / 8, 1 / 8), strict=True))
    small = sum(weight * bilinear(small, x + tap, y) for tap, weight in taps)
    small = sum(weight * bilinear(small, x, y + tap) for tap, weight in taps)
    x, y = centres(side)
    if name == "underwater":
        turned = (x + 1j * y) * np.exp(1j * np.radians(10)) / 128
        x = x + 3 * np.sin(2 * np.pi * (turned.real + 1000 * time / 3174))
        y = y + 3 * np.sin(2 * np.pi * (turned.imag * 0.88 + 1000 * time / 2805))
        blur = max(blur, 84 / 255)
    sharp, soft = bilinear(sharp, x, y), bilinear(small, x / 4, y / 4)
    if name == "death":
        grey = ((sharp + glow * soft**2) @ (0.299, 0.587, 0.144)).clip(0, 1)[..., None]
        return np.minimum(255 * grey + np.multiply((83, 147, 168), 4 * grey * (1 - grey)), 255)
    return 255 * np.minimum(sharp + (soft - sharp) * blur + glow * soft**2, 1)


@pytest.mark.parametrize(
    ("name", "glow", "blur"),
    [("glow", 0.65, 0), ("glow", 0, 1), ("underwater", 1, 0), ("underwater", 0.2, 0.6), ("death", 0.8, 0.5)],
)
@pytest.mark.parametrize("samples", [0, 4])
def test_each_effect_is_its_formula(device, name, glow, blur, samples):
    scene = showing(blocks(), gx.ScreenEffect(name, glow=glow, blur=blur))
    with device.render_to(gx.Texture("Abgr8888", (64, 64)), samples=samples):
        picture = gx.photograph(device, pickle.loads(pickle.dumps(scene)), 7.3)
    assert_close(picture[..., :3], expected(blocks(), name, glow, blur, 7.3), TOLERANCE)


@pytest.mark.parametrize("name", ["glow", "underwater", "death"])
def test_an_effect_keeps_to_its_viewport_and_leaves_alpha_and_depth(device, name):
    device.clear((1, 1, 1, 0.2))
    device.viewport = device.scissor = (21, 10, 32, 32)
    gx.draw_scene(device, showing(blocks(32)))
    before, depth = device.read(), device.read_depth()
    gx.draw_scene(device, showing(blocks(32), gx.ScreenEffect(name)))
    after = device.read()
    assert_close(after[10:42, 21:53, :3], expected(blocks(32), name, 0.5), TOLERANCE)
    after[10:42, 21:53, :3] = before[10:42, 21:53, :3]
    assert np.array_equal(after, before) and np.array_equal(device.read_depth(), depth)


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (37, 5)])
def test_any_size_will_do(device, size):
    with device.render_to(gx.Texture("Abgr8888", size)):
        picture = gx.photograph(device, gx.Scene(background=(0.4,) * 3, effects=[gx.ScreenEffect(glow=1)]))
    assert_close(picture[..., :3], 255 * (0.4 + 0.4**2), 1)


@pytest.mark.parametrize("name", ["glow", "death"])
def test_in_a_transparent_picture_what_is_solid_stays_solid(device, name):
    pixels = np.full((64, 64, 3), 100, np.uint8)
    scene = replace(
        showing(pixels, gx.ScreenEffect(name)), camera=replace(FLAT, fov=np.degrees(2 * np.arctan(2)))
    )
    picture = gx.photograph(device, scene, transparent=True)
    over_black = gx.photograph(device, replace(scene, background=(0, 0, 0)))
    assert (picture[16:48, 16:48, 3] == 255).all() and picture[0, 0, 3] == 0
    assert_close(picture[..., :3] / 255 * picture[..., 3:], over_black[..., :3], 1)


def test_under_a_sky_the_light_gives_the_glow_and_water_the_waves(device):
    tables = light_tables([light([1, 2, 1, 1, 1])], [params(glow=0.2), params(glow=0.8)])
    scene = gx.under_sky(showing(blocks()), sky=gx.Sky(tables, 0))
    assert_close(gx.photograph(device, scene)[..., :3], expected(blocks(), "glow", 0.2), TOLERANCE)
    sunk = replace(scene, water=gx.Water(2, detail=0))
    assert_close(
        gx.photograph(device, sunk, 1)[..., :3], expected(blocks(), "underwater", 0.8, 0, 1), TOLERANCE
    )
    dead = gx.with_effect(scene, "Death")
    assert_close(gx.photograph(device, dead)[..., :3], expected(blocks(), "death", 0.2), TOLERANCE)
    assert np.array_equal(gx.photograph(device, gx.with_effect(dead, "none"))[..., :3], blocks())
    assert (scene.sky.effect, dead.sky.effect) == ("glow", "death")


def test_one_effect_takes_the_place_of_another_and_other_functions_stay():
    scene = gx.with_effect(gx.with_effect(gx.Scene(effects=[print]), "death"), "glow")
    assert scene.effects == (print, gx.ScreenEffect("glow"))
    outdoors = gx.under_sky(gx.with_effect(scene, "death"))
    assert outdoors.sky.effect == "death" and outdoors.effects[-1] is print


def test_a_probe_sees_the_effect(shared_device):
    assert_probes_match(showing(blocks(), gx.ScreenEffect("underwater")), pixels=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "drunk"}, "one of glow, underwater, death, none"),
        ({"name": 1}, "one of"),
        ({"blur": 2}, "blur"),
    ],
)
def test_a_bad_effect_is_refused(options, message):
    with pytest.raises(gx.GxError, match=message):
        gx.ScreenEffect(**options)
