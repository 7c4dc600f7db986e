"""Merged draws against the same draws made one at a time. Mesa judges both in test_against_fixed_function."""

import gc
import tracemalloc

import numpy as np
import pytest
from pyglm import glm

import renderer as gx
from renderer.gl.merging import stream
from renderer.gl.merging.groups import DUAL_SOURCE
from renderer.gl.programs.source import FETCH_COLOR, FETCH_DEPTH
from renderer.gl.resources import array_textures
from tests.support import random_frames
from tests.support.drawing import (
    CORNERS,
    assert_close,
    merging_tolerance,
    nearest,
    noise,
    place,
    quad,
    shown,
    solid,
    submitted,
    unmerged,
)
from tests.support.environment import ROOT, needs_mesa_variables, python
from tests.support.random_frames import CLEAR


def gl_draws_of(device, draws):
    """How many GL draws `submit` makes, having checked its colour and depth."""
    expected, depth = unmerged(device, *draws, clear=CLEAR), device.read_depth()
    device.reset_counters()
    assert_close(submitted(device, *draws, clear=CLEAR), expected, merging_tolerance(device))
    assert np.array_equal(device.read_depth(), depth)
    return device.counters.gl_draws


def scattered(rng, looks, count=200, meshes=None):
    meshes = meshes or [quad(color=noise(rng, 4) | 128) for _ in range(3)]
    pick = random_frames.pick
    return [(pick(rng, meshes), pick(rng, looks), place(*rng.uniform(-1, 1, 3), 0.2)) for _ in range(count)]


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.mark.parametrize("client", gx.Client)
def test_deep_stacks_of_every_blend(device, rng, client):
    device.client = client
    textures = [gx.Texture.from_array(noise(rng, 8, 8)) for _ in range(4)]
    looks = [
        gx.Material(blend, [gx.Stage(textures[blend % 4])], constant_alpha=0.3, depth_test=False)
        for blend in [*client.blends, *[gx.EGxBlend.Mod2x] * 4]
    ]
    assert gl_draws_of(device, scattered(rng, looks, 2600)) < 1600


def test_ever_changing_lists_stop_compiling_programs(device, rng):
    texture, blends = gx.Texture.from_array(noise(rng, 4, 4)), [0, 2, 3, 4, 7, 8, 9, 10, 11, 12, 13]
    with gx.Device.offscreen((64, 64)) as fresh:
        for _ in range(10):
            looks = [
                gx.Material(blend, [nearest(texture, rng.integers(8))], alpha_ref=9, constant_alpha=0.3)
                for blend in rng.choice(blends, 3, replace=False)
            ]
            draws = scattered(rng, looks)
            singly = unmerged(device, *draws, clear=CLEAR)
            assert_close(submitted(fresh, *draws, clear=CLEAR), singly, merging_tolerance(device))
        # One program chooses among all the ops. A list whose materials agree in one gets a simpler one.
        assert (fresh.counters.gl_draws, fresh.counters.programs_compiled) == (10, 3)


def test_with_framebuffer_fetch_every_state_is_one_gl_draw(device, rng):
    with device._bound() as resources:
        if not {FETCH_COLOR, FETCH_DEPTH} <= resources.context.extensions:
            pytest.skip("the driver has no framebuffer fetch")
    looks = [
        gx.Material(
            blend, [nearest(solid(*noise(rng)))], depth_write=blend < 2, cull=blend % 3, depth_func=blend % 4
        )
        for blend in range(14)
    ]
    assert gl_draws_of(device, scattered(rng, looks)) == 1


@pytest.mark.parametrize("filter", gx.EGxTexFilter)
@pytest.mark.parametrize("wrap", ["Clamp", "Wrap", ("Clamp", "Wrap")])
def test_pictures_of_many_sizes_share_one_sampler(device, rng, filter, wrap):
    sizes = [(1, 1), (2, 32), (16, 4), (32, 32), (64, 16)]
    textures = [gx.Texture.from_array(noise(rng, *size)) for size in sizes]
    textures.append(gx.Texture("Dxt5", (8, 8), [rng.bytes(n) for n in (64, 16, 16, 16)]))
    looks = [
        gx.Material(stages=[gx.Stage(t, filter=filter, wrap=wrap, matrix=place(-0.3, -0.2, scale=1.7))])
        for t in textures
    ]
    assert gl_draws_of(device, scattered(rng, looks)) == 1


def test_a_list_that_is_built_again_is_not_planned_again(device, rng):
    draws = scattered(rng, [gx.Material(color=tuple(rng.random(3))) for _ in range(3)])
    first = submitted(device, *draws)
    device.reset_counters()
    assert np.array_equal(submitted(device, *draws), first) and np.array_equal(shown(device, *draws), first)
    assert (device.counters.uploads, device.counters.gl_draws) == (0, 2)


def test_dxt_stays_compressed_and_is_not_read_back(rng, shared_device, monkeypatch):
    textures = [gx.Texture("Dxt5", (8, 8), [rng.bytes(n) for n in (64, 16, 16, 16)]) for _ in range(9)]
    with gx.Device.offscreen((64, 64)) as device:
        resources = device._session.resources
        resources.context.keeps_dxt = True
        for name in ("GetTexImage", "GetCompressedTexImage"):
            monkeypatch.setattr(resources.context.gl, name, lambda *_: pytest.fail("read back"))
        assert gl_draws_of(device, scattered(rng, [gx.Material(stages=[gx.Stage(t)]) for t in textures])) == 1
        (array,) = resources.extra(array_textures.TextureArrays)._arrays.values()
        assert array.nbytes == 16 * 112  # it doubles as it fills


def test_multisampling_shows_no_seams(shared_device):
    tile = quad(color=[(255, 255, 255, 0), (255, 255, 255, 255)] * 2)
    floor = np.array(glm.rotate(0.3, glm.vec3(0, 0, 1))) @ place(scale=1 / 16)
    tiles = [
        (tile, gx.Material(), floor @ place(2 * x, 2 * y)) for x in range(-12, 12) for y in range(-12, 12)
    ]
    with gx.Device.offscreen((96, 96), max_samples=4) as device:
        assert gl_draws_of(device, [*tiles, (tile, gx.Material("AlphaKey"), place(9, 9))]) == 1


def test_a_projective_stage_does_not_move_its_neighbours_texels(device, rng):
    texture, tiled = gx.Texture.from_array(noise(rng, 256, 256)), place(scale=300)
    slanted = tiled.copy()
    slanted[3, 0] = 0.1
    looks = [
        gx.Material(stages=[nearest(texture, wrap="Wrap", matrix=m)], cull=False) for m in (tiled, slanted)
    ]
    for name, matrix in random_frames.perspective(rng).items():
        setattr(device, name, matrix)
    assert gl_draws_of(device, [(quad(), look, random_frames.tumbled(rng, 0.2)) for look in looks * 70]) == 1


def test_textures_that_get_no_page(device, rng):
    drawn = gx.Texture("Abgr8888", (64, 64))
    submitted(device, (quad(), gx.Material(stages=[nearest(gx.Texture.from_array(noise(rng, 4, 4)))])))
    device.capture(drawn)
    odd = [
        drawn,
        gx.Texture.from_array(noise(rng, 2, 1024)),
        gx.Texture.from_array(noise(rng, 6, 2, 2), target="CubeMap"),
        gx.Texture.from_array(noise(rng, 2, 2, 2), target="Volume"),
        gx.Texture("R32F", (2, 2), rng.random(4).astype("<f4")),
        solid(9, 99, 199, 255),
    ]
    looks = [gx.Material(stages=[gx.Stage(t, texgen=g)]) for t in odd for g in ("Off", "Object")]
    assert gl_draws_of(device, scattered(rng, looks, 400)) < 300


def test_past_the_memory_budget_the_picture_is_the_same(rng, monkeypatch, shared_device):
    monkeypatch.setattr(array_textures, "TOTAL_BYTES", 16 * 16 * 4)
    monkeypatch.setattr(array_textures, "ONE_SIZE_BYTES", 0)
    textures = [gx.Texture.from_array(noise(rng, side, side)) for side in [2, 4, 16] * 6]
    with gx.Device.offscreen((64, 64)) as device:
        assert gl_draws_of(device, scattered(rng, [gx.Material(stages=[nearest(t)]) for t in textures])) > 1


def test_pictures_of_hundreds_of_sizes_are_shelved_in_linear_time(device, rng, monkeypatch):
    sized, size = [], array_textures.LayerFormat.size
    monkeypatch.setattr(
        array_textures.LayerFormat, "size", lambda *arguments: sized.append(1) or size(*arguments)
    )
    looks = [gx.Material(stages=[nearest(gx.Texture.from_array(noise(rng, 3, n)))]) for n in range(1, 301)]
    gl_draws_of(device, [(quad(), look, place(*rng.uniform(-1, 1, 3), 0.1)) for look in looks])
    assert 300 <= len(sized) < 300 * 10


def test_ever_new_ranges_of_one_mesh_do_not_pile_up(device, rng):
    mesh, kept = gx.Mesh.from_arrays(rng.uniform(-1, 1, (7000, 3))), []
    tracemalloc.start()
    for start in range(0, 4800, 1200):
        submitted(device, *[(mesh, gx.Material(), place(scale=0.1), start + n, 30) for n in range(1200)])
        gc.collect()
        kept.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert kept[-1] < 2 * kept[0]


def test_a_very_long_list_merges_only_its_smallest_meshes(device, rng, monkeypatch):
    monkeypatch.setattr(stream, "INDICES_A_LIST", 400 * 50)
    looks = [gx.Material(color=tuple(rng.random(3))) for _ in range(20)]
    larger = scattered(rng, looks, 200, [quad(position=CORNERS / 4, indices=[0, 1, 2] * 20)])
    assert gl_draws_of(device, larger) == 1
    assert 150 < gl_draws_of(device, larger + scattered(rng, looks, 200)) <= 201


def test_nothing_is_merged_with_the_fewest_vertex_outputs_that_gl_allows(device, rng, monkeypatch):
    with device._bound() as resources:
        monkeypatch.setitem(resources.context.limits, "GL_MAX_VERTEX_OUTPUT_COMPONENTS", 64)
        monkeypatch.setattr(resources.context, "pools", False)
    assert gl_draws_of(device, scattered(rng, [gx.Material(color=(n, 1, 1)) for n in (0, 1)])) > 100


def test_pages_are_reused_as_textures_come_and_go(device, rng):
    kept = []
    for _ in range(6):
        kept = kept[::2] + [gx.Material(stages=[nearest(solid(*noise(rng), side=4))]) for _ in range(5)]
        assert gl_draws_of(device, scattered(rng, kept)) == 1


def test_large_draws_that_hide_each_other_are_not_merged_in_software(device, rng):
    looks = [gx.Material(color=tuple(rng.random(3)), depth_write=write) for write in (True, False)]
    draws = [(*draw[:2], draw[2] @ place(scale=(5, 5, 1))) for draw in scattered(rng, looks)]
    assert (gl_draws_of(device, draws) > 150) == device.info["software"]


def test_one_list_drawn_in_many_ways(device, rng):
    draws = gx.DrawList(scattered(rng, [gx.Material(color=tuple(rng.random(3))) for _ in range(3)]))
    for count in [0, 1, 2, 3, 4, 0, 4, 1]:
        device.lights = [gx.Light(direction=(0, 0, -1), diffuse=(0.2, 0.2, 0.2))] * count
        device.clear()
        device.submit(draws)
        assert_close(device.read(), unmerged(device, *draws))


def test_draws_that_cannot_merge_keep_their_place(device, rng):
    large = gx.Mesh.from_arrays(rng.uniform(-1, 1, (300, 3)), color=noise(rng, 300))
    lines = gx.Mesh.from_arrays(rng.uniform(-1, 1, (4, 3)), primitive="LineStrip")
    white = gx.Stage(None, "Add")
    looks = [gx.Material("Alpha", [nearest(solid(*noise(rng)))], depth_test=False) for _ in range(6)]
    looks.append(gx.Material("Alpha", [white], depth_test=False))
    draws = scattered(rng, looks, 400, [large, lines, *[quad()] * 8])
    assert 50 < gl_draws_of(device, draws) < 300


@pytest.mark.parametrize("seed", range(2))
def test_multisampled_random_frames(device, rng, seed):
    """The draws are turned, so that their edges cut through pixels."""
    draws = [
        (*draw[:2], random_frames.tumbled(rng, 0.2)) for draw in random_frames.frame(seed, 300, materials=6)
    ]
    with device.render_to(gx.Texture("Abgr8888", (32, 32)), samples=min(4, device.info["max_samples"])):
        assert gl_draws_of(device, draws) < 300


def test_a_float_target(device):
    draws = random_frames.frame(3, 300)
    with device.render_to(gx.Texture("R32F", (32, 32))):
        assert np.allclose(submitted(device, *draws), unmerged(device, *draws), atol=1e-3)


@needs_mesa_variables
def test_on_opengl_3_3_without_framebuffer_fetch(mesa):
    """The comparisons again, on the baseline, where merged draws blend through a second output."""
    baseline = {
        "MESA_GL_VERSION_OVERRIDE": "3.3",
        "MESA_EXTENSION_OVERRIDE": f"-{FETCH_COLOR} -{FETCH_DEPTH} -GL_ARB_ES2_compatibility",
    }
    version = python("-c", "import renderer; print(renderer.Device.offscreen().info['version'])", **baseline)
    if "Mesa" not in version.stdout:
        pytest.skip("only Mesa can be held to 3.3")
    assert version.stdout.startswith("3.3")
    files = [
        f"tests/gl/test_{name}.py" for name in ("against_fixed_function", "merging", "textures", "device")
    ]
    files += ["tests/gl/test_pooling.py", "tests/world/test_drivers.py"]
    result = python("-m", "pytest", "-q", *files, "-k", "not opengl_3_3", cwd=ROOT, timeout=1200, **baseline)
    assert result.returncode == 0, result.stdout[-3000:]


def test_a_gpu_gets_no_fetch_and_no_second_output_with_blending_off(shared_device, rng):
    looks = [gx.Material(), gx.Material("Alpha", depth_write=False), gx.Material("Add", depth_write=False)]
    with gx.Device.offscreen((64, 64)) as device:
        resources = device._session.resources
        resources.context.software = False
        assert device.info["merging"] == "dual-source blending, without depth fetch"
        gl_draws_of(device, scattered(rng, looks))
        keys = {program: key for key, program in resources.programs._alive.items()}
        states = resources.spare_plans[-1]._states
        seen = {(bool(keys[each.program].output.blends), each.raster.blend_factors) for each in states}
        assert seen == {(True, DUAL_SOURCE)}
