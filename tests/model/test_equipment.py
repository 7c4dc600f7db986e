"""A character's items, against the NPC or the attachments that the same rows give, and against arithmetic."""

import warnings

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer import wdb
from renderer.cli.main import main
from tests.support import wdb_files
from tests.support.creature_files import (
    ORC,
    PLAIN_ORC,
    display,
    item,
    npc,
    paint,
    write_displays,
    write_items,
    write_orc,
)
from tests.support.dbc_files import write_dbc
from tests.support.m2_files import Bone, Clip, M2File, Point, Quad, Track, turn, write_texture

PARTS = "Item/ObjectComponents"
# By item id: its display, inventory type and sheath type. A display is its id plus 100.
HELM, ROBE, SWORD, STAFF, SHIELD, BOW, RING, FLAMING = range(1, 9)
TYPES = {HELM: (1, 0), ROBE: (20, 0), SWORD: (13, 3), STAFF: (17, 2), SHIELD: (14, 4), BOW: (15, 0)}
TYPES |= {RING: (11, 0), FLAMING: (21, 1)}
ITEM_SLOT = [(2, 0, "")]
pytestmark = pytest.mark.filterwarnings("error::renderer.GxWarning")


def write_armory(tree, old=False, cache="WDB"):
    """The orc, which has every point that weapons use, and NPC 7, who wears the helm and the robe."""
    write_orc(
        tree, old, [npc(7, head=100 + HELM, chest=100 + ROBE)], points=[0, 1, 2, 26, 27, 28, 30, 32, 33]
    )
    write_displays(tree, [display(PLAIN_ORC, 2), display(7, 2, npc=7)], old)
    models = {HELM: "Head/Helm_OrM", SWORD: "Weapon/Blade", STAFF: "Weapon/Stave_2H", SHIELD: "Shield/Round"}
    models |= {BOW: "Weapon/Bow_1H", FLAMING: "Weapon/Blade"}
    rows = [item(100 + ROBE, geosets=(1, 0, 1), overlays={3: "Robe"}), item(100 + RING)]
    for id, name in models.items():
        folder, stem = name.split("/")
        points = [Point(0), Point(2, 0, (0, 0, 1))]
        M2File(quads=[Quad(half=0.3)], textures=ITEM_SLOT, attachments=points).write(
            tree / PARTS / folder, stem
        )
        paint(tree, f"{PARTS}/{folder}", "HelmBlue", "PadTan")
        row = item(100 + id, [f"{stem.removesuffix('_OrM')}.mdx"], ["PadTan" if id == SWORD else "HelmBlue"])
        rows.append(row | {23: 5 if id == FLAMING else -1})
    write_items(tree, rows, old)
    paint(tree, "Item/TextureComponents/TorsoUpperTexture", "Robe_M")
    for stem in "Flame", "Frost":
        M2File(quads=[Quad(half=0.1)], textures=[(0, 0, "Orc\\Hair0.blp")]).write(tree / "Spells", stem)
    write_dbc(tree, "ItemVisualEffects", [[1, "Spells\\Flame.mdx"], [2, "Spells\\Frost.mdx"]])
    write_dbc(tree, "ItemVisuals", [[5, 1, 1, 1, -1, 99], [6, 0, 0, 2, 0, 0]])
    write_dbc(tree, "SpellItemEnchantment", [{0: 803, 22 if old else 31: 6}], 24 if old else 38)
    if not old:
        write_dbc(tree, "Item", [{0: id, 5: 100 + id, 6: a, 7: b} for id, (a, b) in TYPES.items()], 8)
        return tree / ORC
    met = wdb.Cache.from_bytes(wdb_files.cache("WIDB", 5875, [(id, wdb_files.item(5875)) for id in TYPES]))
    for id, (type, sheath) in TYPES.items():
        met[id] = {**met[id].fields, "display_id": 100 + id, "inventory_type": type, "sheath": sheath}
    (tree / cache).mkdir(parents=True)
    met.write(tree / cache / "itemcache.wdb")
    return tree / ORC


@pytest.fixture(scope="module", params=["1.12", "3.3.5"])
def orc(request, tmp_path_factory):
    return gx.Model.open(write_armory(tmp_path_factory.mktemp("game"), old=request.param == "1.12"))


def hung(model):
    return {each.point.id: each.model.path.stem for each in model.attached}


def body(model):
    return model.textures[0].texture.to_array()


@pytest.mark.parametrize("items", [[HELM, ROBE], [gx.Item(display=101), gx.Item(display=102, slot="Chest")]])
def test_armor_looks_as_it_does_on_an_npc(orc, shoot, items):
    wanted = orc.with_display(7)
    for model in orc.with_items(items), gx.Model.open(orc.path, items=items):
        assert (model.geosets, hung(model)) == (wanted.geosets, {11: "Helm_OrM"})
        assert np.array_equal(body(model), body(wanted))
        assert np.array_equal(shoot(model), shoot(wanted))
    assert (1302 in model.geosets, body(model)[0, -1, 0]) == (True, 71)
    bare = model.with_items([])
    assert (bare.geosets, bare.attached, body(bare).tobytes()) == (orc.geosets, (), body(orc).tobytes())


def test_an_npc_keeps_what_is_not_replaced(orc):
    model = orc.with_display(7).with_items([gx.Item(display=0, slot="head"), SWORD])
    assert (hung(model), body(model)[0, -1, 0]) == ({1: "Blade"}, 71)


def test_what_is_still_worn_is_not_opened_again(orc):
    armed = orc.with_items([SWORD])
    assert armed.with_items([ROBE, SWORD]).attached[0].model is armed.attached[0].model


def test_new_clothes_take_the_place_of_a_baked_body(tmp_path):
    path = write_armory(tmp_path)
    write_dbc(tmp_path, "CreatureDisplayInfoExtra", [npc(7, "Baked.blp")], 21)
    paint(tmp_path, "Textures/BakedNpcTextures", "Baked")
    model = gx.Model.open(path, display=7, items=[HELM, SWORD])
    assert (body(model)[0, -1, 0], body(model.with_items([ROBE]))[0, -1, 0]) == (60, 71)


@pytest.mark.parametrize(
    ("items", "in_hand", "sheathed"),
    [
        ([SWORD, SHIELD], {1: "Blade", 0: "Round"}, {32: "Blade", 28: "Round"}),
        ([SWORD, SWORD], {1: "Blade", 2: "Blade"}, {32: "Blade", 33: "Blade"}),
        ([SWORD, STAFF, BOW], {1: "Stave_2H"}, {30: "Stave_2H"}),
        ([gx.Item(FLAMING, slot="off-hand")], {2: "Blade"}, {27: "Blade"}),
        ([BOW], {2: "Bow_1H"}, {}),
        (
            [gx.Item(display=100 + SHIELD), gx.Item(display=100 + STAFF)],
            {0: "Round", 1: "Stave_2H"},
            {28: "Round", 30: "Stave_2H"},
        ),
    ],
)
def test_where_weapons_hang(orc, items, in_hand, sheathed):
    assert hung(model := orc.with_items(items)) == in_hand
    assert hung(model.with_items(model.items, sheathed=True)) == sheathed


def test_a_display_that_no_item_has_is_placed_by_its_model(tmp_path):
    path = write_armory(tmp_path)
    (tmp_path / "DBFilesClient/Item.dbc").unlink()
    model = gx.Model.open(
        path, items=[gx.Item(display=100 + id) for id in (HELM, SHIELD, STAFF)], sheathed=True
    )
    assert hung(model) == {11: "Helm_OrM", 28: "Round", 30: "Stave_2H"}
    with pytest.raises(gx.GxError, match="which slot item display 102 is for; give one of head, shoulders"):
        model.with_items([gx.Item(display=100 + ROBE)])
    with pytest.raises(gx.MissingFileError, match=r"item 3 needs Item\.dbc, or for 1\.12"):
        model.with_items([SWORD])


def test_the_item_cache_can_be_among_the_data(tmp_path):
    path = write_armory(tmp_path / "game", old=True, cache="../elsewhere")
    assert hung(gx.Model.open(path, data=tmp_path / "elsewhere", items=[SWORD])) == {1: "Blade"}


def test_a_weapon_is_drawn_as_its_model_attached_with_its_texture(orc, shoot):
    folder = orc.path.parents[3] / PARTS / "Weapon"
    by_hand = orc.with_attached(gx.Model.open(folder / "Blade.m2", textures={2: folder / "PadTan.blp"}), 1)
    assert np.array_equal(picture := shoot(orc.with_items([SWORD])), shoot(by_hand))
    assert 62 in picture[..., 0]
    assert hung(by_hand.with_items([STAFF])) == {1: "Blade"}


def test_glows_hang_on_the_weapons_own_points(orc):
    def glows(*arguments, **keywords):
        return hung(orc.with_items([gx.Item(*arguments, **keywords)]).attached[0].model)

    assert glows(SWORD) == glows(HELM, enchantment=803) == {}
    assert glows(SWORD, enchantment=803) == {2: "Frost"}
    assert glows(FLAMING) == glows(FLAMING, enchantment=803) == {0: "Flame", 2: "Flame"}


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([99], "there is no item 99; of the 8 that there are, the nearest are 3, 4, 5, 6, 7, 8"),
        ([gx.Item(display=5, slot="head")], "there is no item display 5; .* 101, 102"),
        ([gx.Item(HELM, slot="boots")], "item 1 cannot go into the slot boots, only into head"),
        ([gx.Item(SWORD, enchantment=4)], "there is no enchantment 4; there is only 803"),
        ("25", "must be a list of item ids"),
        (["25"], "id must be"),
    ],
)
def test_a_wrong_item_says_what_there_is(orc, items, message):
    with pytest.raises(gx.GxError, match=message):
        orc.with_items(items)


def test_an_item_that_cannot_be_shown_is_told_of(orc):
    with pytest.raises(gx.GxError, match="no slot 'hat'; the slots are head"):
        gx.Item(1, slot="hat")
    with pytest.warns(gx.GxWarning, match="item 7 has inventory type 11"):
        orc.with_items([RING])
    with pytest.warns(gx.GxWarning, match="no point LargeWeaponRight, so Stave_2H is left out"):
        orc.with_items([gx.Item(STAFF, slot="off_hand")], sheathed=True)


def test_a_look_can_be_changed_and_keeps_the_edits(orc):
    model = orc.with_batch(0, blend="Add").with_appearance(gx.Appearance(skin_color=1))
    model = model.with_appearance(gx.Appearance(hair_style=2))
    wanted = gx.Model.open(orc.path, appearance=gx.Appearance(skin_color=1, hair_style=2))
    assert (model.geosets, model.appearance, body(model)[0, 0, 0]) == (wanted.geosets, wanted.appearance, 21)
    assert (model.batches[0].blend.name, model.appearance_choices["hair_style"]) == ("Add", (0, 1, 2))


def hands(version, right=None, left=None):
    """Bones 1 and 3 are a finger of each hand, and bone 2 is the right one's tip. Sequence 1 closes them."""
    waving, bent = [(0, turn((1, 0, 0), 0)), (1000, turn((1, 0, 0), 40))], [(0, turn((0, 0, 1), 60))]

    def finger(parent, closed):
        return Bone(parent, (0, 1, 0), rotation=Track({0: bent if closed else waving, 1: bent}))

    bones = [finger(-1, False), finger(0, right), finger(1, right), finger(0, left)]
    points, lookup = [Point(id) for id in range(3)], [-1] * 8 + [1, -1, -1, -1, -1, 3]
    quads = [Quad(bone=2)]
    return M2File(
        version, quads, bones=bones, clips=[Clip(0), Clip(15)], attachments=points, key_bones=lookup
    )


@pytest.mark.parametrize("version", [256, 264])
@pytest.mark.parametrize("points", [[0], [1], [2], [1, 2]])
def test_a_hand_closes_as_if_its_fingers_were_keyed_so(opened, shoot, version, points):
    white = (255, 255, 255, 255)
    torch = opened(M2File(quads=[Quad(half=0)]), white)
    wanted = opened(hands(version, 1 in points, 2 in points), white)
    model = bare = opened(hands(version), white)
    open_pose = bare.pose(None, 0.5)
    for point in points:
        model = model.with_attached(torch, point)
    assert np.allclose(model.pose(None, 0.5), wanted.pose(None, 0.5), atol=1e-6)
    assert np.array_equal(shoot(model, 0.5), shoot(wanted, 0.5))
    assert np.allclose(open_pose, model.pose(None, 0.5)) == (points == [0])
    assert np.array_equal(bare.pose(None, 0.5), open_pose)


def write_rider(folder, clips=(0, 91)):
    """A green square of side 1, which rises by 0.5 in its second sequence."""
    write_texture(folder / "Textures/A.blp", (0, 255, 0, 255))
    bones = [Bone(translation=Track({0: [(0, (0, 0, 0))], 1: [(0, (0, 0, 0.5))]}))]
    built = M2File(quads=[Quad(centre=(1, 0, 0), half=0.5)], bones=bones, clips=list(map(Clip, clips)))
    return built.write(folder, "Rider")


def write_mount(tree):
    """Display 9, at twice its size, with a saddle at z = -0.25 before that."""
    write_displays(tree, [display(9, 1, scale=2.0)])
    write_texture(tree / "Textures/A.blp", (0, 255, 0, 255))
    M2File(quads=[Quad(half=0.01)], attachments=[Point(0, 0, (0, 0, -0.25))]).write(
        tree / "Creature/Wolf", "Wolf"
    )
    return gx.Model.open(data=tree, display=9)


def green_box(picture):
    """Top, bottom, left and right, in yards."""
    rows, columns = np.nonzero(picture[..., 1] > 200)
    return 2 - rows.min() / 4, 2 - (rows.max() + 1) / 4, columns.min() / 4 - 2, (columns.max() + 1) / 4 - 2


def test_a_rider_sits_at_its_own_size(tmp_path, shoot):
    mount, rider = write_mount(tmp_path), gx.Model.open(write_rider(tmp_path))
    assert green_box(shoot(mounted := mount.with_rider(rider))) == (0.5, -0.5, -0.5, 0.5)
    assert mounted.bounds()[1] == pytest.approx((1, 0.5, 0.5), abs=0.01)
    assert mounted.scene().points().max(axis=0) == pytest.approx((1, 0.5, 0.5), abs=0.01)
    assert green_box(shoot(mount.with_attached(rider, 0))) == (0.5, -1.5, -1, 1)
    assert green_box(shoot(mount.with_attached(rider, 0, animation="Mount"))) == (1.5, -0.5, -1, 1)
    with pytest.raises(gx.GxError, match="no animation 'Run'; it has Stand, Mount"):
        mount.with_attached(rider, 0, animation="Run")
    with pytest.raises(gx.GxError, match="it cannot be ridden"):
        rider.with_rider(mount)


def test_a_rider_sheathes_its_weapons(orc, tmp_path):
    assert hung(write_mount(tmp_path).with_rider(orc.with_items([SWORD])).attached[0].model) == {32: "Blade"}


def rendered(tmp_path, line):
    assert main([*f"render {line} --size 32 --time 0 -o".split(), str(tmp_path / "out.png")]) == 0
    with Image.open(tmp_path / "out.png") as image:
        return np.array(image)


def test_the_command_equips_as_python_does(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_armory(tmp_path)
    items = [gx.Item(SWORD, slot="off_hand", enchantment=803), gx.Item(display=101)]
    wanted = gx.render(gx.Model.open(ORC, items=items, sheathed=True).scene(size=(32, 32), time=0))
    picture = rendered(tmp_path, f"{ORC} --item off_hand={SWORD}:803 --item-display 101 --sheathed")
    assert np.array_equal(picture, wanted[..., :3])
    assert not np.array_equal(picture, rendered(tmp_path, ORC))
    assert main(["render", ORC, "--item", "sword", "-o", "no.png"]) == 1
    assert "--item takes [SLOT=]ID" in capsys.readouterr().err


def test_the_command_mounts_and_animates_as_python_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mount, rider = write_mount(tmp_path), gx.Model.open(write_rider(tmp_path))
    red = write_texture(tmp_path / "red.blp", (255, 0, 0, 255))
    lines = {
        "Rider.m2 --mount 9 --texture A.blp=red.blp": mount.with_rider(rider.with_textures({"A.blp": red})),
        "--display 9 --attach 0=Rider.m2 --attach-animation 0=id:91": mount.with_attached(
            rider, 0, animation=1
        ),
    }
    for line, model in lines.items():
        wanted = gx.render(model.scene(size=(32, 32), time=0))
        assert np.array_equal(rendered(tmp_path, f"{line} --data ."), wanted[..., :3])


@pytest.mark.parametrize("old", [False, True])
def test_a_damaged_item_table_or_cache_is_used_or_refused(tmp_path, old):
    path, rng, refused = write_armory(tmp_path, old), np.random.default_rng(26), 0
    victims = sorted([*tmp_path.glob("DBFilesClient/*Item*"), *tmp_path.glob("WDB/*")])
    items = [HELM, ROBE, gx.Item(SWORD, enchantment=803), gx.Item(display=100 + FLAMING, slot="off_hand")]
    for victim in victims * 8:
        sound = victim.read_bytes()
        words = np.frombuffer(sound[: len(sound) // 4 * 4], "<u4").copy()
        words[rng.choice(np.flatnonzero(words), 2)] = rng.choice([0, 3, 200, 2**31, 2**32 - 1], 2)
        data = {victim.relative_to(tmp_path).as_posix(): words.tobytes() + sound[4 * len(words) :]}
        try:
            with warnings.catch_warnings(action="ignore", category=gx.GxWarning):
                gx.Model.open(path.relative_to(tmp_path), data=[data, tmp_path], items=items, sheathed=old)
        except gx.GxError:
            refused += 1
    assert 0 < refused < len(victims) * 8
