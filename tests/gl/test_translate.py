"""The translation alone, as someone with a renderer of their own would use it."""

from importlib import import_module

import numpy as np
import pytest

import renderer as gx
from renderer.gl.programs.keys import FrameKey, MeshKey, material_key, program_key
from tests.support import specification as spec
from tests.support.drawing import CORNERS, assert_close, solid
from tests.support.environment import python

# What Mesa's fixed-function pipeline gives for these inputs, with the op on both colour and alpha.
PREVIOUS, TEXEL = (40, 160, 240, 192), (200, 100, 0, 64)
KNOWN = {
    "Mod": (31, 63, 0, 48),
    "Mod2x": (63, 125, 0, 96),
    "Add": (240, 255, 240, 255),
    "PassThru": (40, 160, 240, 192),
    "Decal": (160, 115, 60, 96),
    "Fade": (80, 145, 180, 160),
}


def test_it_loads_no_gl():
    calls = "gx.blend_state(2), gx.combiner_glsl(2), gx.vertex_layout(2)"
    code = f"import sys, renderer as gx; {calls}; print(*sys.modules)"
    loaded = python("-c", code).stdout.split()
    assert "renderer.gl.translate" in loaded
    assert not {"moderngl", "glcontext", "glfw", "OpenGL"} & set(loaded)


@pytest.mark.parametrize("client", gx.Client)
def test_blend_state(client):
    for name in spec.blends_of(client.name):
        enabled, *factors = spec.BLENDS[name]
        state = gx.blend_state(name, client, constant_alpha=0.25)
        assert state.enabled == (enabled == "yes")
        assert [f.name for f in state.factors] == (factors if client.name == "LEGION" else factors[:2] * 2)
        assert state.alpha_ref == spec.alpha_ref(name, client.name)
        assert state.color == ((0.25,) * 4 if name == "ConstantAlpha" else None)


@pytest.fixture(scope="module")
def stranger():
    """A device that draws nothing itself, since these tests change the state behind its back."""
    with gx.Device.offscreen((4, 4)) as device:
        device.clear()
        yield device


def in_a_strangers_shader(device, declarations, statements):
    """The picture of a fragment shader whose statements set `o`, and can read `previous` and `texel`."""
    vertex = "#version 330\nin vec3 p; void main() { gl_Position = vec4(p, 1); }"
    inputs = f"vec4 previous = vec4{PREVIOUS} / 255, texel = vec4{TEXEL} / 255, constant = vec4(0.25);"
    fragment = f"#version 330\n{declarations}out vec4 o; void main() {{ {inputs} {statements} }}"
    return by_hand(device, vertex, fragment, {"p": CORNERS})


def by_hand(device, vertex, fragment, attributes, uniforms=None):
    """Draw a strip with moderngl alone, with TEXEL as the first texture."""
    with device._bound() as resources:
        mgl = resources.context.mgl
        program = mgl.program(vertex, fragment)
        buffers = {name: mgl.buffer(values) for name, values in attributes.items()}
        layouts = {name: f"{values.shape[1]}f" for name, values in attributes.items()}
        array = mgl.vertex_array(program, [(buffers[name], layouts[name], name) for name in buffers])
        for name in (uniforms or {}).keys() & set(program):
            size = program[name].array_length * program[name].element_size
            program[name].write(np.array(uniforms[name], np.float32).tobytes()[:size])
        texture = mgl.texture((1, 1), 4, bytes(TEXEL))
        texture.use(0)
        array.render(mgl.TRIANGLE_STRIP)
        for each in (array, *buffers.values(), program, texture):
            each.release()
    return device.read()


@pytest.mark.parametrize("op", KNOWN)
def test_the_glsl_works_in_a_strangers_shader(stranger, op):
    glsl = gx.combiner_glsl(color_op=op, alpha_op=op, name="mine")
    drawn = in_a_strangers_shader(stranger, glsl, "o = mine(previous, texel, constant);")
    assert_close(drawn, np.array(KNOWN[op]), 1)


def test_combiners_that_share_ops_and_name_other_sources_stand_in_one_shader(stranger):
    row = gx.TexOpRow(gx.GL.MODULATE, 1.0, gx.GL.TEXTURE0, gx.GL.PRIMARY_COLOR)
    glsl = gx.combiner_glsl("Mod", name="a") + gx.combiner_glsl(color_op=row, alpha_op=row, name="b")
    glsl += gx.combiner_glsl("Mod", color_op=row, name="c")
    calls = "texel0 = previous; color0 = texel; o = a(b(constant, constant, constant), vec4(1), constant);"
    assert_close(in_a_strangers_shader(stranger, glsl, calls), np.array(KNOWN["Mod"]), 1)


@pytest.mark.parametrize("op", ["REPLACE", "MODULATE", "ADD", "INTERPOLATE", "MODULATE_ADD"])
def test_a_formula_is_the_arithmetic_of_its_snippet(stranger, op):
    row = gx.TexOpRow(gx.GL[op], 0.5, gx.GL.TEXTURE, gx.GL.CONSTANT, gx.GL.PREVIOUS)
    glsl = gx.combiner_glsl(color_op=row, alpha_op=row)
    by_snippet = in_a_strangers_shader(stranger, glsl, "o = combine(previous, texel, constant);")
    assert_close(in_a_strangers_shader(stranger, "", f"o = {gx.tex_op_formula(row)};"), by_snippet, 1)


@pytest.mark.parametrize("shader", [None, "Combiners_Mod2x"])
def test_a_materials_shaders_draw_it_in_another_renderer(stranger, shader):
    options = {"shader": gx.m2_shader(shader)} if shader else {}
    material = gx.Material("Opaque", [gx.Stage(solid(*TEXEL), "Mod2x")], np.divide(PREVIOUS, 255), **options)
    program = gx.material_glsl(material, "PT", lights=None, fog=False)
    matrices = dict.fromkeys(["view", "projection", "u_transform"], np.eye(4))
    attributes = {"a_position": CORNERS, "a_tc": CORNERS[:, :2].copy()}
    drawn = by_hand(stranger, program.vertex, program.fragment, attributes, program.uniforms | matrices)
    assert_close(drawn, np.array(KNOWN["Mod2x"]), 1)


def test_a_function_name_is_only_a_name():
    with pytest.raises(gx.GxError, match="cannot be the name"):
        gx.combiner_glsl(name="f() {} void g")


def test_formulas():
    assert gx.tex_op_formula("Mod2x") == "previous * texel * 2"
    assert gx.tex_op_formula("Add") == "previous + texel"
    assert gx.tex_op_formula(gx.TexOpRow(gx.GL.ADD, 4)) == "(previous + texel) * 4"
    assert gx.tex_op_formula("Decal") == "mix(texel, previous, texel.a)"


def test_what_cannot_show_is_not_in_the_key():
    def key(format, features, *stages, **options):
        look = material_key(gx.Material(stages=stages, **options), 0)
        return program_key(look, MeshKey(gx.EGxVertexBufferFormat.of(format)), features)

    white, bright = solid(255, 255, 255, 255), FrameKey(lights=(True,), fog=True)
    plain = key("PT", FrameKey(), gx.Stage(white))
    assert key("PBNT2", FrameKey(), gx.Stage(solid(1, 2, 3, 4), wrap=True), color=(0, 0, 1)) == plain
    assert key("PNT", bright, gx.Stage(white), lit=False, fogged=False) == plain
    assert key("PNT", bright, gx.Stage(white)) != plain
    unread = {"color_op": "PassThru", "alpha_op": "PassThru"}
    assert key("PT", bright, gx.Stage(white, texgen="Sphere", **unread)) == key(
        "P", bright, gx.Stage(None, **unread)
    )


def test_each_attribute_is_read_as_the_client_stores_it():
    """Pixels cannot show all of this: skinning divides by the weights' sum, normalised or not."""
    pointers = gx.vertex_layout("PBNT2") + gx.vertex_layout("PNC2T2")
    assert {p.attribute.name: (p.components, p.gl_type.name, p.normalized, p.integer) for p in pointers} == {
        "Position": (3, "FLOAT", False, False),
        "BlendWeight": (4, "UNSIGNED_BYTE", True, False),
        "BlendIndices": (4, "UNSIGNED_BYTE", False, True),
        "Normal": (3, "FLOAT", False, False),
        "Color0": (4, "UNSIGNED_BYTE", True, False),
        "Color1": (4, "UNSIGNED_BYTE", True, False),
        "TexCoord0": (2, "FLOAT", False, False),
        "TexCoord1": (2, "FLOAT", False, False),
    }


def test_our_gl_constants_are_those_of_pyopengl():
    from renderer.gl.context import glenum
    from tests.support.compatibility_context import GL

    known = vars(GL) | vars(import_module("OpenGL.GL.EXT.texture_compression_s3tc"))
    ours = {name: value for name, value in vars(glenum).items() if name.isupper()}
    assert len(ours) > 100
    assert ours == {name: known[f"GL_{name}"] for name in ours}
