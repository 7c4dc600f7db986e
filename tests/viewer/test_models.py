"""What the viewer does to a model: B, the menu and the bones, each against the scene that Python gives."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.viewer.bones import BONE_COLOR, POINT_COLOR
from renderer.viewer.events import Key, Text
from renderer.viewer.state import Viewer
from tests.support.creature_files import display, write_orc, write_wolf
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Bone, Clip, Layer, M2File, Point, Quad, Track, write_example, write_texture
from tests.support.wmo_files import Doodad, maze
from tests.viewer.driving import SIZE, Screen, halves, press

FRONT = gx.Camera((10, 0, 0), fov=float(np.degrees(2 * np.arctan(0.2))), orthographic=True)  # y and z to 2
LOOK = {"camera": FRONT, "size": SIZE, "samples": 0, "time": 0.0, "background": (0.3, 0.4, 0.5)}
ENTER = Key("Enter")


def watching(device, source):
    viewer = Viewer(source)
    viewer.overlay, viewer.paused = False, True
    return viewer, Screen(device, viewer)


def typed(text):
    """As a window reports it: a key, and then its character."""
    return [event for each in text for event in (Key(each.upper()), Text(each))]


def shows(picture, scene, time=0.0):
    return np.array_equal(picture[..., :3], gx.render(scene, SIZE, time=time)[..., :3])


def layered(folder, base=0, layer=2, sparks=4):
    write_texture(folder / "Textures/A.blp", [[(220, 60, 30, 255), (40, 200, 90, 90)]] * 2)
    layers = [Layer(blend=base, flags=0), Layer(blend=layer, layer=1, flags=0x10)]
    emitter = Emitter(blend=sparks, position=(1, 1, 1), size=((0, (0.5, 0.5)),))
    return gx.Model.open(
        M2File(quads=[Quad(layers)], emitters=[emitter], attachments=[Point(1, 0, (0, -1, -1))]).write(folder)
    )


def test_b_draws_the_selected_batch_as_a_file_with_that_mode_is_drawn(device, tmp_path):
    viewer, screen = watching(device, layered(tmp_path).scene(**LOOK))
    screen.run(Key("D"))
    for mode in *range(1, 7), 0:  # Wrath has no mode 7
        assert shows(screen.run(Key("B")), layered(tmp_path, base=mode).scene(**LOOK))
        assert viewer.listed[viewer.overrides.number(viewer.listed)].material.name == "model.m2 batch 0"


def test_b_with_no_selection_changes_every_part_and_what_is_attached(device, tmp_path):
    def scene(*modes):
        return layered(tmp_path, *modes).with_attached(layered(tmp_path / "held", *modes), 1).scene(**LOOK)

    _, screen = watching(device, scene())
    assert shows(screen.run(Key("B", True)), scene(6, 6, 6))
    assert shows(screen.run(Key("B")), scene())
    screen.run(Key("B"), Key("B"))
    assert shows(screen.run(Key("R")), scene())


def test_the_menu_finds_an_animation_and_takes_the_keys_meanwhile(device, tmp_path):
    model = gx.Model.open(write_example(tmp_path))
    viewer, screen = watching(device, model.scene(**LOOK))
    closed = screen.run()
    assert not np.array_equal(screen.run(*typed("/wavx"), Key("Backspace")), closed)
    assert [each.text for each in viewer.menu.matches] == ["Animation EmoteWave   id:67"]
    assert (viewer.wireframe, viewer.settings.clip) == (False, None)
    assert np.array_equal(screen.run(Key("Escape")), closed)
    assert not viewer.finished
    screen.run(*typed("/id:5"), ENTER)
    viewer.seek(0.25)
    viewer.stale = True
    assert shows(screen.run(), model.scene("Run", **LOOK), 0.25)
    screen.run(*typed("/"), Key("Up"), Key("Down"), Key("Up"), ENTER, *typed("/nothing"), Key("Down"), ENTER)
    assert viewer.settings.clip_in_use.name == "Walk"


def test_the_menu_changes_looks_and_geosets_and_a_reload_keeps_them(device, tmp_path):
    path = write_orc(tmp_path)
    viewer, screen = watching(device, lambda: gx.Model.open(path).scene(**LOOK))
    picture = screen.run(*typed("/skin 1"), ENTER, *typed("/geoset 402"), ENTER, *typed("/geoset 702"), ENTER)
    wanted = gx.Model.open(path, appearance=gx.Appearance(skin_color=1), geosets=[402]).with_geosets(
        hide=[702]
    )
    assert shows(picture, wanted.scene(**LOOK))
    viewer.reload()
    assert viewer.scene.draws.model.geosets == wanted.geosets
    screen.run(*typed("/geoset 2"), Key("Enter", shift=True))
    assert viewer.menu.rows()[1] == (">", "Geoset 2   (in use)")  # a whole word outranks 102 and 201
    screen.run(Key("Escape"), Key("R"))
    assert viewer.scene.draws.model.geosets == gx.Model.open(path).geosets


def test_a_picked_display_keeps_the_hour_that_the_scene_was_given(device, tmp_path):
    path = write_wolf(
        tmp_path, [display(id, 1, [skin, "Saddle"]) for id, skin in ((4, "WolfGrey"), (9, "WolfRed"))]
    )
    viewer, screen = watching(device, gx.under_sky(gx.Model.open(path).scene(**LOOK), 19))
    screen.run(*typed("/display 9"), ENTER)
    assert (viewer.scene.draws.model.display, viewer.scene.sky.hour) == (9, 19)


def test_the_menu_changes_a_buildings_doodad_set(device, tmp_path):
    write_example(tmp_path)
    house = maze(
        (1, 1, 1), doodads=[Doodad("model.mdx", (2, 4, 2))], sets=[("Default", 0, 0), ("Party", 0, 1)]
    )
    house.groups[0].doodads = [0]
    building, camera = gx.load(house.write(tmp_path)), gx.Camera((7, 4, 2), (0, 4, 2))
    viewer, screen = watching(device, replace(building.scene(size=SIZE, hour=9), camera=camera))
    empty, furnished = screen.run(), screen.run(*typed("/party"), ENTER)
    assert shows(furnished, building.scene(camera, doodad_set="Party", hour=9))
    assert (viewer.scene.variant, np.array_equal(empty, furnished)) == ("Doodad set 1 Party", False)


def test_j_marks_the_posed_bones_and_the_attachment_points(device, tmp_path):
    write_texture(tmp_path / "Textures/A.blp", (0, 0, 0, 255))
    bones = [
        Bone(pivot=(0, -1, -1)),
        Bone(0, (0, 1, 0), translation=Track([(0, (0, 0, 0)), (1000, (0, 0, 2))])),
    ]
    built = M2File(bones=bones, clips=[Clip()], attachments=[Point(1, 1, (0, -1.5, 0.5))])
    viewer, screen = watching(device, gx.Model.open(built.write(tmp_path)).scene(**LOOK))
    viewer.time = 0.5
    plain, marked = screen.run(), screen.run(Key("J"))
    for (row, column), color in {(48, 16): BONE_COLOR, (16, 48): BONE_COLOR, (8, 8): POINT_COLOR}.items():
        assert marked[row, column, :3] == pytest.approx(np.multiply(color, 255), abs=1)
    assert (marked[30:34, 30:34, 2] == 255).any()  # the line between the bones
    assert not np.array_equal(marked[2:14, 14:], plain[2:14, 14:])  # the point's name
    assert np.array_equal(screen.run(Key("J")), plain)


def test_a_scene_with_no_model_says_that_there_is_nothing_to_pick_or_mark(device):
    viewer, screen = watching(device, halves())
    screen.run(Text("/"))
    assert (viewer.menu, "to list" in next(iter(viewer.messages))) == (None, True)
    press(viewer, "J")
    assert "no bones" in next(iter(viewer.messages))
