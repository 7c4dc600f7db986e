import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.gx.m2_ids import shaders_for
from renderer.gx.wmo import WmoShader
from tests.support import specification as spec

ENUMS = [getattr(gx, name) for name in gx.__all__ if name.startswith("EGx")] + [gx.Client, gx.FogSlot]
TEX_FORMATS = "Unknown Abgr8888 Argb8888 Argb4444 Argb1555 Rgb565 Dxt1 Dxt3 Dxt5 Uv88 Gr1616F R32F D24X8"


@pytest.mark.parametrize(
    ("enum", "names"),
    [
        (gx.EGxBlend, spec.BLENDS),
        (gx.EGxTexBlend, spec.TEX_BLENDS),
        (gx.EGxTexOp, spec.TEX_OPS),
        (gx.EGxVertexBufferFormat, spec.VERTEX_FORMATS),
        (gx.EGxVertexAttrib, spec.ATTRIBUTE_SIZES),
        (gx.EGxTexFormat, TEX_FORMATS.split()),
        (gx.EGxTexTarget, ["Tex2d", "CubeMap", "Rectangle", "NonPow2", "Volume", "Internal"]),
    ],
)
def test_names_and_indexes(enum, names):
    assert [(member.value, member.name) for member in enum] == list(enumerate(names))


def test_rows_are_the_specifications():
    for name, (enabled, *factors) in spec.BLENDS.items():
        assert gx.EGxBlend[name].row == (enabled == "yes", *(gx.GL[factor] for factor in factors))
    for name, ops in spec.TEX_BLENDS.items():
        assert [op.name for op in gx.EGxTexBlend[name].row] == ops
    for name, (op, scale, *sources) in spec.TEX_OPS.items():
        assert gx.EGxTexOp[name].row == (gx.GL[op], float(scale), *(gx.GL[source] for source in sources))


@pytest.mark.parametrize("format", gx.EGxVertexBufferFormat)
def test_vertex_layout(format):
    stride, *attributes = spec.VERTEX_FORMATS[format.name]
    offsets = np.cumsum([0, *map(spec.ATTRIBUTE_SIZES.get, attributes)])
    assert format.stride == int(stride, 16)
    assert [(p.attribute.name, p.offset) for p in gx.vertex_layout(format)] == list(
        zip(attributes, offsets, strict=False)
    )
    assert [a.size for a in format.attributes] == [spec.ATTRIBUTE_SIZES[name] for name in attributes]


def test_oldest_known_support():
    unknown = {"Abgr8888", "Uv88", "Gr1616F", "R32F", "D24X8"}
    for format in gx.EGxTexFormat:
        assert format.row.oldest_known_support == (None if format.name in unknown else "0.5.3.3368")


def test_gl_constants_are_opengls(mesa):
    from OpenGL import GL

    for constant in set(gx.GL) - {gx.GL.MODULATE_ADD, gx.GL.SECONDARY_COLOR}:
        assert constant == getattr(GL, f"GL_{constant.name}")


@given(st.sampled_from([member for enum in ENUMS for member in enum]), st.randoms())
def test_every_spelling_finds_the_member(member, random):
    enum = type(member)
    for name in (member.name, member.client_name):
        assert enum.of("".join(random.choice((c.lower(), c.upper())) for c in name)) is member
    assert enum.of(int(member)) is enum.of(np.int64(member)) is enum(str(int(member))) is member


@pytest.mark.parametrize(
    ("enum", "name", "index"),
    [
        (gx.EGxTexTarget, "GxTex_2d", 0),
        (gx.EGxTexTarget, "2D", 0),
        (gx.EGxVertexBufferFormat, "GxVBF_PNCT2", 6),
        (gx.EGxVertexAttrib, "GxVA_Color1", 5),
        (gx.EGxTexFormat, "GxTex_Dxt5", 8),
        (gx.EGxTexOp, "GxTexOp_Fade", 5),
    ],
)
def test_the_specifications_prefixes(enum, name, index):
    assert enum.of(name) == index


@pytest.mark.parametrize("wrong", ["Multiply", 14, -1, None, 2.0, True, gx.EGxTexBlend.Mod])
def test_an_unknown_name_lists_the_known(wrong):
    with pytest.raises(gx.GxError, match=r"is no EGxBlend; choose from Opaque, AlphaKey.*BlendAdd"):
        gx.EGxBlend.of(wrong)


def test_clients_keep_their_numbers_and_the_two_oldest_take_wraths_shaders():
    names = ["legion", "cataclysm", "wrath", "tbc", "vanilla"]
    assert [gx.Client.of(name) for name in names] == [0, 1, 2, 3, 4]
    for client in (gx.Client.TBC, gx.Client.VANILLA):
        assert client.is_older_than(gx.Client.WRATH)
        assert gx.blend_state("AlphaKey", client).alpha_ref == 224
        assert shaders_for(0x8001, 2, client).pixel == "Combiners_Opaque_Mod2xNA_Alpha"
        assert shaders_for(0x0003, 2, client).pixel == "Combiners_Opaque_Add"
        assert WmoShader.Metal.row(client).pixel == "MapObjOpaque"
