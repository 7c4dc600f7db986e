"""The shaders that `material_glsl` gives: short, valid in both dialects, and the device's in every pixel."""

import re
import shutil
import subprocess

import numpy as np
import pytest

import renderer as gx
from renderer.gl.programs import export, program, source
from tests.support.drawing import noise, quad, solid, unmerged
from tests.support.environment import missing
from tests.support.m2_files import write_example

WHITE = solid(255, 255, 255, 255)
TURNED = np.array([(0.3, 0, 1, 0), (1, 0.2, 0, 0), (0, 1, 0.1, 0), (0, 0, 0, 1)])  # so that a quad faces +X
# It has what a reader of declarations could trip over.
AWKWARD = gx.Shader(
    """
    #define TWICE(x) ((x) * 2.0)  // a comment; with a { in it
    /* vec3 unused_in_comment;
    #error this is no directive } */
    struct Tone { vec3 color; float gain; };
    struct Pair { float a, b; } pair;
    const vec2 SHIFT = vec2(0.25, 0.5),  // of the table
               UNUSED_SHIFT = vec2(1, 2);
    const float WEIGHTS[2] = float[2](0.25, 0.75);
    in highp float height;
    float level(float x);
    float unused_helper() { return UNUSED_SHIFT.x; }
    float level(vec2 v) { return level(v.x) + v.y; }
    float level(float x)
    {
        return x * WEIGHTS[1];
    }
    Shaded shade() {
    #if defined(TWICE) && STEPS > 2
        pair.a = TWICE(height);
    #else
        pair.a = unused_helper();
    #endif
        Tone tone = Tone(texelFetch(table, 1).rgb + table_row(0).rgb, level(SHIFT) + pair.a);
        return Shaded(tone.color * tone.gain * texel0.rgb, abs(eye_normal) * color1.rgb, 1.0);
    }
    """,
    vertex="out highp float height; void end_vertex(Vertex v) { height = v.object.y * 0.1; }",
    constants={"table": gx.Buffer([(0.1, 0.2, 0.3, 0), (0.5, 0.4, 0.3, 0)])},
    defines={"STEPS": 3},
)


def test_a_one_stage_pair_is_under_200_lines_and_names_only_what_it_uses():
    for es in (False, True):
        pair = gx.material_glsl(gx.Material("Alpha", [gx.Stage(WHITE)]), "PNCT", es=es)
        text = f"{pair.vertex}\n{pair.fragment}"
        assert len(text.splitlines()) < 200
        assert re.findall(r"#\w+", text) == ["#version"] * 2
        for shader in pair[:2]:
            code = re.sub("//.*", "", shader)
            names = re.findall(r"^(?:\w+ +)+(\w+) ?[(\[=;]", code, re.M)
            once = {name for name in names if len(re.findall(rf"\b{name}\b", code)) == 1}
            assert once <= {"main", "int", "sampler2D"}  # the last two in `precision` statements
        assert not re.search("specular|v_color1|u_bones|cycle_phase", re.sub("//.*", "", text))
        assert "// The test is made on alpha" in pair.fragment


def test_what_a_users_shader_does_not_use_is_left_out():
    pair = gx.material_glsl(gx.Material(stages=[gx.Stage(WHITE)], shader=AWKWARD))
    assert "unused" not in pair.fragment.lower()
    assert "pair.a = ((height) * 2.0);" in pair.fragment


def many_materials(folder):
    """Draws with texture blends, texgen, highlights, M2 shaders, bones and a user's shader."""
    rng, draws = np.random.default_rng(2), gx.DrawList()
    gx.Model.open(write_example(folder)).add_to(draws, np.diag([0.5, 0.5, 0.5, 1]), time=0.3)
    mesh = quad(normal=rng.normal(size=(4, 3)), color=noise(rng, 4), color1=noise(rng, 4))
    picture = gx.Texture.from_array(noise(rng, 8, 8))
    materials = [
        gx.Material("Alpha", cull=False, lit=False, fogged=False),
        gx.Material("AlphaKey", [gx.Stage(picture), gx.Stage(picture, "Fade", texgen="Sphere")], cull=False),
        gx.Material("Add", [gx.Stage(picture, matrix=rng.random((4, 4)))], specular=(1, 1, 1), cull=False),
        gx.Material("Alpha", [gx.Stage(picture)] * 2, shader=gx.m2_shader(36, "EdgeFade_T1_T2"), cull=False),
        gx.Material(stages=[gx.Stage(picture)], shader=AWKWARD, cull=False),
    ]
    return [*draws, *((mesh, material, TURNED) for material in materials)]


def test_the_exported_shaders_draw_the_devices_pixels(shared_device, monkeypatch, tmp_path):
    draws, rng = many_materials(tmp_path), np.random.default_rng(3)
    camera = gx.Camera((5, 1, 1))
    lights = [gx.Light(direction=(-1, 0, -1), specular=(1, 1, 1)), gx.Light(position=(2, 1, 0))]
    settings = {"view": camera.view, "projection": camera.projection(1), "lights": lights}

    def pictures():
        with gx.Device.offscreen((64, 64)) as device, device.preserved(**settings, fog=fog):
            return np.array([unmerged(device, draw, clear=(0.2, 0.3, 0.4, 0.5)) for draw in draws])

    class Exported:
        """What a device finds in place of the module that makes its shaders' source."""

        sampler_names, spare_samplers = source.sampler_names, source.spare_samplers

        def vertex_shader(key):
            return export.exported(key)[0]

        def fragment_shader(key):
            compiled.append(key)
            return export.exported(key)[1]

    fog, compiled = gx.Fog(3, 9, tuple(rng.random(3)), rate=1.5), []
    expected = pictures()
    monkeypatch.setattr(program, "source", Exported)
    assert np.array_equal(pictures(), expected)
    assert len(compiled) == len(draws)
    assert [n for n, picture in enumerate(expected) if not picture.std(axis=(0, 1)).any()] == []


def test_khronos_compiler_links_both_dialects(tmp_path):
    if not (compiler := shutil.which("glslangValidator")):
        missing("glslangValidator, of glslang-tools")
    for mesh, material, *_ in many_materials(tmp_path):
        for es in (False, True):
            pair = gx.material_glsl(material, mesh.format, skinned=mesh.format.name == "PBNT2", es=es)
            for name, text in zip(("a.vert", "a.frag"), pair, strict=False):
                assert text.startswith("#version 300 es\n" if es else "#version 330 core\n")
                (tmp_path / name).write_text(text, encoding="utf-8")
            run = subprocess.run([compiler, "-l", "a.vert", "a.frag"], cwd=tmp_path, capture_output=True)
            assert run.returncode == 0, run.stdout


def test_what_es_lacks_is_refused():
    rectangle = gx.Texture.from_array([[(1, 2, 3)]], target="Rectangle")
    with pytest.raises(gx.UnsupportedError, match="needs Rectangle textures"):
        gx.material_glsl(gx.Material(stages=[gx.Stage(rectangle)]), es=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#error too few steps", "#error too few steps"),
        ("#if 1 +\n#endif", "cannot be preprocessed"),
        ("#if 1", "cannot be preprocessed"),
        ("#include <notes.txt>", "#include takes one of gxrender's shader files"),
    ],
)
def test_a_mistake_in_a_directive_is_one_error(capsys, text, message):
    with pytest.raises(gx.GxError, match=message):
        gx.material_glsl(gx.Material(shader=gx.Shader(text)))
    assert capsys.readouterr() == ("", "")
