import json

import pytest

import renderer as gx
from renderer.cli.main import main
from tests.support import specification as spec
from tests.support.environment import ROOT
from tests.support.m2_files import NONE, Layer, M2File, Quad


@pytest.fixture
def explain(capsys):
    def run(*words):
        assert main(["explain", *words]) == 0
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("name", spec.BLENDS)
def test_blend(explain, name):
    enabled, *factors = spec.BLENDS[name]
    text = explain(f"GxBlend_{name}")
    assert f"glBlendFuncSeparate(GL_{', GL_'.join(factors)});" in text
    assert ("glEnable(GL_BLEND)" in text, "glBlendColor" in text) == (
        enabled == "yes",
        name == "ConstantAlpha",
    )


def test_the_client_matters(explain):
    assert "GL_SRC_ALPHA, GL_ONE, GL_SRC_ALPHA, GL_ONE)" in explain("blend", "3", "--client", "wrath")
    assert "#define alpha_ref() 224.0" in explain("alphakey", "--client", "wrath")


def test_texture_blend(explain):
    text = explain("texblend", "fade")
    assert "GL_SOURCE0_RGB, GL_TEXTURE" in text
    assert "GL_COMBINE_ALPHA, GL_REPLACE" in text
    assert "GxTexOp_Fade(texel, previous, texel, 1.0).rgb" in text


def test_vertex_format(explain):
    text = explain("pbnt2")
    assert "glVertexAttribIPointer(2, 4, GL_UNSIGNED_BYTE, 48, (void *)16);" in text
    assert "in vec2 a_tc1;" in text


def test_a_name_in_several_tables_shows_each(explain):
    assert all(f"// {table}_Mod2x (" in explain("mod2x") for table in ("GxBlend", "GxTexBlend", "GxTexOp"))


def test_no_name_lists_them_and_a_wrong_one_fails(explain, capsys):
    assert all(name in explain() for name in ("BlendAdd", "AddNA", "PassThru", "PNC2T2"))
    assert main(["explain", "Multiply"]) == 1
    assert "'Multiply' is no blend" in capsys.readouterr().err


@pytest.mark.parametrize("words", [["opaque_addalpha"], ["m2pixel", "13"], ["0x8001"], ["m2id", "3"]])
def test_an_m2_shader_by_name_number_and_id(explain, words):
    text = explain(*words)
    assert "Shaded Combiners_Opaque_AddAlpha() { return" in text
    assert "vec3 premultiplied(vec4 texel)" in text
    assert "crossfade" not in text


def test_an_id_follows_the_client(explain):
    assert "Combiners_Opaque_Mod2xNA_Alpha, Diffuse_T1_Env" in explain("0x8001", "--client", "wrath")
    assert "Combiners_Opaque_Add, Diffuse_T1_T2" in explain("0x0003", "--client", "wrath")
    assert "Combiners_Mod, Diffuse_EdgeFade_T1" in explain("0x8013", "--client", "cataclysm")


def test_m2_blend_modes_and_flags(explain):
    assert "glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE);" in explain("m2blend", "3")
    assert "grey of 0.5" in explain("m2blend", "mod2x")
    assert explain("m2flag", "0x4") == explain("twosided")
    assert "cull=False" in explain("twosided")


def test_every_row_can_be_explained_and_its_glsl_is_that_of_the_files(explain):
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "glsl").rglob("*.*"))
    for table, rows in gx.tables().items():
        names = explain(table).partition("): ")[2].split()
        assert len(names) == len(rows)
        text = explain(table, *names)
        assert text.count("\n\n//") >= len(rows) - 1
        for excerpt in text.split("// GLSL, from ")[1:]:
            lines = [
                line for line in excerpt.split("\n\n")[0].splitlines()[1:] if line[:2] not in ("#d", "//")
            ]
            assert lines
            assert all(line.strip() in sources for line in lines)


def test_json(explain):
    tables = json.loads(explain("--json"))
    assert tables == gx.tables()
    assert {row["name"]: row["dst_color"] for row in tables["blend"]} == {
        name: row[2] for name, row in spec.BLENDS.items()
    }
    assert json.loads(explain("format", "--json")) == {"format": tables["format"]}
    assert json.loads(explain("pnct", "--json"))["format"][0]["offsets"]["TexCoord0"] == 28
    assert json.loads(explain("0x8021", "--json"))["m2id"][0]["pixel"] == "Combiners_Mod_Mod2x"


@pytest.fixture
def model(tmp_path):
    layers = [Layer(), Layer(blend=4, coords=[NONE], layer=1), Layer(blend=7)]
    return str(M2File(quads=[Quad(layers)]).write(tmp_path))


@pytest.mark.parametrize(
    ("words", "calls"),
    [
        ("material Opaque", "void main"),
        ("material Alpha Mod AddNA PNCT2", "GxTexOp_Add(previous, texel, 1.0)"),
        ("material AlphaKey Opaque_Alpha T1_Env PBNT2", "= Combiners_Opaque_Alpha();"),
        ("material Add 0x8016", "= Combiners_Mod_Masked_Dual_Crossfade();"),
        ("batch MODEL 0", "= Combiners_Opaque_AddAlpha();"),
        ("batch MODEL 2", "= Combiners_Mod();"),
    ],
)
def test_whole_shaders_compile_alone(explain, device, model, words, calls):
    words = [model if word == "MODEL" else word for word in words.split()]
    vertex, fragment = (explain(*words, "--only", stage) for stage in ("vertex", "fragment"))
    assert calls in fragment
    assert json.loads(explain(*words, "--json"))["vertex"].strip() == vertex.strip()
    assert fragment in explain(*words)
    assert explain(*words, "--es").count("#version 300 es\n") == 2
    with device._bound() as resources:
        resources.context.mgl.program(vertex, fragment).release()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("0x8024", "the Legion client has no shader for id 0x8024"),
        ("0x8000 --client wrath", "marks a batch that is not drawn"),
        ("m2id red", "'red' is no M2 shader id"),
        ("m2blend 8", "'8' is no row of m2blend"),
        ("Mod --only vertex", "--only is for"),
        ("Mod --es", "--es is for"),
        ("material", "name a blend and its stages"),
        ("material Alpha Shiny", "'Shiny' is no texture blend and no M2 pixel shader"),
        ("batch MODEL", "name a model and the number of a batch"),
        ("batch MODEL 1", "model.m2: batch 1 has no shaders"),
        ("batch MODEL 3", "model.m2: there is no batch 3; it has 3"),
    ],
)
def test_mistakes(capsys, model, words, message):
    assert main(["explain", *(model if word == "MODEL" else word for word in words.split())]) == 1
    assert message in capsys.readouterr().err


def test_a_client_is_spelled_as_it_is_everywhere_else(capsys):
    assert main(["explain", "blend", "Mod2x", "--client", "2.4.3"]) == 0
    assert "in the TBC client" in capsys.readouterr().out
