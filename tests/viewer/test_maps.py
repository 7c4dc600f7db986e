"""The viewer on a whole map: its place, going to another, loading, and reloading only what was saved."""

import itertools
from functools import partial

import pytest

import renderer as gx
from renderer import loading
from renderer.viewer.events import Key, Paste, Text
from renderer.viewer.quality import FULL
from renderer.viewer.state import Viewer
from renderer.viewer.status import camera_status
from tests.support.adt_files import TILE, Placed, adt, map_files, plain_texture
from tests.support.dbc_files import dbc
from tests.support.mpq_files import write_loose
from tests.terrain.test_maps import GLOW, glow, slab
from tests.terrain.views import PLAIN, WHITE_LIGHT, from_above
from tests.viewer.driving import Screen, count_in_steps, halves

STEM = "World/Maps/Isle/Isle"
# The picture is 16 yards wide, and the border between two tiles runs down its middle.
WEST, EAST, DOODAD, ROOF = (4, 4), (4, 60), (32, 48), (48, 16)


def east_tile(texture="East.blp"):
    return adt((33, 32), textures=[texture], doodads=[glow(-20, -TILE - 4)])


@pytest.fixture
def game(tmp_path):
    tiles = {(32, 32): adt(buildings=[Placed("slab.wmo", (-24, 4 - TILE, 0))]), (33, 32): east_tile()}
    colors = {"Tileset/0.blp": (100, 100, 100), "East.blp": (0, 0, 100), "Other.blp": (0, 100, 0)}
    files = map_files(tiles) | GLOW | slab() | {name: plain_texture(*rgb) for name, rgb in colors.items()}
    write_loose(tmp_path, files | {"DBFilesClient/Map.dbc": dbc([[7, "Isle"]], 66)})
    return tmp_path


class Session:
    def __init__(self, device, game):
        self.openings, self._clock = 0, itertools.count(10**9)

        def opener(name, client):
            self.openings += 1
            terrain = gx.Terrain.open(name, data=game)
            return terrain.scene(from_above(-20, -TILE, 16), size=(64, 64), lights=WHITE_LIGHT, **PLAIN)

        self.viewer = Viewer(f"{STEM}.wdt", opener=opener)
        self.viewer.overlay, self.screen = False, Screen(device, self.viewer)
        self.settle()

    def settle(self, *events):
        self.screen.run(*events)
        while not self.screen.painter.settled or self.screen.painter.quality != FULL:
            self.screen.run()

    def tiles(self):
        return dict(self.viewer.scene.world._scenery[0].tiles)

    def notice(self):
        """The colours of the very next frame."""
        for _ in range(3):
            with self.viewer.messages.guarded():
                self.viewer.tick(next(self._clock))
        with loading.loading_for(0):
            pixels = gx.photograph(self.screen.painter.device, self.viewer.shown())
        return [pixels[place][:3].round(-1).tolist() for place in (WEST, EAST, DOODAD, ROOF)]


@pytest.mark.parametrize(
    ("name", "data", "column", "changes"),
    [
        (f"{STEM}_33_32.adt", lambda: east_tile("Other.blp")[".adt"], 33, {1: [0, 100, 0], 2: [40, 140, 40]}),
        ("East.blp", lambda: plain_texture(10, 10, 10), 33, {1: [10] * 3, 2: [50] * 3}),
        ("Textures/A.blp", lambda: plain_texture(70, 0, 0), 33, {2: [70, 0, 100]}),
        ("A.blp", lambda: plain_texture(0, 200, 200), 32, {3: [0, 200, 200]}),
    ],
    ids=["tile", "ground", "doodad", "building"],
)
def test_a_save_reloads_only_the_tile_that_rests_on_it(device, game, name, data, column, changes):
    session = Session(device, game)
    colors, before = session.notice(), session.tiles()
    assert colors == [[100] * 3, [0, 0, 100], [40, 40, 140], [200, 0, 0]]
    (game / name).write_bytes(data())
    assert session.notice() == [changes.get(number, color) for number, color in enumerate(colors)]
    assert [index for index, tile in session.tiles().items() if tile is not before[index]] == [(column, 32)]
    assert (session.openings, session.viewer.messages) == (1, {})


def test_a_half_saved_tile_stays_as_it_was_and_a_table_opens_all_again(device, game):
    session, path, saved = Session(device, game), game / f"{STEM}_33_32.adt", east_tile("Other.blp")[".adt"]
    path.write_bytes(saved[:999])
    assert session.notice()[1] == [0, 0, 100]
    assert "Isle_33_32.adt" in next(iter(session.viewer.messages))
    path.write_bytes(saved)
    assert (session.notice()[1], session.viewer.messages, session.openings) == ([0, 100, 0], {}, 1)
    (game / "DBFilesClient/Map.dbc").write_bytes(dbc([[8, "Isle"]], 66))
    session.notice()
    assert (session.openings, session.viewer.map_id) == (2, 8)


def test_a_place_is_typed_or_pasted_and_then_shown(device, game):
    session = Session(device, game)
    viewer = session.viewer
    typing = [event for letter in "-9 -600 38 1.57w" for event in (Key(letter.upper()), Text(letter))]
    session.settle(Text("/"), *typing, Key("Backspace"), Key("Enter"))
    rows = dict(camera_status(viewer))
    assert (viewer.camera.eye, viewer.menu) == ((-9, -600, 40), None)
    assert rows["Place"] == "Map: 7 X: -9.0 Y: -600.0 Z: 38.0 O: 1.57"
    assert rows["Tile"] == "33_32, 40 yards above the ground"
    session.settle(Text("/"), Paste("32_32"), Key("Enter"))
    assert viewer.camera.eye == pytest.approx((-TILE / 2, -TILE / 2, 82))
    session.settle(Paste("Map: 1 X: 0 Y: 0 Z: 0"))
    assert (list(viewer.messages), viewer.finished) == (["that place is on map 1, and this is map 7"], False)
    session.settle(Paste("X: -5 Y: -5 Z: -9"))
    assert dict(camera_status(viewer))["Tile"] == "32_32, 7 yards under the ground"
    assert "7.0 yards under the ground" in next(iter(viewer.messages))


def test_a_building_alone_has_no_place_on_a_map(device, game):
    viewer = Viewer(gx.load(game / "slab.wmo").scene(size=(64, 64)))
    Screen(device, viewer).run()
    assert viewer.location.in_scenery
    assert "Place" not in dict(camera_status(viewer))


@pytest.mark.parametrize(("has_input", "steps_done"), [(False, 102), (True, 3)])
def test_a_resting_camera_waits_for_its_picture_until_there_is_input(
    device, monkeypatch, has_input, steps_done
):
    done, still = [], halves()
    monkeypatch.setattr(loading, "perf_counter", lambda: len(done) / 999)  # a step takes a millisecond
    monkeypatch.setattr("renderer.viewer.painter.perf_counter", lambda: 0.0)

    def draws(time, camera):
        loading.work_off(partial(count_in_steps, done, 999))
        return still.draws

    screen = Screen(device, Viewer(gx.Scene(draws, still.camera)))
    screen.has_events = lambda: has_input
    screen.run(), screen.run()
    assert len(done) == steps_done
