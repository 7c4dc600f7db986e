"""Every picture here is drawn twice, by us and by Mesa's fixed-function pipeline, and compared in RGBA."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer import GL, TexOpRow
from tests.support import random_frames
from tests.support import specification as spec
from tests.support.drawing import (
    CORNERS,
    TRIANGLES,
    assert_close,
    merging_tolerance,
    nearest,
    noise,
    place,
    quad,
    shown,
    submitted,
)
from tests.support.random_frames import CLEAR, client_bytes

CLIENTS = ["LEGION", "CATACLYSM", "WRATH"]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def agree(device, mesa):
    def check(draws, client="LEGION", edge_pixels=0, **settings):
        draws = [(*draw, None)[:3] for draw in draws]
        expected = mesa.frame(draws, CLEAR, client=client, **settings)
        assert len(np.unique(expected.reshape(-1, 4), axis=0)) > 1, "the scene shows nothing"
        device.client = client
        for name, value in settings.items():
            setattr(device, name, value)
        tolerance = merging_tolerance(device) if len(draws) > 100 else 2
        for way in (shown, submitted):
            assert_close(way(device, *draws, clear=CLEAR), expected, tolerance, edge_pixels=edge_pixels)

    return check


def picture(rng, *shape):
    return gx.Texture.from_array(noise(rng, *shape or (64, 64)))


def gradient(rng, *shape, target="2d"):
    """Smooth, so that a coordinate that is off by a rounding error changes nothing."""
    steps = np.stack(np.meshgrid(*(np.linspace(0, 1, n) for n in shape), indexing="ij"), axis=-1)
    waves = np.sin(steps @ rng.uniform(1, 3, (len(shape), 4)) + rng.uniform(0, 6, 4))
    return gx.Texture.from_array(0.5 + 0.5 * waves, target=target)


@pytest.mark.parametrize(("client", "blend"), [(c, b) for c in CLIENTS for b in spec.blends_of(c)])
def test_blend(agree, rng, client, blend):
    source = noise(rng, 64, 64)
    source[..., 3] = (np.arange(64 * 64) % 256).reshape(64, 64)  # both sides of every alpha reference
    over = gx.Material(blend, [nearest(gx.Texture.from_array(source))], constant_alpha=0.3)
    # The last draw lies behind, so it shows where the alpha test kept the depth from being written.
    probe = gx.Material("NoAlphaAdd", color=(0.1, 0, 0, 1)), place(z=0.25)
    under = gx.Material(stages=[nearest(picture(rng))]), place(z=0.5)
    agree([(quad(), *under), (quad(), over), (quad(), *probe)], client)


@pytest.mark.parametrize(("first", "second"), list(itertools.product(spec.TEX_BLENDS, repeat=2)))
def test_pair_of_texture_blends(agree, rng, first, second):
    stages = [nearest(picture(rng), first), nearest(picture(rng), second)]
    agree([(quad(color=noise(rng, 4)), gx.Material(stages=stages))])


@pytest.mark.parametrize(("color", "alpha"), list(itertools.product(spec.TEX_OPS, repeat=2)))
def test_separate_ops(agree, rng, color, alpha):
    stage = nearest(picture(rng), color_op=color, alpha_op=alpha)
    agree([(quad(color=noise(rng, 4)), gx.Material(stages=[stage]))])


def test_four_stages_clamp_after_each(agree, rng):
    stages = [nearest(picture(rng), blend) for blend in ("Add", "Mod", "Mod2x", "Fade")]
    agree([(quad(color=noise(rng, 4), tc1=[(0, 0), (0, 1), (1, 0), (1, 1)]), gx.Material(stages=stages))])


@pytest.mark.parametrize(
    "row",
    [
        TexOpRow(GL.INTERPOLATE, 1, GL.PREVIOUS, GL.TEXTURE, GL.PREVIOUS),
        TexOpRow(GL.MODULATE, 4, GL.CONSTANT, GL.TEXTURE),
        TexOpRow(GL.ADD, 2, GL.TEXTURE0, GL.CONSTANT),
        TexOpRow(GL.MODULATE_ADD, 1, GL.PRIMARY_COLOR, GL.TEXTURE1, GL.TEXTURE0),
    ],
)
def test_rows_that_users_write(agree, rng, row):
    own = nearest(picture(rng), color_op=row, alpha_op=row, constant=(0.1, 0.2, 0.15, 0.2))
    agree([(quad(color=noise(rng, 4)), gx.Material(stages=[nearest(picture(rng)), own]))])


@pytest.mark.parametrize("format", spec.VERTEX_FORMATS)
@pytest.mark.parametrize("lit", [False, True])
def test_vertex_format(agree, rng, format, lit):
    mesh = gx.Mesh(format, client_bytes(rng, format, CORNERS * 0.75), TRIANGLES)
    stages = [gx.Stage(gradient(rng, 16, 16), blend) for blend in ("Mod2x", "Mod", "Fade")]
    lights = [gx.Light(direction=(-1, -2, -3), ambient=(0.1, 0.2, 0.3))] if lit else None
    agree([(mesh, gx.Material(stages=stages))], lights=lights)


@pytest.mark.parametrize("primitive", gx.EGxPrim)
@pytest.mark.parametrize("indexed", [None, np.uint16, np.uint32])
def test_primitive(agree, rng, primitive, indexed):
    positions = (rng.integers(-30, 30, (12, 3)) + 0.375) / 32
    indices = indexed and rng.permutation(12).astype(indexed)
    mesh = gx.Mesh.from_arrays(positions, color=noise(rng, 12), indices=indices, primitive=primitive)
    agree([(mesh, gx.Material(cull=False, depth_test=False))])


@pytest.mark.parametrize("texgen", gx.EGxTexGen)
@pytest.mark.parametrize("target", ["2d", "Volume"])
@pytest.mark.parametrize("projective", [False, True])
def test_texgen_and_matrix(agree, rng, texgen, target, projective):
    mesh = quad(normal=rng.normal(size=(4, 3)) * 0.5 + (0, 0, 1))
    matrix = place(0.4, 0.5, 1.2 if texgen.name == "Eye" else 0.4, 0.2) + rng.uniform(-0.04, 0.04, (4, 4))
    matrix[3] = (0.05, -0.04, 0.02, 1.1) if projective else (0, 0, 0, 1)
    texture = gradient(rng, *[16] * (3 if target == "Volume" else 2), target=target)
    material = gx.Material(stages=[gx.Stage(texture, texgen=texgen, matrix=matrix)], cull=False)
    agree([(mesh, material, random_frames.tumbled(rng, 1))], **random_frames.perspective(rng))


@pytest.mark.parametrize("texgen", ["World", "Eye"])
def test_texgen_leaves_q_at_1_under_a_projective_transform(agree, rng, texgen):
    stage = gx.Stage(gradient(rng, 16, 16), texgen=texgen, matrix=place(0.4, 0.4, 0, 0.3))
    agree([(quad(), gx.Material(stages=[stage]), np.diag([1, 1, 1, 2]))])


def test_cube_map_reflection(agree, rng):
    faces = gx.Texture.from_array(np.broadcast_to(noise(rng, 6, 1, 1), (6, 4, 4, 4)), target="CubeMap")
    mesh = quad(normal=CORNERS * 1.5 + (0.1, 0.2, 1))
    material = gx.Material(stages=[gx.Stage(faces, texgen="Reflection")])
    agree([(mesh, material)], **random_frames.perspective(rng))


@pytest.mark.parametrize("filter", [f for f in gx.EGxTexFilter if f.name != "Anisotropic"])
@pytest.mark.parametrize("stored", [1, 3, 7])
def test_filter(agree, rng, filter, stored):
    texture = gx.Texture("Abgr8888", (64, 64), [noise(rng, 64 >> n, 64 >> n) for n in range(stored)])
    stage = gx.Stage(texture, filter=filter, wrap=("Wrap", "Clamp"), matrix=place(0.013, -0.4, 0, 2.75))
    agree([(quad(), gx.Material(stages=[stage]))])


@pytest.mark.parametrize("offset", [(0, -64), (0, 64), (-1, 0), (1, 0)])
def test_polygon_offset(agree, offset):
    slope = quad(position=CORNERS * 0.75 + CORNERS[:, :1] * (0, 0, 0.25))
    agree(
        [(slope, gx.Material(color=(1, 0, 0))), (slope, gx.Material(color=(0, 1, 0), polygon_offset=offset))]
    )


@pytest.mark.parametrize("seed", range(12))
def test_random_frame(agree, device, seed):
    client = CLIENTS[seed % 3]
    agree(random_frames.frame(seed, 30, client), client)
    assert device.counters.gl_draws < device.counters.draws


@pytest.mark.parametrize("seed", range(100, 118))
def test_random_frame_that_merges(agree, device, seed):
    client = CLIENTS[seed % 3]
    sides = [(8,), (1, 4, 16, 32), (3, 8, 12)][seed // 3 % 3]
    agree(random_frames.frame(seed, 300, client, sides=sides, stages=2 + seed % 2 * 2), client)
    assert device.counters.gl_draws < 0.8 * device.counters.draws


@pytest.mark.parametrize("seed", range(16))
def test_random_lights_and_fog(agree, seed):
    rng = np.random.default_rng(seed)
    count = 8 if seed % 2 else 160  # the longer lists merge
    shapes = [
        quad(normal=rng.normal(size=(4, 3)) + np.array((0, 0, 1)), color=noise(rng, 4)) for _ in range(3)
    ]
    base = gx.Material(stages=[gx.Stage(gradient(rng, 8, 8))], cull=False, alpha_ref=0)
    looks = [
        replace(
            base,
            blend=blend,
            lit=rng.random() < 0.8,
            fogged=rng.random() < 0.8,
            emissive=tuple(rng.uniform(0, 0.2, 3)),
            specular=tuple(rng.uniform(0, 1, 3) * (rng.random() < 0.6)),
            shininess=rng.integers(1, 40),  # at 0, Mesa's shortcut for point lights departs from OpenGL
        )
        for blend in ["Opaque", "Opaque", *rng.choice(list(spec.BLENDS), 4)]
    ]
    pick, tumbled = random_frames.pick, random_frames.tumbled
    draws = [(pick(rng, shapes), pick(rng, looks), tumbled(rng, 2 / count**0.5)) for _ in range(count)]
    fog = gx.Fog(3, 9, tuple(rng.uniform(0, 1, 3))) if seed % 3 else None
    agree(draws, edge_pixels=2, lights=random_frames.lights(rng), fog=fog, **random_frames.perspective(rng))


@pytest.mark.parametrize("blend", spec.BLENDS)
def test_fog_colour_of_each_blend(agree, rng, blend):
    slope = quad(position=CORNERS + (CORNERS[:, :1] + 1) * (0, 0, -0.5), color=(200, 120, 40, 160))
    under = gx.Material(stages=[nearest(picture(rng))], fogged=False, depth_write=False)
    agree(
        [(quad(), under), (slope, gx.Material(blend, constant_alpha=0.4))],
        fog=gx.Fog(0.2, 0.8, (0.3, 0.6, 0.9)),
    )
