"""Every M2 pixel and vertex shader on the device, against arithmetic and against Mesa's fixed function."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.support.drawing import assert_close, nearest, noise, quad, shown
from tests.support.m2_references import FIXED_FUNCTION, m2_pixels, mix

SIDE = 64
RANDOM = np.random.default_rng(5)
PICTURES = [noise(RANDOM, SIDE, SIDE) for _ in range(4)]
t, u, v, m = (picture[..., :3] / 255 for picture in PICTURES)
ta, ua, va, ma = (picture[..., 3:] / 255 for picture in PICTURES)
c, a = np.array([0.9, 0.5, 0.7]), 0.6
w0, w1, w2 = 0.8, 0.35, 1.3
g0, g1, g2, K = np.array([[0.2, 0.9, 0.5], [1, 0.4, 0.1], [0.3, 0.6, 0.8], [0.9, 0.8, 1.4]])
Ka = 0.75
CONSTANTS = {
    "texture_weights": (w0, w1, w2, 1),
    "guild_background": g0,
    "guild_emblem": g1,
    "guild_border": g2,
    "constant_color": (*K, Ka),
}
EXPECTED = m2_pixels(np.array([*c, a]), [picture / 255 for picture in PICTURES], CONSTANTS)


@pytest.fixture
def device(shared_device):
    """Larger than that of the other model tests."""
    with shared_device.preserved():
        yield shared_device


def material(name, pictures, vertex=None, **constants):
    stages = [nearest(gx.Texture.from_array(picture)) for picture in pictures]
    return gx.Material("Opaque", stages, (*c, a), shader=gx.m2_shader(name, vertex), constants=constants)


def as_bytes(color, alpha):
    shape = SIDE, SIDE
    return (
        np.dstack([np.broadcast_to(color, (*shape, 3)), np.broadcast_to(alpha, (*shape, 1))]).clip(0, 1) * 255
    )


def test_the_table_has_the_clients_numbers_and_no_shader_goes_untested():
    rows = gx.tables()["m2pixel"]
    assert {row["name"].removeprefix("Combiners_"): row["textures"] for row in rows} == {
        name: textures for name, (textures, *_) in EXPECTED.items()
    }
    assert [gx.m2_shader(number) for number in range(37)] == [gx.m2_shader(name) for name in EXPECTED][:37]
    assert [row["name"].removeprefix("Diffuse_") for row in gx.tables()["m2vertex"]] == list(COORDS)


@pytest.mark.parametrize("name", EXPECTED)
def test_pixel_shader(device, name):
    textures, color, alpha = EXPECTED[name]
    drawn = shown(device, (quad(), material(name, PICTURES[:textures], **CONSTANTS)))
    assert_close(drawn, as_bytes(color, alpha), 1)  # rounding to a byte, in either direction


@pytest.mark.parametrize("name", ["Mod_Dual_Crossfade", "Mod_Masked_Dual_Crossfade"])
def test_a_crossfade_takes_each_weight_in_turn(device, name):
    drawn = shown(
        device, (quad(), material(name, PICTURES[: EXPECTED[name][0]], texture_weights=(1, w1, w0, 1)))
    )
    alpha = mix(mix(ta, ua, w1), va, w0) * (ma if "Masked" in name else 1)
    assert_close(drawn, as_bytes(c * mix(mix(t, u, w1), v, w0), a * alpha), 1)


@pytest.mark.parametrize(
    "row", [row for row in gx.tables()["m2pixel"] if row["neutral"]], ids=lambda r: r["name"]
)
def test_the_neutral_texels_leave_the_first_texture_as_it_is(device, row):
    later = [
        PICTURES[0] if texel is None else np.full((1, 1, 4), texel, np.uint8) for texel in row["neutral"]
    ]
    drawn = shown(
        device, (quad(), material(row["name"], [PICTURES[0], *later], texture_weights=(0, 1, 1, 1)))
    )
    alone = {"Combiners_Add_Mod": c + t, "Combiners_Mod2x_Mod2x": 2 * c * t}.get(row["name"], c * t)
    assert_close(drawn[..., :3], as_bytes(alone, 1)[..., :3], 2)  # a grey byte is 128 / 255, not a half


@pytest.mark.parametrize("name", FIXED_FUNCTION)
def test_against_fixed_function(device, mesa, name):
    pictures = [PICTURES[0] // 3, *PICTURES[1:]]  # so that no stage before the last has anything to clamp
    shaded = replace(material(name, pictures[: EXPECTED[name][0]]), color=(0.6, 0.3, 0.5, a))
    textures = map(gx.Texture.from_array, pictures)
    stages = [nearest(texture, **each) for texture, each in zip(textures, FIXED_FUNCTION[name], strict=False)]
    expected = mesa.frame([(quad(), gx.Material("Opaque", stages, shaded.color), None)], (0, 0, 0, 0))
    assert_close(shown(device, (quad(), shaded)), expected)


# For each texture, its coordinates. A digit before a set is the number of the texture whose matrix moves it.
COORDS = {
    "T1": "0T1",
    "T2": "0T2",
    "Env": "Env",
    "T1_T1": "0T1 0T1",
    "T1_T2": "0T1 1T2",
    "T1_Env": "0T1 Env",
    "Env_T1": "Env 0T1",
    "Env_T2": "Env 1T2",
    "Env_Env": "Env Env",
    "T1_Env_T1": "0T1 Env 0T1",
    "T1_Env_T2": "0T1 Env 2T2",
    "T1_T1_T1": "0T1 0T1 0T1",
    "T1_T2_T1": "0T1 1T2 0T1",
    "T1_T1_T1_T2": "0T1 0T1 0T1 3T2",
    "T1_T2_T3": "0T1 1T2 1T2",
    "Color_T1_T2_T3": "0T1 1T2 1T2",
    "EdgeFade_T1": "0T1",
    "EdgeFade_Env": "Env",
    "EdgeFade_T1_T2": "0T1 1T2",
}


@pytest.mark.parametrize("name", COORDS)
def test_vertex_shader(device, name):
    """A quad far down -z, so that all four corners are seen along the same line."""
    sets, normal = {"T1": (0.1, 0.3), "T2": (0.5, 0.2)}, np.array([0.48, -0.64, 0.6])
    matrices = np.tile(np.eye(4), (4, 1, 1))
    matrices[:, :2, [0, 1, 3]] = np.random.default_rng(3).uniform(0, 0.6, (4, 2, 3))
    reflected = np.array([0, 0, -1]) + 2 * normal[2] * normal + (0, 0, 1)
    expected = [
        0.5 - 0.5 * reflected[:2] / np.linalg.norm(reflected)
        if word == "Env"
        else (matrices[int(word[0])] @ (*sets[word[1:]], 0, 1))[:2]
        for word in COORDS[name].split()
    ]
    source = """Shaded shade() {
        vec4 coords[4] = vec4[](coord0, coord1, coord2, coord3);
        return Shaded(vec3(0.0), coords[int(gl_FragCoord.x) % 4].xyz, 1.0);
    }"""
    shader = replace(gx.m2_shader("Mod", name), source=source, name="shade")
    stages = [gx.Stage(None, matrix=matrix) for matrix in matrices]
    mesh = quad(normal=[normal] * 4, tc=[sets["T1"]] * 4, tc1=[sets["T2"]] * 4)
    camera = gx.Camera((0, 0, 5000), up=(0, 1, 0), fov=0.01, orthographic=True)
    device.view, device.projection = camera.view, camera.projection(1)
    row = shown(device, (mesh, gx.Material(stages=stages, shader=shader)))[32]
    assert_close(row[: len(expected), :2], np.multiply(expected, 255), 1)
    assert row[0, 3] == pytest.approx(255 * (2.7 * 0.6**2 - 0.4 if "EdgeFade" in name else 1), abs=1)


def test_shaders_are_values_and_wrong_names_are_refused():
    assert pickle.loads(pickle.dumps(gx.m2_shader(13))) == gx.m2_shader("combiners_opaque_addalpha", "t1_t1")
    with pytest.raises(gx.GxError, match="37 is no M2 pixel shader"):
        gx.m2_shader(37)
    with pytest.raises(gx.GxError, match="'T3' is no M2 vertex shader"):
        gx.m2_shader(0, "T3")
