"""Each edit of a model against the same change made in a built file."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.model.conftest import FRONT
from tests.support.m2_effects import COMPRESSED, HEAD, UNLIT, Emitter, Ribbon
from tests.support.m2_files import NONE, Bone, Layer, M2File, Quad, Track, constant

PICTURES = (
    [[(220, 60, 30, 255), (40, 200, 90, 90)], [(200, 200, 40, 170), (30, 60, 220, 0)]],
    [[(90, 140, 200, 200), (250, 120, 60, 120)]] * 2,
    [[(10, 250, 250, 255), (250, 10, 250, 140)]] * 2,
)
SUN = [gx.Light(direction=(-1, 0, -1), diffuse=(0.5, 0.4, 0.3), ambient=(0.1, 0.2, 0.3))]
pytestmark = pytest.mark.filterwarnings("error::renderer.GxWarning")


@pytest.fixture
def same(opened, shoot):
    """Asserts that the edit of one file's model draws as the other file's does, and as the first does not."""

    def picture(model):
        fog = gx.Fog(0, 30, (0.3, 0.1, 0.5))
        return shoot(model, 0.7, over=(70, 90, 110), lights=SUN, fog=fog)

    def same(before, edit, after, *, differs=True):
        model = opened(before, *PICTURES, wrap=3)
        original, edited = picture(model), edit(model)
        assert np.array_equal(picture(edited), wanted := picture(opened(after, *PICTURES, wrap=3)))
        assert np.array_equal(picture(model), original)
        assert np.array_equal(original, wanted) != differs
        return edited

    return same


def two_quads(version=264, **changes):
    """The nearer quad comes first, so that it is in the wrong order for blending."""
    near = Quad([Layer(**{"flags": 0, "color": 0} | changes)], centre=(1, 0.5, 0), uv_scale=2)
    far = Quad([Layer([1], flags=0)], centre=(0, -0.5, 0))
    return M2File(version, [near, far], colors=[(constant((1, 0.8, 0.6)), None)])


@pytest.mark.parametrize("version", [256, 264, 274])
@pytest.mark.parametrize("blend", list(gx.M2Blend)[1:], ids=lambda blend: blend.name)
def test_a_blend_mode(same, version, blend):
    shader = (
        0x10 if version > 264 else 0
    )  # from 265 on, the stored id says whether the texture's alpha counts
    before, after = two_quads(version, shader=shader), two_quads(version, shader=shader, blend=blend)
    edited = same(before, lambda model: model.with_batch(0, blend=blend.name), after)
    assert edited.batches[0].blend is blend
    assert gx.describe(edited)["batches"][0]["blend"] == blend.name


@pytest.mark.parametrize(
    ("flags", "stored"),
    [
        ("Unlit", 1),
        (["unfogged", "TwoSided"], 6),
        ("Unlit|NoDepthWrite", 0x11),
        (gx.M2MaterialFlag(3), 3),
        (8, 8),
    ],
)
def test_flags(same, flags, stored):
    same(two_quads(), lambda model: model.with_batch(0, flags=flags), two_quads(flags=stored))


def test_a_batch_that_shares_its_material_is_changed_alone(same):
    before, after = two_quads(), two_quads(blend=4)
    before.quads[1].layers[0].material = 0
    same(before, lambda model: model.with_batch(0, blend="Add"), after)


def test_a_priority(same):
    before, after = two_quads(blend=2, flags=0x10), two_quads(blend=2, flags=0x10, priority=-1)
    before.quads[1].layers[0].blend = after.quads[1].layers[0].blend = 2
    same(before, lambda model: model.with_batch(0, priority=-1), after)


def test_a_hidden_batch_and_edits_that_add_up(same):
    after = two_quads()
    after.quads = after.quads[1:]
    hidden = same(
        two_quads(), lambda model: model.with_batch(0, blend="Mod").with_batch(0, visible=False), after
    )
    assert (hidden.batches[0].visible, hidden.batches[0].material) == (False, None)
    same(two_quads(), lambda _: hidden.with_batch(0, visible=True), two_quads(blend=5))


def shiny(*, layers=2, **changes):
    shine = Layer(**{"textures": [1], "blend": 6, "coords": [NONE], "layer": 1, "flags": 0x10} | changes)
    return M2File(quads=[Quad([Layer(flags=0), shine][:layers])])


def test_a_layer_is_merged_or_not_as_its_new_values_say(same):
    assert same(shiny(), lambda model: model.with_batch(1, blend="Alpha"), shiny(blend=2)).batches[1].shown
    assert (
        not same(shiny(blend=2), lambda model: model.with_batch(1, blend="Add"), shiny(blend=4))
        .batches[1]
        .shown
    )
    same(shiny(), lambda model: model.with_batch(1, visible=False), shiny(layers=1))
    same(shiny(), lambda model: model.with_batch(1, textures=[2]), shiny(textures=[2]))


@pytest.mark.parametrize("given", ["slot", "file", "texture"])
def test_a_batchs_texture(same, tmp_path, given):
    texture = {"slot": 2, "file": tmp_path / "102.blp", "texture": gx.Texture.from_array(PICTURES[2])}[given]
    before, after = two_quads(textures=[1]), two_quads(textures=[2])  # the other batch keeps slot 1
    edited = same(before, lambda model: model.with_batch(0, textures=[texture]), after)
    same(before, lambda _: edited.with_batch(0, textures=edited.batches[0].textures), after)


@pytest.mark.parametrize("key", ["100.BLP", "slot0"])
def test_a_named_texture(same, opened, shoot, tmp_path, key):
    other = {key: tmp_path / "102.blp"}
    edited = same(two_quads(), lambda model: model.with_textures(other), two_quads(textures=[2]))
    at_opening = opened(two_quads(), *PICTURES, wrap=3, textures=other)
    assert np.array_equal(shoot(at_opening), shoot(edited))


def test_a_texture_is_known_by_its_path_or_its_base_name_and_need_not_be_found(tmp_path, shoot):
    path, green = M2File().write(tmp_path), gx.Texture.from_array([[(0, 255, 0)]])
    for key in "textures/a.blp", "Textures\\A.blp", "A.blp":
        model = gx.Model.open(path, textures={key: green})
        assert (shoot(model)[8, 8].tolist(), model.missing_files) == ([0, 255, 0], ())


def test_geosets(same):
    def built(*ids):
        places = {0: (0, 0, -1), 101: (0, -1, 1), 102: (0, 0, 1), 201: (0, 1, 1)}
        return M2File(quads=[Quad([Layer([id % 3])], places[id], 0.5, geoset=id) for id in ids])

    every = built(0, 101, 102, 201)
    chosen = same(every, lambda model: model.with_geosets([101]).with_geosets([102]), built(0, 102, 201))
    assert (chosen.geosets, chosen.all_geosets) == ({0, 102, 201}, {0, 101, 102, 201})
    bare = same(every, lambda _: chosen.with_geosets(hide=[0, 201]), built(102))
    same(every, lambda _: bare.with_geosets([0]), built(0, 102))
    same(every, lambda _: chosen.with_batch(1, visible=True), every, differs=False)


def test_a_texture_is_opened_when_an_edit_first_shows_it(opened, shoot):
    built = M2File(quads=[Quad(geoset=101), Quad([Layer([1])], geoset=102)])
    model = opened(built, (255, 0, 0, 255), (0, 255, 0, 255), geosets=[101])
    other = model.with_geosets([102])
    assert (model.textures[1].texture, shoot(other)[8, 8].tolist()) == (None, [0, 255, 0])
    assert other.mesh is model.mesh


SPARKS = Emitter(
    rate=Track([(0, 5.0), (1000, 30.0)]), speed=1.5, vertical=3, horizontal=6, size=((0, (0.3, 0.3)),)
)
FADING = (0, 1), (0.25, 0.6), (1, 0.2)


@pytest.mark.parametrize("version", [256, 264])
@pytest.mark.parametrize(
    ("edit", "stored"),
    [
        *(
            ({name: value},) * 2
            for name, value in {"rate": 40, "life": 0.4, "speed": 0.5, "gravity": 3}.items()
        ),
        ({"blend": "Alpha"}, {"blend": 2}),
        ({"textures": [1]}, {"texture": 1}),
        ({"color": (1, 0.2, 0)}, {"color": ((0, (1, 0.2, 0)),)}),
        ({"size": 0.5}, {"size": ((0, (0.5, 0.5)),)}),
    ],
    ids=lambda each: next(iter(each)),
)
def test_an_emitter(same, version, edit, stored):
    def built(**changes):
        return M2File(version, [], emitters=[replace(SPARKS, position=(0, 1, 0)), replace(SPARKS, **changes)])

    same(built(), lambda model: model.with_emitter(1, **edit), built(**stored))


@pytest.mark.parametrize("version", [256, 264])
def test_three_values_keep_the_time_of_the_middle_key(same, version):
    before = M2File(version, [], emitters=[replace(SPARKS, alpha=FADING)])
    after = M2File(version, [], emitters=[replace(SPARKS, alpha=((0, 0), (0.25, 1), (1, 0)))])
    edited = same(before, lambda model: model.with_emitter(0, alpha=(0, 1, 0), life=1), after)
    assert edited.emitters[0].alpha == pytest.approx((0, 1, 0), abs=0.01)


def test_compressed_gravity_and_a_hidden_emitter(same):
    packed = replace(SPARKS, flags=UNLIT | HEAD | COMPRESSED, gravity=(0, 0, 90))
    before, after = (M2File(274, emitters=[each]) for each in (packed, replace(SPARKS, gravity=2.0)))
    assert same(before, lambda model: model.with_emitter(0, gravity=2), after).emitters[0].gravity == (2, 2)
    assert (
        not same(before, lambda model: model.with_emitter(0, visible=False), M2File(274)).emitters[0].visible
    )


def test_a_ribbon(same):
    def built(*ribbons):
        sweep = Bone(translation=Track([(0, (0, 0, -2)), (1000, (0, 0, 1))]))
        layers = [Layer(flags=0x15, blend=2), Layer(flags=0x15, blend=4)]
        return M2File(quads=[Quad(layers, (0, 0, 1.5), 0.3)], bones=[sweep], ribbons=ribbons)

    changed = Ribbon(materials=[1], textures=[2], life=0.9, rate=9)
    same(
        built(Ribbon()),
        lambda model: model.with_ribbon(0, blend="Add", textures=[2], life=0.9, rate=9),
        built(changed),
    )
    same(built(Ribbon()), lambda model: model.with_ribbon(0, visible=False), built())


def test_an_edited_model_is_the_same_in_a_world_and_when_pickled(opened, device):
    def picture(model):
        world = gx.World()
        world.add(model)
        return gx.photograph(device, world.scene(FRONT, effect="none"))

    edited = pickle.loads(pickle.dumps(opened(two_quads(), *PICTURES).with_batch(0, blend="Mod2x")))
    assert np.array_equal(picture(edited), picture(opened(two_quads(blend=6), *PICTURES)))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.with_batch(2), "there is no batch 2; it has 0, 1"),
        (lambda m: m.with_batch(-1), "there is no batch -1"),
        (lambda m: m.with_batch("0"), "number must be"),
        (lambda m: m.with_ribbon(0), "there is no ribbon 0; it has none"),
        (lambda m: m.with_batch(0, blend="Screen"), "choose from Opaque, AlphaKey"),
        (lambda m: m.with_batch(0, flags=["Shiny"]), "choose from Unlit, Unfogged"),
        (lambda m: m.with_batch(0, blned=1), "did you mean blend"),
        (lambda m: m.with_batch(0, visible="no"), "visible must be"),
        (lambda m: m.with_batch(0, textures="A.blp"), "must be a list"),
        (lambda m: m.with_batch(0, textures=[9]), "no texture slot 9; slot0 is 100.blp, slot1 is 101.blp"),
        (lambda m: m.with_batch(0, textures=[0, 1]), "batch 0 has 1 of its own"),
        (lambda m: m.with_emitter(0, rate=-1), "rate must be"),
        (lambda m: m.with_emitter(0, rate=float("nan")), "rate must be"),
        (lambda m: m.with_emitter(0, color=(1, 0)), "color must be"),
        (lambda m: m.with_geosets([7]), "there is no geoset 7; it has 0"),
        (lambda m: m.with_textures({"B.blp": m.textures[0].texture}), "no texture 'b.blp'; slot0 is 100.blp"),
        (lambda m: m.with_textures({"skin1": m.textures[0].texture}), "no texture of type 11"),
    ],
)
def test_a_wrong_edit_says_what_there_is(opened, edit, message):
    built = two_quads()
    built.emitters = [SPARKS]
    with pytest.raises(gx.GxError, match=message):
        edit(opened(built, *PICTURES))
