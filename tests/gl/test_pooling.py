"""Multi-draws, and the loop over the same commands, against the same draws made one at a time."""

import gc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.gl.pooling import storage
from renderer.gl.pooling.pools import Pools
from renderer.gl.programs import program
from renderer.spans import SpanAllocator
from tests.support import random_frames
from tests.support.drawing import assert_close, noise, place, quad, solid, submitted, unmerged
from tests.support.pooling import WAYS, device_drawing_by
from tests.support.random_frames import CLEAR, pick

EVERYTHING = gx.Shader(
    """
    flat in vec4 from_vertex;
    Shaded shade() {
        vec3 glow = (mixer * vec4(pair, gain, 1.0)).rgb * rows[1].rgb + table_row(1).rgb * from_vertex.rgb;
        return Shaded(texel0.rgb * sample0(coord0.xy, 0.0).g, 0.3 * glow, texel0.a);
    }
    """,
    vertex="""
    flat out vec4 from_vertex;
    void begin_vertex() {
        from_vertex = table_row(vertex_number % 3) + draw_data(0);
        position.x *= gain;
    }
    """,
    constants={
        "gain": 1.0,
        "pair": (0, 0),
        "mixer": np.eye(4),
        "rows": np.zeros((2, 4)),
        "table": gx.Buffer(np.zeros((3, 4))),
    },
)
PLAIN = gx.Shader("Shaded shade() { return Shaded(texel0.rgb, vec3(0.0), texel0.a); }")


@pytest.fixture(params=WAYS)
def pooling(request, shared_device):
    with device_drawing_by(request.param) as device:
        yield device


def varied(seed, count=150):
    rng = np.random.default_rng(seed)
    meshes = [random_frames.mesh(rng) for _ in range(20)]
    looks = [
        gx.Material(
            pick(rng, ["Opaque", "Alpha"]),
            [
                gx.Stage(
                    random_frames.texture(rng, (4, 8)), filter="Nearest", wrap=pick(rng, ["Wrap", "Clamp"])
                )
            ],
            shader=EVERYTHING,
            cull=False,
            constants={
                "gain": pick(rng, [0.5, 1]),
                "pair": rng.random(2),
                "mixer": rng.random((4, 4)),
                "rows": rng.random((2, 4)),
                "table": gx.Buffer(rng.random((3, 4))),
            },
        )
        for _ in range(20)
    ]
    places = [place(*rng.integers(-64, 65, 2) / 64, rng.integers(-3, 4) / 4, 1 / 4) for _ in range(count)]
    return [(pick(rng, meshes), pick(rng, looks), at, 0, None, None, rng.random((1, 4))) for at in places]


def tiles(looks, meshes=None):
    """A quad for each material, on a grid of 8 by 8."""
    meshes = meshes or [quad()] * len(looks)
    places = [place((n % 8 - 3.5) / 4, (3.5 - n // 8) / 4, 0, 1 / 8) for n in range(len(looks))]
    return gx.DrawList(zip(meshes, looks, places, strict=True))


def colors_of(device, draws):
    device.clear()
    device.submit(draws)
    return device.read()[4::8, 4::8].reshape(-1, 4)[: len(draws)]


@pytest.mark.parametrize("seed", range(2))
def test_shader_materials_draw_as_they_do_alone(pooling, device, seed):
    draws = varied(seed)
    assert_close(submitted(pooling, *draws, clear=CLEAR), unmerged(device, *draws, clear=CLEAR), 2)
    assert np.array_equal(pooling.read_depth(), device.read_depth())


def test_fixed_function_materials_draw_as_they_do_alone(pooling, device):
    draws = random_frames.frame(3, 60, materials=20, stages=1, raster=False, filters=("Nearest",))
    assert_close(submitted(pooling, *draws, clear=CLEAR), unmerged(device, *draws, clear=CLEAR), 2)


def test_a_devices_constant_replaces_each_materials(pooling, device):
    draws = varied(5, 40)
    pooling.constants = device.constants = {"pair": (1, 0.5)}
    assert_close(submitted(pooling, *draws, clear=CLEAR), unmerged(device, *draws, clear=CLEAR), 2)


def test_textures_of_many_sizes_take_one_call(pooling):
    colors = noise(np.random.default_rng(1), 64) | np.uint8([0, 0, 0, 255])
    textures = [solid(*color, side=1 << n % 6) for n, color in enumerate(colors)]
    draws = tiles([gx.Material(stages=[gx.Stage(each)], shader=PLAIN) for each in textures])
    assert np.array_equal(colors_of(pooling, draws), colors)
    assert pooling.counters.gl_draws == (1 if pooling._session.resources.context.multi_draw else 64)
    assert pooling.counters.programs_compiled == 1


def test_more_kinds_of_texture_than_slots_take_a_few_calls(pooling):
    rng = np.random.default_rng(2)
    colors, sides = noise(rng, 2, 64) | np.uint8([0, 0, 0, 255]), 3 + 2 * rng.integers(0, 20, (2, 64))
    shader = gx.Shader("Shaded shade() { return Shaded(vec3(texel0.rg, texel1.b), vec3(0.0), 1.0); }")
    stages = [
        [gx.Stage(solid(*c, side=s)) for c, s in zip(*each, strict=True)]
        for each in zip(colors, sides, strict=True)
    ]
    draws = tiles([gx.Material(stages=pair, shader=shader) for pair in zip(*stages, strict=True)])
    assert np.array_equal(colors_of(pooling, draws), np.hstack([colors[0, :, :2], colors[1, :, 2:]]))
    if pooling._session.resources.context.multi_draw:
        assert 1 < pooling.counters.gl_draws < 12


def test_updates_reach_values_that_are_in_pools(pooling):
    shader = gx.Shader(
        "Shaded shade() { return Shaded(texel0.rgb, extra_row(0).rgb, 1.0); }",
        constants={"extra": gx.Buffer(np.zeros((1, 4)))},
    )
    textures, meshes = [solid(n, 0, 0, 255) for n in range(20)], [quad() for _ in range(20)]
    buffers = [gx.Buffer(np.zeros((1, 4))) for _ in range(20)]
    looks = [
        gx.Material(stages=[gx.Stage(texture)], shader=shader, constants={"extra": buffer})
        for texture, buffer in zip(textures, buffers, strict=True)
    ]
    draws, expected = tiles(looks, meshes), np.array([(n, 0, 0, 255) for n in range(20)])
    assert np.array_equal(colors_of(pooling, draws), expected)
    for value in 50, 200:
        textures[3].update(np.uint8([[(0, value, 0, 255)]]))
        buffers[5].update([(0, 0, value / 255, 0)])
        meshes[7].update(position=np.zeros((4, 3)))
        expected[3], expected[5], expected[7] = (0, value, 0, 255), (5, 0, value, 255), 0
        assert np.array_equal(colors_of(pooling, draws), expected)


def test_shaders_that_name_gl_objects_get_their_own(pooling):
    shader = gx.Shader(
        "flat in float id; Shaded shade() {"
        " return Shaded(vec3(0.0), vec3(texture(texture0, vec2(0.5)).r, texelFetch(extra, 0).x, id), 1.0); }",
        vertex="flat out float id; void begin_vertex() { id = float(gl_VertexID < 4); }",
        constants={"extra": gx.Buffer(np.zeros((1, 4)))},
    )
    looks = [
        gx.Material(
            stages=[gx.Stage(solid(n, 0, 0, 255))],
            shader=shader,
            constants={"extra": gx.Buffer([(2 * n / 255, 0, 0, 0)])},
        )
        for n in range(20)
    ]
    draws = tiles(looks, [quad() for _ in looks])
    assert colors_of(pooling, draws).tolist() == [[n, 2 * n, 255, 255] for n in range(20)]


def test_pools_keep_their_contents_as_they_grow_and_reuse_what_dies(pooling, monkeypatch):
    monkeypatch.setattr(storage, "SMALLEST_BYTES", 64)

    def shades(first):
        looks = [gx.Material(color=(n / 255, 0, 0), shader=PLAIN) for n in range(first, first + 32)]
        return tiles(looks, [quad() for _ in looks])

    kept, sizes = shades(0), set()
    for first in range(0, 192, 32):
        assert colors_of(pooling, kept)[:, 0].tolist() == list(range(32))
        assert colors_of(pooling, shades(first))[:, 0].tolist() == list(range(first, first + 32))
        gc.collect()
        sizes.add(pooling._session.resources.extra(Pools)._rows.buffer.size)
    assert len(sizes) == 1


def test_a_full_table_leaves_the_rest_to_plain_draws(shared_device):
    with device_drawing_by("loop") as device:
        device._session.resources.context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"] = 400
        draws = tiles([gx.Material(color=(n / 255, 0, 0), shader=PLAIN) for n in range(40)])
        assert colors_of(device, draws)[:, 0].tolist() == list(range(40))


def test_a_probe_sees_pooled_draws(pooling):
    draws = tiles([gx.Material(stages=[gx.Stage(solid(9 * n, 0, 0, 255))], shader=PLAIN) for n in range(20)])
    pooling.clear()
    with pooling.probing(20, 12) as hits:
        pooling.submit(draws)
    assert {(hit.number, hit.after) for hit in hits} == {(10, (90, 0, 0, 255))}


def test_dead_shaders_are_freed(shared_device):
    mesh, names = quad(), []
    with gx.Device.offscreen((4, 4)) as device:
        for n in range(3 * program.KEPT_OF_USERS):
            shader = gx.Shader(f"Shaded shade() {{ return Shaded(vec3({n}.0 / 255.0), vec3(0.0), 1.0); }}")
            device.draw(mesh, gx.Material(shader=shader))
            assert device.read()[0, 0, 0] == n
            names += [each.mgl for each in device._session.resources.programs._alive.values()]
        alive = {id(each) for each in names if type(each.mglo).__name__ != "InvalidObject"}
        assert len(alive) <= program.KEPT_OF_USERS + 1


def test_switches_and_defines(device):
    shader = gx.Shader(
        "Shaded shade() { return Shaded(vec3(0.0), vec3(mode == 1.0 ? HIGH : 0.2, ON, 0.0), 1.0); }",
        constants={"mode": 0},
        switches=["mode"],
        defines={"HIGH": 0.6, "ON": True},
    )
    draws = tiles([gx.Material(shader=shader, constants={"mode": n}) for n in (0, 1)])
    assert colors_of(device, draws)[:, :2].tolist() == [[51, 255], [153, 255]]
    device.constants = {"mode": 1}
    assert colors_of(device, draws)[:, 0].tolist() == [153, 153]
    with pytest.raises(gx.GxError, match="switch 'other'"):
        gx.Shader("", constants={"mode": 0}, switches=["other"])
    with pytest.raises(gx.GxError, match="one line"):
        gx.Shader("", defines={"A": "1\nvoid f();"})


def test_a_fault_of_a_whole_shader_is_a_gx_error(device):
    source = (
        "float f(float x) { return f(x); }\nShaded shade() { return Shaded(vec3(f(1.0)), vec3(0.0), 1.0); }"
    )
    with pytest.raises(gx.GxError, match="recursi"):
        submitted(device, (quad(), gx.Material(shader=gx.Shader(source))))


@given(st.lists(st.tuples(st.integers(0, 9), st.none() | st.integers(0, 99))))
def test_spans_never_overlap_and_all_come_back(steps):
    spans, held = SpanAllocator(), []
    for count, freed in steps:
        held.append((spans.allocate(count), count))
        if freed is not None:
            spans.free(*held.pop(freed % len(held)))
        rows = [row for start, length in held for row in range(start, start + length)]
        assert len(rows) == len(set(rows))
        assert spans.end == max(rows, default=-1) + 1
