"""Clicks, and selections in scenes whose draws are layered, culled, instanced and placed by shaders."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.viewer.events import Click, Key, Wheel
from renderer.viewer.state import Viewer
from renderer.viewer.status import status
from tests.support import adt_files, m2_files, wmo_files
from tests.support.drawing import place, quad, solid
from tests.support.m2_effects import Emitter
from tests.terrain.views import PLAIN, from_above, open_map
from tests.viewer.driving import TOP_DOWN, Screen, blends, drawn, halves, press

LIFTED = gx.Shader(
    "Shaded shade() { return Shaded(vec3(0.0, 0.0, 1.0), vec3(0.0), 1.0); }",
    vertex="void begin_vertex() { position.xy = position.xy * 0.25 + shift; }",
    constants={"shift": (0, 0)},
)


def probe_rows(viewer):
    return [(label.strip(), text) for label, text in viewer.probe.rows]


def test_a_click_selects_the_draw_under_it_and_shows_its_probe_with_no_new_upload(device):
    screen = Screen(device, viewer := Viewer(halves()))
    pixel = screen.run(Key("O"))[10, 50]
    device.reset_counters()
    screen.painter.paint = lambda *_: None
    screen.run(Click(50, 10))
    rows = dict(probe_rows(viewer))
    assert device.counters.uploads <= 1  # the texture that is probed
    assert (rows["Pixel"], rows["blend"].split()[0]) == ("50, 10", "Add") and "Draw 2" in rows
    assert rows["pixel"].startswith("(51, 102, 204, 255) becomes ({}, {}, {},".format(*pixel))
    screen.run(Wheel(1))
    assert viewer.probe is None
    press(viewer, "B")
    assert blends(viewer) == ["Alpha", "Mod"]


def test_a_click_takes_what_shows_and_with_shift_what_is_behind(device):
    clear, grey = (
        gx.Material("Alpha", [gx.Stage(solid(9, 9, 9, 0))], alpha_ref=0),
        gx.Material(color=(0.5,) * 3),
    )
    mesh, small = quad(), place(0, scale=(0.5, 0.5, 1))
    draws = gx.DrawList([(mesh, gx.Material(), small), (mesh, grey, small), (mesh, clear, small)])
    scene = gx.Scene(draws, TOP_DOWN, backdrop=halves().draws, effects=[gx.ScreenEffect("death")])
    screen, numbers = Screen(device, viewer := Viewer(scene)), []
    for click in (Click(30, 20), *[Click(30, 20, shift=True)] * 5, Click(2, 9)):
        screen.run(click)
        numbers.append(viewer.overrides.number(viewer.listed))
    assert numbers == [1, 0, None, None, 2, 1, None]  # the backdrop and the effect are no draws to select
    assert [label for label, _ in probe_rows(viewer)].count("Other") == 2


def test_the_outline_and_f_find_vertices_that_a_shader_has_moved():
    layer = gx.Layer(gx.DrawList([(quad(), gx.Material(shader=LIFTED))]), constants={"shift": (-0.5, 0.25)})
    with gx.Device.offscreen((800, 800)) as device:
        screen = Screen(device, viewer := Viewer(gx.Scene([layer], replace(TOP_DOWN, eye=(0, -0.01, 1)))))
        pixels = screen.run(Key("D")).astype(int)
        y, x = np.nonzero((pixels[..., 0] > 180) & (pixels[..., 2] < 90))
        assert (x.min(), x.max(), y.min(), y.max()) == pytest.approx((100, 300, 200, 400), abs=2)
        screen.run(Key("F"))
    assert viewer.camera.target == pytest.approx((-0.5, 0.25, 0), abs=0.01)


def changed_places(viewer):
    """Where the draws are that B has changed."""
    draws = drawn(viewer)
    return draws.transforms[
        draws.numbers_where(lambda each: each.blend is gx.EGxBlend.AlphaKey), :3, 3
    ].tolist()


def test_a_selected_placement_stays_itself_as_its_copies_come_and_go(device, tmp_path):
    world, places = gx.World(), np.tile(np.eye(4), (9, 1, 1))
    places[:, 1, 3] = np.arange(9) * 10
    m2_files.write_texture(tmp_path / "Textures/A.blp", (9, 9, 9, 255))
    world.add(gx.Model.open(m2_files.M2File().write(tmp_path)), places)

    def facing(y, distance):
        return gx.Camera((distance, y, 0), (0, y, 0))

    screen = Screen(device, viewer := Viewer(world.scene(facing(40, 3))))
    screen.run(Click(30, 30), Key("B"))
    for y, distance, expected in [(40, 3, [[0, 40, 0]]), (80, 3, []), (30, 200, [[0, 40, 0]])]:
        viewer.navigation.camera = facing(y, distance).for_picture(64, 64)
        assert changed_places(viewer) == expected


def test_after_a_reload_a_named_draw_is_found_wherever_it_comes():
    orders = iter(["abc", "cab", "cb"])
    viewer = Viewer(lambda: gx.Scene(gx.DrawList((quad(), gx.Material(name=name)) for name in next(orders))))
    press(viewer, "D B")
    for expected in (["Opaque", "AlphaKey", "Opaque"], ["Opaque", "Opaque"]):
        viewer.reload()
        assert blends(viewer) == expected


def test_styles_on_a_world_are_prepared_once(device, tmp_path):
    world = gx.World()
    world.add(gx.Model.open(m2_files.write_example(tmp_path)), np.tile(np.eye(4), (9, 1, 1)))
    press(viewer := Viewer(world.scene()), "B D B")
    first, second = (viewer.shown().layers_at(0, viewer.camera) for _ in range(2))
    assert [layer.draws._catalog for layer in first] == [layer.draws._catalog for layer in second]


def test_a_selected_chunk_of_ground_stays_itself_as_the_camera_travels(device):
    x, y = np.subtract(adt_files.corner((32, 32)), np.array([5.5, 7.5]) * adt_files.CHUNK)
    scene = open_map({(32, 32): adt_files.adt()}).scene(from_above(x, y, 64), samples=0, **PLAIN)
    screen = Screen(device, viewer := Viewer(scene))
    while not screen.painter.settled:
        screen.run()
    screen.run(Click(30, 30), Key("I"))
    viewer.navigation.camera = from_above(x - 4 * adt_files.CHUNK, y, 16 * adt_files.CHUNK)
    rows, columns = np.nonzero(gx.photograph(device, viewer.shown())[..., 1])
    assert (set(rows), set(columns)) == ({14, 15, 16, 17}, {30, 31, 32, 33})


def test_an_emitter_is_selected_like_any_draw(tmp_path):
    m2_files.write_texture(tmp_path / "Textures/A.blp", (9, 9, 9, 255))
    viewer = Viewer(m2_files.M2File(emitters=[Emitter()]).write(tmp_path))
    own = viewer.own_draws()
    (number,) = [n for n in range(len(own)) if "emitter" in own[n].material.name]
    press(viewer, "D " * (number + 1) + "B I")
    (draw,) = drawn(viewer)
    assert (draw.material.name, draw.material.blend) == (
        own[number].material.name,
        own[number].material.blend + 1,
    )


def test_fog_off_reaches_layers_that_have_their_own():
    scene = halves(fog=gx.Fog(1, 2))
    press(viewer := Viewer(replace(scene, draws=[gx.Layer(scene.draws, fog=gx.Fog(0, 1))])), "V")
    assert [layer.fog for layer in viewer.shown().layers_at(0, viewer.camera)] == [None]


def test_the_hour_the_effect_and_the_water_of_a_building(device, tmp_path):
    for name, data in (wmo_files.maze().files("maze") | wmo_files.texture_files({})).items():
        (tmp_path / name).write_bytes(data)
    building = gx.Building.open(tmp_path / "maze.wmo")
    press(viewer := Viewer(building.scene(hour=1)), "^K ^K ^X L")
    rows = dict(status(viewer))
    assert (rows["Hour"], rows["Effect"], rows["Water"]) == ("23:00", "death", "ScreenSpaceReflection (1)")
    expected = gx.photograph(device, gx.with_effect(building.scene(hour=23), "death"))
    assert (gx.photograph(device, viewer.shown()) == expected).all()


def test_a_map_is_reloaded_when_a_tile_that_was_read_later_changes(device, tmp_path):
    tiles = {(column, 32): adt_files.adt((column, 32)) for column in range(10)}
    for name, data in (
        adt_files.map_files(tiles) | {"Tileset/0.blp": adt_files.plain_texture(9, 9, 9)}
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    viewer = Viewer(tmp_path / "World/Maps/Isle/Isle.wdt")
    last, before = tmp_path / "World/Maps/Isle/Isle_9_32.adt", viewer.document.scene
    assert viewer.navigation.flying and last not in before.files
    viewer.navigation.camera = from_above(*np.subtract(adt_files.corner((9, 32)), 200), 64)
    gx.draw_scene(device, viewer.shown())
    viewer.tick(0)
    last.write_bytes(adt_files.adt((9, 32), height=lambda x, y: 5.0)[".adt"])
    for now in range(1, 4):
        viewer.tick(now)
    assert viewer.document.scene is before
    assert before.world.cast_ray(viewer.camera.eye, (0, 0, -1)).position[2] == pytest.approx(5)
