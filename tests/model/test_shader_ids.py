"""The shaders that each generation of the client picks for a batch."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.m2.model import read_m2
from renderer.formats.m2.view import inner_view, read_skin
from renderer.game.model.batch_material import batch_materials
from tests.support.m2_files import NONE, Layer, M2File, Quad, constant

ENV = NONE


def drawn(version, *layers, **options):
    """For each batch that is drawn: its pixel shader, its vertex shader and its textures."""
    textures = [(0, 0, f"{n}.blp") for n in range(4)]
    model, *skin = (
        M2File(version, [Quad(layers)], textures, weights=[constant(1)] * 2, **options).files().values()
    )
    m2 = read_m2(model)
    return [
        f"{each.shaders.pixel.removeprefix('Combiners_')} {each.shaders.vertex.removeprefix('Diffuse_')} "
        + "".join(map(str, each.slots))
        for each in batch_materials(m2, read_skin(m2, skin[0]) if skin else inner_view(m2))
        if each.shading.drawn
    ]


# The client's rows from 0x8000, by the numbers of their pixel shaders.
ROWS = """12 T1_Env, 13 T1_Env, 14 T1_Env, 15 T1_Env_T1, 16 T1_Env, 13 T1_T1, 16 T1_T1, 17 T1_Env, 18 T1_Env,
    19 T1_Env_T1, 20 T1_T1, 21 T1_Env, 22 T1_Env, 23 T1_Env, 23 T1_T1, 20 T1_T2, 24 T1_Env, 25 T1_Env_T1,
    26 T1_T1_T1, 33 EdgeFade_T1, 27 T1_Env_T2, 6 EdgeFade_T1_T2, 28 T1_T1_T1_T2, 29 T1_T1, 25 T1_Env_T2,
    33 EdgeFade_Env, 30 T1_T2_T1, 31 T1_T2, 32 T1_T2_T1, 34 T1_T1, 35 T1_T2_T3, 35 Color_T1_T2_T3, 0 T1,
    7 EdgeFade_T1_T2, 1 EdgeFade_T1, 36 EdgeFade_T1_T2"""


def test_the_rows_of_the_special_ids():
    layers = [Layer([0, 1, 2, 3], shader=0x8000 + row) for row in range(36)]
    found = [line.split() for line in drawn(274, *layers)]
    numbers = {row["name"].removeprefix("Combiners_"): row["number"] for row in gx.tables()["m2pixel"]}
    assert [f"{numbers[pixel]} {vertex}" for pixel, vertex, _ in found] == [
        r.strip() for r in ROWS.split(",")
    ]


@pytest.mark.parametrize("version", [265, 272, 274])
@pytest.mark.parametrize(
    ("shader", "textures", "expected"),
    [
        (0x0000, 1, "Opaque T1"),
        (0x0047, 1, "Mod T1"),
        (0x4010, 1, "Mod T2"),
        (0x4080, 1, "Opaque Env"),
        (0x0000, 2, "Opaque_Opaque T1_T1"),
        (0x4002, 2, "Opaque_Mod T1_T2"),
        (0x0003, 3, "Opaque_AddAlpha T1_T1"),
        (0x400F, 2, "Opaque_AddAlpha T1_Env"),
        (0x4084, 2, "Opaque_Mod2x Env_T1"),
        (0x008E, 2, "Opaque_Mod2xNA Env_Env"),
        *((0x0030 | op, 2, f"Mod_{name} T1_T1") for op, name in enumerate(["Opaque", "Mod", "Mod", "Add"])),
        *(
            (0x0014 + op, 2, f"Mod_{name} T1_T1")
            for op, name in enumerate(["Mod2x", "Mod", "Mod2xNA", "AddNA"])
        ),
    ],
)
def test_stored_ids_are_trusted_from_version_265(version, shader, textures, expected):
    layer = Layer(range(textures), shader=shader, coords=[ENV, ENV])
    assert drawn(version, layer, combiners=[4, 4])[0].startswith(f"{expected} ")


@pytest.mark.parametrize(
    ("blend", "coords", "ops", "expected"),
    [
        (0, [0], None, "Opaque T1"),
        (1, [1], None, "Mod T2"),
        (2, [2], None, "Mod T2"),
        (4, [ENV], None, "Mod Env"),
        (0, [0, ENV], None, "Opaque_Opaque T1_T2"),
        (2, [3, 0], None, "Mod_Opaque Env_T2"),
        (0, [0], [3], "Opaque T1"),
        *((2, [0], [op], f"{name} T1") for op, name in enumerate(["Opaque", "Mod", "Decal", "Add"])),
        *((2, [0], [op], f"{name} T1") for op, name in enumerate(["Mod2x", "Fade", "Mod", "Mod"], 4)),
        (0, [0, ENV], [1, 3], "Opaque_Add T1_Env"),
        (0, [0, 0], [1, 7], "Opaque_AddNA T1_T2"),
        (2, [ENV, ENV], [1, 3], "Mod_Add_Wrath Env_Env"),
        (2, [0, 1], [1, 5], "Mod_Mod T1_T2"),
        (2, [0, 1], [3, 1], "Add_Mod T1_T2"),
        (2, [0, 1], [4, 4], "Mod2x_Mod2x T1_T2"),
        (2, [0, ENV], [4, 1], "Mod_Mod2x T1_Env"),
        (2, [ENV, ENV], [5, 3], "Mod_Mod T1_T2"),
    ],
)
def test_wrath_derives_its_ids(blend, coords, ops, expected):
    layer = Layer(range(len(coords)), blend, shader=2, coords=coords)
    assert drawn(264, layer, combiners=ops and [6, 6, *ops])[0].startswith(f"{expected} ")


def test_wrath_keeps_a_special_id_and_counts_from_0x8001():
    layers = [Layer([0, 1], shader=0x8000 + n) for n in range(4)]
    names = ["Opaque_Mod2xNA_Alpha", "Opaque_AddAlpha", "Opaque_AddAlpha_Alpha"]
    assert drawn(264, *layers) == [f"{name} T1_Env 01" for name in names]


def shine(blend, **options):
    return Layer(**{"textures": [1], "blend": blend, "coords": [ENV], "layer": 1} | options)


def cover(**options):
    return Layer(**{"blend": 2, "layer": 2} | options)


BASE, SHINE, COVER = "Opaque T1 0", "Mod Env 1", "Mod T1 0"


@pytest.mark.parametrize(
    ("layers", "expected"),
    [
        ([Layer(), shine(6)], ["Opaque_Mod2xNA T1_Env 01"]),
        ([Layer(), shine(6), cover()], ["Opaque_Mod2xNA_Alpha T1_Env 01"]),
        ([Layer(), shine(4)], ["Opaque_AddAlpha T1_Env 01"]),
        ([Layer(), shine(4), cover(blend=1), cover(layer=3)], ["Opaque_AddAlpha_Alpha T1_Env 01", COVER]),
        ([Layer(), shine(4), cover(textures=[2])], ["Opaque_AddAlpha T1_Env 01", "Mod T1 2"]),
        ([Layer(), shine(4), cover(flags=0)], ["Opaque_AddAlpha T1_Env 01", COVER]),
        ([Layer(), shine(4), cover(layer=0)], ["Opaque_AddAlpha T1_Env 01", COVER]),
        ([Layer(weight=0), shine(4, weight=1)], [BASE, SHINE]),
        ([Layer(), shine(3)], [BASE, SHINE]),
        ([Layer(), shine(4, coords=[0])], [BASE, "Mod T1 1"]),
        ([Layer(), shine(4, layer=0), cover()], [BASE, SHINE, COVER]),
        ([Layer(), cover(layer=1), shine(4, layer=2)], [BASE, COVER, SHINE]),
        ([Layer(blend=1), shine(4)], [COVER, SHINE]),
        ([Layer(coords=[1]), shine(4)], ["Opaque T2 0", SHINE]),
        # Two sections of each material, and then a second section with a texture of its own.
        ([Layer(), Layer(material=0), shine(4), shine(4, material=2)], ["Opaque_AddAlpha T1_Env 01"] * 2),
        ([Layer(), Layer([2], material=0), shine(4)], ["Opaque_AddAlpha T1_Env 01", "Opaque T1 2"]),
    ],
)
def test_wrath_merges_layers_and_no_other_generation_does(layers, expected):
    assert drawn(264, *layers) == expected
    assert len(drawn(260, *layers)) == len(drawn(272, *layers)) == len(layers)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        (4, ["Opaque_Mod2xNA_Alpha T1_Env 01"]),
        (6, ["Opaque_Mod2xNA_Alpha T1_Env 01"]),
        (3, ["Opaque_Add T1_Env 01", COVER]),
    ],
)
def test_a_base_with_its_own_reflection_absorbs_a_cover(op, expected):
    assert drawn(264, Layer([0, 1], coords=[0, ENV]), cover(layer=1), combiners=[1, op]) == expected


LAYERS = st.builds(
    Layer,
    textures=st.lists(st.integers(0, 3), max_size=4),
    blend=st.integers(0, 7),
    shader=st.integers(0, 0xFFFF) | st.integers(0x8000, 0x8030) | st.integers(0, 3),
    coords=st.lists(st.sampled_from([0, 1, 2, ENV]), max_size=3),
    layer=st.integers(0, 2),
    material=st.sampled_from([None, 0]),
)


@given(
    st.sampled_from([256, 264, 272]),
    st.lists(LAYERS, min_size=1, max_size=5),
    st.none() | st.lists(st.integers(0, 7), max_size=4),
)
def test_any_batches_get_shaders_and_only_wrath_drops_some(version, layers, combiners):
    count = len(drawn(version, *layers, combiners=combiners))
    assert count == len(layers) or (version == 264 and count < len(layers))
