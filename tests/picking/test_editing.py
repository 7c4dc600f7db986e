"""Edits of scenery. Each is compared with a map whose files say the same."""

import gc
import weakref
from functools import cache

import numpy as np
import pytest

import renderer as gx
from tests.picking.maps import HUT, RUG, files, hut, moved, over, rug, shown, world_of
from tests.support import wmo_files
from tests.support.adt_files import TILE, Ground, Water, adt, map_files, plain_texture
from tests.support.drawing import assert_close, place
from tests.terrain.views import BACKGROUND, PLAIN, WHITE_LIGHT, open_map

GROUND = {"Tileset/0.blp": plain_texture(100, 100, 100)}
FAR = -11.5 * TILE


@cache
def bare(column):
    return adt((column, 32))


def strip(first, data=None):
    """A map of twelve tiles from west to east, which is too long to be loaded whole."""
    return open_map(
        {(column, 32): bare(column) for column in range(33, 44)} | {(32, 32): first}, data or files()
    )


def one_tile(data=None, **objects):
    return world_of(open_map({(32, 32): adt(**objects)}, data or files()))


def on_the_ground(world, y):
    """The camera is low enough for doodads to fade, and looks at (-10, y)."""
    return world.scene(gx.Camera((-10, y + 3, 9), (-10, y, 1)), lights=WHITE_LIGHT, **PLAIN)


def test_a_move_draws_as_a_tile_that_says_so(device):
    world = one_tile(doodads=[rug(-5, -5), rug(-5, -15, 8)], buildings=[hut(-12, -6)])
    before = shown(device, world, -10, -10)
    house, first, second = world.tile_objects((32, 32))
    assert [(each.kind, each.file, each.unique_id, each.tile) for each in (house, first)] == [
        ("building", HUT, 9, (32, 32)),
        ("doodad", RUG, 7, (32, 32)),
    ]
    for _ in range(6):  # so often that they stop counting as still
        first.transform = moved(first.transform, -15.1, -5.1) @ np.diag([1.1, 1.1, 1.1, 1])
        shown(device, world, -10, -10)
    house.transform = moved(house.transform, -9.1, -11.1) @ np.diag([-1, -1, 1, 1])
    world.remove(second)
    built = one_tile(
        doodads=[rug(-15.1, -5.1, scale=1.1**6)], buildings=[hut(-9.1, -11.1, rotation=(0, 0, 0))]
    )
    assert_close(shown(device, world, -10, -10), shown(device, built, -10, -10), 0)
    assert world.edited == [first, house, second] and not second.visible
    for handle in world.edited:
        handle.reset()
    assert (shown(device, world, -10, -10) == before).all() and not world.edited


@pytest.mark.parametrize("blend", [0, 1, 2])
@pytest.mark.parametrize("alpha", [1, 0.4])
def test_a_tint_draws_as_textures_of_that_colour(device, blend, alpha):
    objects = {"doodads": [rug(-5, -5)], "buildings": [hut(-12, -12)]}
    world = one_tile(files(blend=blend), **objects)
    for handle in world.tile_objects((32, 32)):
        handle.tint = 0.5, 1, 0.2, alpha
    roof, cloth = (100, 100, 10, round(255 * alpha)), (20, 80, 48, round(255 * alpha))
    built = one_tile(files(roof, cloth, blend if alpha == 1 else 2), **objects)
    tinted, expected = (shown(device, each, -10, -10) for each in (world, built))
    assert_close(tinted[36:], expected[36:])  # below the hut's own rug, whose order of blending can differ
    assert_close(tinted[:30], expected[:30])
    assert_close(tinted[44, 40], np.multiply(roof[:3], alpha) + 100 * (1 - alpha))
    assert alpha < 1 or tinted[34, 40].tolist() == list(cloth[:3])


def test_a_faded_building_keeps_its_cut_outs_and_ignores_an_opaque_textures_alpha(device):
    pixels = []
    for blend in 0, 1:
        world = gx.World()
        world.add(gx.load(HUT, data=files((255, 255, 255, 20), blend=blend))).tint = 1, 1, 1, 0.4
        pixels.append(shown(device, world, 0, 0)[36, 32])
    assert_close(pixels, [(255, 102, 255), BACKGROUND])


def test_edits_survive_the_arrival_and_the_leaving_of_a_neighbour(device):
    objects = {"doodads": [rug(-5, 1 - TILE), rug(-15, 1 - TILE, 8)], "buildings": [hut(-10, -TILE)]}
    data = gx.Files(
        map_files({index: adt(index, **objects) for index in ((32, 32), (33, 32))}) | files() | GROUND
    )
    west, east = (gx.load(f"World/Maps/Isle/Isle_{column}_32.adt", data=data) for column in (32, 33))
    world = gx.World()
    placed = world.add(west)
    house, first, second = world.tile_objects((32, 32))
    house.tint, first.transform = (0, 1, 0), moved(first.transform, -5, 6 - TILE)
    world.remove(second)

    def colors():
        picture = shown(device, world, -10, -TILE)
        return [picture[y, x].tolist() for x, y in ((30, 36), (8, 12), (28, 12), (28, 52))]

    assert colors() == [[0, 100, 0], [40, 80, 240], [100] * 3, [100] * 3]
    other = world.add(east)
    assert colors() == [[0, 100, 0], [40, 80, 240], [100] * 3, [100] * 3]
    assert world.tile_objects((33, 32)) == [house, first, second]
    world.remove(placed)
    assert colors() == [[0, 100, 0], [40, 80, 240], [*BACKGROUND], [*BACKGROUND]]
    world.remove(other)
    assert not world.scene(gx.Camera()).draws_at(0, over(world, -10, -TILE).camera)


def test_edits_and_handles_survive_a_flight_away_and_back(device):
    world = world_of(
        strip(adt(doodads=[rug(-5, -5), rug(-5, -15, 8), rug(-15, -15, 3)], buildings=[hut(-12, -6)]))
    )
    scene = over(world, -10, -10)
    first, second, untouched, house = (
        gx.pick(device, scene, x, y).placed for x, y in ((12, 12), (52, 12), (52, 52), (16, 44))
    )
    first.transform, second.visible, house.tint = moved(first.transform, -10, -12), False, (0, 1, 1)
    edited, model = shown(device, world, -10, -10), weakref.ref(first._model)
    del first, second, house
    for y in np.linspace(-10, FAR, 6):
        shown(device, world, -10, y)
    gc.collect()
    assert model() is None
    assert (shown(device, world, -10, -10) == edited).all()
    assert gx.pick(device, scene, 52, 52).placed is untouched
    assert [edited[y, x].tolist() for x, y in ((40, 32), (52, 12), (16, 44))] == [
        [40, 80, 240],
        [100] * 3,
        [0, 100, 50],
    ]


@pytest.mark.parametrize("y", [-400, FAR])
@pytest.mark.parametrize("kind", ["doodads", "buildings"])
def test_what_was_never_opened_shows_where_it_is_moved_to_however_far(device, y, kind):
    make = rug if kind == "doodads" else hut
    world = gx.World()
    placed = world.add(strip(adt(**{kind: [make(-10, -10)]})))
    scene = on_the_ground(world, y)
    assert gx.pick(device, scene, 32, 32).kind == "ground"
    (handle,) = world.tile_objects((32, 32))
    assert handle._placed is None or (kind, y) == ("buildings", -400)
    handle.transform = moved(handle.transform, -10, y)
    assert gx.pick(device, scene, 32, 32).placed is handle
    assert gx.pick(device, on_the_ground(world, -10), 32, 32).kind == "ground"
    from_high_up = gx.Camera((-10, y, 5000), (-10, y, 0), fov=0.2, orthographic=True)
    assert gx.pick(device, world.scene(from_high_up), 32, 32).placed is handle
    world.remove((placed,))
    assert gx.pick(device, scene, 32, 32) is None
    world.add(strip(adt(**{kind: [make(-10, -10)]})))  # the same map, opened again
    assert gx.pick(device, scene, 32, 32).placed is handle


def test_a_move_that_has_been_saved_is_not_drawn_twice(device, tmp_path):
    def save(y):
        (tmp_path / "World/Maps/Isle/Isle_32_32.adt").write_bytes(adt(doodads=[rug(-10, y)])[".adt"])

    for name, data in (map_files({(n, 32): bare(n) for n in range(32, 44)}) | files() | GROUND).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    save(-10)
    world = world_of(gx.load(tmp_path / "World/Maps/Isle/Isle.wdt"))
    (handle,) = world.tile_objects((32, 32))
    handle.transform = moved(handle.transform, -10, -14)
    save(-13)
    for y in [*np.linspace(-10, FAR, 8), -10]:
        picture = shown(device, world, -10, y)
    assert (picture == shown(device, one_tile(doodads=[rug(-10, -13)]), -10, -10)).all() and not world.edited


def test_a_missing_doodad_has_a_handle_and_is_told_of_once(device):
    with pytest.warns(gx.GxWarning, match="Rug.mdx") as told:
        world = one_tile({"a": b""}, doodads=[rug(-10, -10)])
        (handle,) = world.tile_objects((32, 32))
        handle.transform = np.eye(4)
        assert [shown(device, world, -10, -10)[32, 32].tolist() for _ in range(2)] == [[100] * 3] * 2
    assert (len(told), handle.file) == (1, "World/Things/Rug.mdx")


@pytest.mark.parametrize("early", [True, False])
@pytest.mark.parametrize("kind", ["ground", "liquids", "doodads", "buildings"])
def test_a_hidden_kind_draws_as_a_tile_without_it(device, kind, early):
    objects = {"doodads": [rug(-5, -5)], "buildings": [hut(-12, -12)], "liquids": {0: [Water(level=0.5)]}}
    whole, world = shown(device, one_tile(**objects), -10, -10), one_tile(**objects)
    early or shown(device, world, -10, -10)
    world.hidden = {kind}
    without = objects | {"ground": Ground(holes=0xFFFF)} if kind == "ground" else objects | {kind: ()}
    built = world_of(open_map({(32, 32): adt(**without)}, files(), doodads=kind != "doodads"))
    assert (shown(device, world, -10, -10) == shown(device, built, -10, -10)).all()
    assert kind.rstrip("s") not in {
        each.kind for each in gx.surfaces(device, over(world, -10, -10)).things.values()
    }
    world.hidden = ()
    assert (shown(device, world, -10, -10) == whole).all()


def test_showing_doodads_again_does_not_bring_back_one_that_was_removed(device):
    world = one_tile(doodads=[rug(-10, -10)], buildings=[hut(-10, -10)])
    shown(device, world, -10, -10)
    world.remove(world.tile_objects((32, 32)))
    world.hidden = "doodads", "buildings"
    world.hidden = ()
    assert (shown(device, world, -10, -10) == 100).all()


def test_a_camera_is_in_no_hidden_room_or_liquid(device):
    room = wmo_files.WmoFile([wmo_files.Group(wmo_files.walls((-20, -20, 1), (-4, -4, 8)))])
    data = room.files("room") | wmo_files.texture_files({})
    world, dry = one_tile(liquids={0: [Water(level=9)]}), one_tile()
    placed, camera = world.add(gx.load("room.wmo", data=data)), gx.Camera((-10, -10, 4), (-30, -10, 2))
    gx.photograph(device, world.scene(camera))
    placed.visible, world.hidden = False, "liquids"
    assert (gx.photograph(device, world.scene(camera)) == gx.photograph(device, dry.scene(camera))).all()
    assert placed.visible_groups == []


def test_a_building_that_has_left_changes_nothing_when_it_is_edited(device):
    world, building = gx.World(), gx.load(HUT, data=files())
    world.remove(gone := world.add(building))
    world.add(building)
    before = shown(device, world, 0, 0)
    gone.transform, gone.tint, gone.visible = place(x=3), (1, 0, 0), False
    assert (shown(device, world, 0, 0) == before).all()


def test_an_edit_that_would_be_lost_is_refused():
    world = one_tile(doodads=[rug(-5, -5)])
    (handle,) = world.tile_objects((32, 32))
    with pytest.raises(ValueError, match="read-only"):
        handle.transform[2, 3] += 1
    with pytest.raises(AttributeError):
        handle.position = 1, 2, 3
    for wrong, message in [
        (lambda: world.tile_objects((1, 2)), "no tile 1_2; it has 32_32"),
        (lambda: setattr(world, "hidden", ["trees"]), "one of ground, liquids, doodads, buildings"),
        (lambda: setattr(handle, "tint", "red"), "tint"),
        (lambda: setattr(handle, "transform", np.eye(3)), "4x4"),
        (lambda: one_tile().remove(handle), "what is removed"),
    ]:
        with pytest.raises(gx.GxError, match=message):
            wrong()
