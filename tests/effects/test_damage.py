"""An emitter or ribbon that is damaged or absurd costs only itself."""

import json
import struct
from dataclasses import replace

import pytest

import renderer as gx
from renderer.cli.main import main
from renderer.formats.m2.model import read_m2
from renderer.limits import MAX_LIVE_MODEL_PARTICLES, MAX_LIVE_PARTICLES, MAX_RIBBON_TEXTURES
from tests.support import m2_effects as fx
from tests.support.m2_files import Quad, Track

SOUND = fx.Emitter(position=(0, 2, 0), speed=1)
MESH = [Quad()]
EMITTERS, RIBBONS = 0x128, 0x120  # where the header has their arrays


def point_outside(path, array, place):
    """Make the (count, offset) at this place in the array's first record point past the end of the file."""
    data = bytearray(path.read_bytes())
    struct.pack_into("<2I", data, struct.unpack_from("<I", data, array + 4)[0] + place, 1, 1 << 30)
    path.write_bytes(data)
    read_m2(bytes(data))  # the damage is in the record alone


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"emitters": [SOUND, fx.Emitter(blend=9)]}, "emitter 1 is not drawn: it has blend mode 9"),
        ({"emitters": [SOUND, fx.Emitter(texture=7)]}, "emitter 1 has texture 7, but there are 1"),
        ({"emitters": [SOUND, fx.Emitter(model="model0.blp")]}, "some particles is left out: .*not an M2"),
        ({"ribbons": [fx.Ribbon(materials=[4])]}, "ribbon 0 is not drawn: it has material 4"),
        ({"ribbons": [fx.Ribbon(textures=[3])]}, "ribbon 0 has texture 3, but there are 1"),
        ({"ribbons": [fx.Ribbon(textures=[0] * (MAX_RIBBON_TEXTURES + 1))]}, "not drawn: there are 17 tex"),
    ],
)
def test_a_bad_number_or_name_leaves_the_rest_as_it_is(fields, message, effect, shoot):
    wanted = shoot(effect(SOUND, quads=MESH))
    with pytest.warns(gx.GxWarning, match=rf"model\.m2: .*{message}"):
        model = effect(**{"quads": MESH, "emitters": [SOUND], **fields})
    assert (shoot(model) == wanted).all()


@pytest.mark.parametrize(
    ("array", "place", "name"),
    [(EMITTERS, 0xB4, "emitter 0"), (EMITTERS, 0x104, "emitter 0"), (RIBBONS, 0x50, "ribbon 0")],
    ids=["rate", "colour over life", "height"],
)
def test_a_track_outside_the_file_leaves_the_mesh_as_it_is(array, place, name, effect, shoot):
    wanted = shoot(effect(quads=MESH))
    path = effect(
        quads=MESH, **{"emitters": [SOUND]} if array == EMITTERS else {"ribbons": [fx.Ribbon()]}
    ).path
    point_outside(path, array, place)
    with pytest.warns(gx.GxWarning, match=rf"^\S*model\.m2: {name} is not drawn: damaged or cut short"):
        picture = shoot(gx.Model.open(path))
    assert (picture == wanted).all()
    assert main(["check", str(path)]) == 1


@pytest.mark.filterwarnings("default")
def test_info_lists_the_emitters_that_can_be_read(effect, capsys):
    path = effect(SOUND, SOUND).path
    point_outside(path, EMITTERS, 0xB4)
    assert main(["info", str(path), "--json"]) == 0
    printed = capsys.readouterr()
    assert [each["number"] for each in json.loads(printed.out)["emitters"]] == [1]
    assert "emitter 0 is not drawn" in printed.err


def test_a_switch_that_is_marked_as_smooth_is_still_off_until_its_key(effect, shoot):
    model = effect(replace(SOUND, life=0.1, rate=100, enabled=Track([(0, 0), (700, 1)], smooth=True)))
    assert [shoot(model, time).any() for time in (0.3, 0.65, 0.8)] == [False, False, True]


@pytest.mark.parametrize("carried", [[], [fx.Emitter(rate=1e4)]], ids=["plain", "with particles"])
def test_the_limit_on_model_particles_is_for_all_emitters_and_counts_what_they_carry(carried, effect):
    effect(*carried, stem="leaf", quads=MESH)
    model = effect(*[fx.Emitter(model="leaf.m2", rate=1e3)] * 4)
    with pytest.warns(gx.GxWarning, match="its rates are lowered"):
        copies = sum(len(part.emitted.births) / model.duration() for part in model._effects(0).parts)
    assert copies == pytest.approx(MAX_LIVE_PARTICLES / 1e4 if carried else MAX_LIVE_MODEL_PARTICLES, rel=0.1)
