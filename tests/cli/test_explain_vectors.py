"""Each test vector is worked out again from its JSON alone, by Mesa's fixed function or by arithmetic."""

import contextlib
import io
import itertools
import json

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from tests.support import specification as spec
from tests.support.drawing import CORNERS, quad, solid
from tests.support.m2_references import FIXED_FUNCTION, m2_pixels

CLIENTS = "LEGION", "CATACLYSM", "WRATH", "TBC", "VANILLA"
# What version 1 of the format holds. Stored files have these, so other fields need another version.
FIELDS = "name client color texels tex_blends pixel_shader constants fog blend constant_alpha destination"


def printed(*words):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["explain", "--vectors", *words]) == 0
    return json.loads(output.getvalue())


@pytest.fixture(scope="module")
def document(shared_device):
    return printed()


def group(document, name, client=""):
    return [each for each in document["vectors"] if f"{client}/{name}/" in each["name"]]


def test_the_format(document):
    assert [document[key] for key in ("format", "version", "tolerance")] == ["gxrender-vectors", 1, 2]
    assert {" ".join(each) for each in document["vectors"]} == {f"{FIELDS} expected"}
    assert len({each["name"] for each in document["vectors"]}) == len(document["vectors"])


@pytest.mark.parametrize("client", CLIENTS)
def test_each_client_has_every_blend_and_both_sides_of_each_alpha_test(document, client):
    for name in ("blend", "alphatest", "fog"):
        assert {each["blend"] for each in group(document, name, client)} == set(spec.blends_of(client))
    assert {each["tex_blends"][-1] for each in group(document, "texblend", client)} == set(spec.TEX_BLENDS)
    dropped, kept = group(document, "alphatest/AlphaKey", client)
    assert dropped["color"][3] + 1 == kept["color"][3] == spec.alpha_ref("AlphaKey", client)
    assert (dropped["expected"], kept["expected"]) == (dropped["destination"], kept["color"])


def test_every_m2_shader_is_there_for_the_clients_that_have_it(document):
    shaders = {name: {each["pixel_shader"] for each in group(document, "m2pixel", name)} for name in CLIENTS}
    assert set().union(*shaders.values()) == {row["name"] for row in gx.tables()["m2pixel"]}
    assert "Combiners_Decal" in shaders["WRATH"] - shaders["LEGION"]
    assert "Guild" in shaders["LEGION"] - shaders["WRATH"]


def fixed_function_stages(vector):
    """Stages clamp where an M2 shader does not, so they can stand for it only in the first, dark sample."""
    if not vector["pixel_shader"]:
        return [{"blend": blend} for blend in vector["tex_blends"]]
    name = vector["pixel_shader"].removeprefix("Combiners_")
    return FIXED_FUNCTION.get(name) if vector["name"].endswith("/0") and "Const" not in name else None


def test_fixed_function_gives_the_same(document, mesa):
    vectors = [each for each in document["vectors"] if fixed_function_stages(each) is not None]
    assert len(vectors) > 750
    for vector in vectors:
        pairs, fog = itertools.zip_longest(vector["texels"], fixed_function_stages(vector)), vector["fog"]
        stages = [gx.Stage(texel and solid(*texel), **options) for texel, options in pairs]
        material = gx.Material(vector["blend"], stages, constant_alpha=vector["constant_alpha"])
        corners = CORNERS - (0, 0, fog["depth"] if fog else 0)
        picture = mesa.frame(
            [(quad(position=corners, color=np.array(vector["color"], np.uint8)), material, None)],
            np.divide(vector["destination"], 255),
            client=vector["client"],
            projection=np.diag([1, 1, 0.01, 1]),
            fog=fog and gx.Fog(fog["start"], fog["end"], tuple(np.divide(fog["color"], 255))),
        )
        assert picture[32, 32].tolist() == pytest.approx(vector["expected"], abs=2), vector["name"]


def test_arithmetic_gives_the_same_for_the_m2_shaders(document):
    for vector in group(document, "m2pixel"):
        assert (vector["blend"], vector["fog"]) == ("Opaque", None)
        texels = np.divide([*vector["texels"], *[(255,) * 4] * 3][:4], 255)
        shaders = m2_pixels(np.divide(vector["color"], 255), texels, vector["constants"])
        textures, color, alpha = shaders[vector["pixel_shader"].removeprefix("Combiners_")]
        assert textures == len(vector["texels"])
        assert 255 * np.append(color, alpha).clip(0, 1) == pytest.approx(vector["expected"], abs=1)


@pytest.mark.parametrize(
    ("name", "alike"),
    [
        ("blend", ["Opaque AlphaKey"]),  # the alpha test's vectors tell these apart
        ("texblend", []),
        # These differ only by the edge fade, or by a texture that is not read.
        ("m2pixel", ["Mod Mod_Depth", "Mod Illum", "Mod_Mod Mod_Mod_Depth", "Mod_Depth Illum"]),
    ],
)
def test_a_port_that_takes_one_row_for_another_fails(document, name, alike):
    results = {}
    for vector in group(document, name, "LEGION"):
        results.setdefault(vector["name"].split("/")[2].removeprefix("Combiners_"), []).append(
            vector["expected"]
        )
    pairs = itertools.combinations(results, 2)
    assert [f"{a} {b}" for a, b in pairs if abs(np.subtract(results[a], results[b])).max() <= 4] == alike


def test_one_client_can_be_asked_for(document, capsys):
    wanted = [each for each in document["vectors"] if each["client"] == "TBC"]
    assert printed("--client", "tbc")["vectors"] == wanted
    assert main(["explain", "--vectors", "Mod2x"]) == 1
    assert "--vectors takes no names" in capsys.readouterr().err
