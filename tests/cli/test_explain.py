import pytest

from renderer.cli.main import main
from tests.support import specification as spec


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
