"""Materials with a Shader, against arithmetic and against the fixed-function stages."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from pyglm import glm

import renderer as gx
from tests.support import random_frames
from tests.support.drawing import CORNERS, assert_close, nearest, noise, place, quad, shown, solid, submitted


def giving(diffuse, emissive="vec3(0)", alpha="1.0", **options):
    return gx.Shader(f"Shaded shade() {{ return Shaded({diffuse}, {emissive}, {alpha}); }}", **options)


def pixel(device, material, mesh=None, *rest):
    return shown(device, (mesh or quad(), material, *rest))[32, 32]


def test_colour_multiplies_diffuse_and_nothing_is_clamped_before_the_end(device):
    shader = giving("4.0 * texel0.rgb", "texel1.rgb * texel1.a", "2.0 * texel0.a")
    stages = [nearest(solid(200, 100, 20, 200)), nearest(solid(10, 40, 250, 128))]
    expected = np.array([200, 100, 20]) * 4 * 0.25 + np.array([10, 40, 250]) * 128 / 255
    material = gx.Material(stages=stages, color=(0.25, 0.25, 0.25, 0.5), shader=shader)
    assert_close(pixel(device, material), [*expected, 200], 1)


def test_the_pipeline_keeps_skinning_light_fog_the_alpha_test_and_blending(device):
    rng = np.random.default_rng(3)
    for name, matrix in random_frames.perspective(rng).items():
        setattr(device, name, matrix)
    device.lights, device.fog = random_frames.lights(rng), gx.Fog(2, 9, (0.2, 0.5, 0.1), 1.5)
    mesh = quad(normal=rng.normal(size=(4, 3)), blend_weight=(0.4, 0.6, 0, 0), blend_indices=(0, 1, 0, 0))
    texture, pose = gx.Texture.from_array(noise(rng, 4, 4)), [place(0.2), random_frames.tumbled(rng, 1)]
    for blend in gx.EGxBlend:
        staged = gx.Material(blend, [nearest(texture)], (1, 0.8, 0.6, 0.9), cull=False, constant_alpha=0.4)
        shaded = replace(staged, shader=giving("texel0.rgb", alpha="texel0.a"))
        pictures = [shown(device, (mesh, m, None, 0, None, pose), clear=[0.5] * 4) for m in (staged, shaded)]
        assert_close(*pictures, 1)
        assert pictures[0].std(axis=(0, 1)).any()


def test_sixteen_textures(device):
    stages = [nearest(solid(n, 15 - n, 1, 0)) for n in range(16)]
    shader = giving(" + ".join(f"texture(texture{n}, coord0.xy).rgb" for n in range(16)))
    assert_close(pixel(device, gx.Material(stages=stages, shader=shader)), (120, 120, 16, 255), 1)
    for options in ({"stages": stages[:5]}, {"stages": [*stages, stages[0]], "shader": shader}):
        with pytest.raises(gx.GxError, match="stages were given"):
            gx.Material(**options)


def test_a_stage_that_is_not_there_is_white(device):
    assert_close(pixel(device, gx.Material(shader=giving("0.2 * texel3.rgb"))), (51, 51, 51, 255), 0)


def test_constants_of_each_type_and_who_overrides_whom(device):
    constants = {
        "a": 0.2,
        "b": (0.1, 0.4),
        "m": glm.translate(glm.vec3(0, 0, 0.6)),
        "rows": [(0, 0, 0, 0), (0, 0, 0, 0.5)],
        "table": gx.Buffer([(9, 9, 9, 9), (0.5, 0, 0, 0)]),
    }
    alpha = "rows[1].w * texelFetch(table, 1).x"
    material = gx.Material(
        shader=giving("vec3(a, b.y, (m * vec4(1)).z - 1)", alpha=alpha, constants=constants)
    )
    assert_close(pixel(device, material), (51, 102, 153, 64), 1)
    redder = replace(material, constants={"a": 0.8})
    both = (quad(), material), (quad(position=CORNERS / 4), redder)
    assert submitted(device, *both)[[5, 32], 32, 0].tolist() == [51, 204]
    with device.preserved():
        device.constants = {"a": 1, "unknown": 3}
        assert submitted(device, *both)[[5, 32], 32, 0].tolist() == [255, 255]
        device.constants = {"a": (1, 2)}
        with pytest.raises(gx.GxError, match="constant a is a float, not a vec2"):
            submitted(device, *both)
    assert submitted(device, *both)[[5, 32], 32, 0].tolist() == [51, 204]
    assert_close(pixel(device, pickle.loads(pickle.dumps(redder))), (204, 102, 153, 64), 1)


def test_a_draw_keeps_the_buffer_as_it_was(device):
    table = gx.Buffer([(1, 0, 0, 0)])
    material = gx.Material(shader=giving("texelFetch(t, textureSize(t) - 1).rgb", constants={"t": table}))
    for color in ((0, 1, 0), (0, 0, 1)):
        before = table.rows[-1, :3] * 255
        device.draw(quad(), material)
        table.update([*table.rows, (*color, 0)])
        device.draw(quad(position=CORNERS / 4), material)
        assert_close(device.read()[[5, 32], 32, :3], [before, np.multiply(color, 255)], 0)


def test_what_a_fragment_can_read(device):
    device.view, device.time, device.client = place(0, 0, -0.4), 0.6, "Wrath"
    device.lights, device.fog = (
        [gx.Light(direction=(0, 0, -2), diffuse=(0.1, 0.2, 0.3))],
        gx.Fog(0, 2, (1, 0, 1)),
    )
    mesh = quad(normal=(0, 3, 4), color1=(0.2, 0.4, 0.6), tc1=(0.1, 0.2), tc2=(0.3, 0.4), tc3=(0.5, 0.6))
    stages = [gx.Stage(None, coord_set=n) for n in (1, 2, 3)]
    for expression, expected in {
        "color1.rgb": (0.2, 0.4, 0.6),
        "vec3(coord0.y, coord1.x, coord2.y)": (0.2, 0.3, 0.6),
        "normal": (0, 0.6, 0.8),
        "vec3(position.z, -eye_position.z, camera_position.z)": (0.1, 0.3, 0.4),
        "vec3(time, alpha_key, viewport.z / 128)": (0.6, 224 / 255, 0.5),
        "light_diffuse(0) * light_direction(0).z": (0.1, 0.2, 0.3),
        "fog_color * fog_visibility(0.5)": (0.75, 0, 0.75),
    }.items():
        material = gx.Material(stages=stages, shader=giving(expression), lit=False, fogged=False)
        assert_close(pixel(device, material, mesh, place(z=0.1))[:3], np.multiply(expected, 255), 1)


def test_the_vertex_hooks(device):
    vertex = """
        out float v_mark;
        void begin_vertex() { position *= 0.25; color0.r = draw_data(0).x; }
        mat3x4 bone_matrix(uint index) { return mat3x4(1, 0, 0, draw_data(1).x,  0, 1, 0, 0,  0, 0, 1, 0); }
        void end_vertex(Vertex v) { coord0.x = 0.4; v_mark = 0.2 + draw_data(7).x; }
    """
    source = "in float v_mark; Shaded shade() { return Shaded(vec3(1, coord0.x, v_mark), vec3(0), 1.0); }"
    material = gx.Material(stages=[gx.Stage(None)], shader=gx.Shader(source, vertex=vertex))
    mesh, draws = quad(blend_weight=(1, 0, 0, 0)), gx.DrawList()
    for red, x in ((0.2, -0.5), (0.8, 0.5)):
        draws.add(mesh, material, data=[(red, 0, 0, 0), (x, 0, 0, 0)])
    device.submit(draws)
    assert_close(device.read()[32, [16, 32, 48], :3], [(51, 102, 51), (0, 0, 0), (204, 102, 51)], 1)
    assert device.counters.gl_draws == 1


@pytest.mark.parametrize("where", ["source", "vertex"])
def test_a_compile_error_gives_the_users_line(device, where):
    wrong = '// a comment\n#include "texop/Add.glsl"\nfloat f() {\n    return mistake;\n}\n'
    shader = giving("vec3(1)", vertex=wrong) if where == "vertex" else gx.Shader(wrong)
    with pytest.raises(gx.GxError, match=r"mistake.* source of shade, line 4: return mistake;$"):
        submitted(device, (quad(), gx.Material(shader=shader)))
    assert shown(device, (quad(),)).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gx.Shader("", "f() {}"), "cannot be the name"),
        (lambda: gx.Shader("", constants={"a; b": 1}), "cannot be the name"),
        (lambda: gx.Shader("", constants={"a": [1] * 5}), "constant a must be 1 to 4 numbers"),
        (lambda: gx.Shader("", constants={f"b{n}": gx.Buffer([0] * 4) for n in range(9)}), "the limit is 8"),
        (lambda: gx.Material(shader=gx.Shader(""), constants={"a": 1}), "has no constant 'a'"),
        (lambda: gx.Material(constants={"a": 1}), "this one has none"),
        (lambda: gx.Material(shader="void main() {}"), "must be a Shader"),
        (lambda: gx.Buffer([1, 2, 3]), r"shape \(n, 4\)"),
        (lambda: quad(tc3=(0, 0)), "give tc2 as well"),
    ],
)
def test_bad_values_are_refused(make, message):
    with pytest.raises(gx.GxError, match=message):
        make()


@pytest.mark.parametrize("name", ["../pyproject.toml", "/etc/hostname", "none.glsl"])
def test_include_takes_only_our_own_files(device, name):
    with pytest.raises(gx.GxError, match="among gxrender's shader files"):
        submitted(device, (quad(), gx.Material(shader=gx.Shader(f'#include "{name}"'))))


@pytest.mark.parametrize("stages", [0, 1, 2])
def test_the_sampler_of_a_stage_with_no_texture_reads_white(device, stages):
    cube = gx.Texture.from_array(np.full((6, 1, 1, 4), 255, np.uint8), target="CubeMap")
    shown(device, (quad(), gx.Material(stages=[nearest(solid(0, 0, 0, 0))] * 2)))
    shader = giving("texture(texture1, vec2(0.5)).rgb * texel0.rgb")
    material = gx.Material(stages=[nearest(cube), nearest(None)][:stages], shader=shader)
    assert pixel(device, material).tolist() == [255] * 4


@pytest.mark.parametrize("end", ["", "}"])
def test_a_missing_brace_is_pointed_out(device, end):
    with pytest.raises(gx.GxError, match="refused a shader") as caught:
        pixel(device, gx.Material(shader=gx.Shader("Shaded shade() { return nothing; " + end)))
    assert ("closing brace" in str(caught.value)) == (not end)
