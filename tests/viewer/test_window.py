"""The real window, driven with xdotool and looked at through the X server."""

import importlib.util
import re
import signal
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.samples import sample
from tests.support import adt_files, wmo_files
from tests.support.environment import ROOT, gxr, missing, needs_mesa_variables, not_on_windows, python
from tests.support.m2_files import write_example, write_texture
from tests.support.mpq_files import write_loose

SIZE = (400, 300)
BEHIND, TEXEL = np.array([40, 120, 200]), np.array([200, 100, 0, 64])
ALPHA = TEXEL[3] / 255
OVER = TEXEL[:3] * ALPHA + BEHIND * (1 - ALPHA)


def viewing(display, folder, *words):
    return display.running("-m", "renderer", "view", *words, cwd=folder)


def filled(color, size=SIZE):
    return np.full((size[1], size[0], 3), np.clip(np.rint(color), 0, 255))


def paint(path, color, size=SIZE):
    Image.new("RGBA", size, tuple(color)).save(path)


@pytest.fixture
def texture(display, tmp_path):
    """A viewer, with no overlay, on a texture of one colour over a backdrop of another."""
    paint(tmp_path / "glow.png", TEXEL)
    paint(tmp_path / "behind.png", (*BEHIND, 255))
    with viewing(display, tmp_path, "glow.png", "--over", "behind.png") as viewer:
        viewer.press("o")
        viewer.until_it_shows(filled(OVER), 2)
        yield viewer


def test_with_no_source_it_shows_the_samples_just_as_they_are_rendered(display, tmp_path):
    blends, combiners = sample("blends"), sample("combiners")
    with viewing(display, tmp_path) as viewer:
        bare = gx.render(blends)[..., :3]

        def covered():
            return (viewer.pixels() != bare).any(axis=2).mean()

        viewer.until(lambda: 0.02 < covered() < 0.12, "the overlay")
        viewer.press("h")
        viewer.until(lambda: 0.15 < covered() < 0.5, "the keys")
        viewer.press("h", "o")
        viewer.until_it_shows(bare)
        viewer.press("Tab")
        viewer.until_it_shows(gx.render(combiners, blends.size))
        assert viewer.title == f"{combiners.title} - gxr"
        viewer.press("shift+Tab")
        for size in ((1111, 333), (1, 1), (301, 803)):
            viewer.resize(*size)
            viewer.until_it_shows(gx.render(blends, size))
        viewer.press("c")
        viewer.until_it_shows(gx.render(sample("blends", "cataclysm"), size))
        viewer.do("mousemove", 5, 5)
        viewer.press("Escape")
        assert (viewer.status(), viewer.output) == (0, "")


@pytest.mark.parametrize(("asked", "pixels"), [("300x200", (600, 400)), ("1000x500", (1280, 640))])
def test_on_a_hidpi_screen_it_has_more_pixels_as_far_as_they_fit(display, tmp_path, asked, pixels):
    with display.scaled(2), viewing(display, tmp_path, "combiners", "--size", asked) as viewer:
        viewer.press("o")
        viewer.until_it_shows(gx.render(sample("combiners"), pixels))


def test_the_lake_moves_pauses_and_steps_its_water_and_fog(display, tmp_path):
    lake = sample("lake")
    with viewing(display, tmp_path, "lake", "--size", "160x100", "--time", "1.5") as viewer:
        viewer.press("o", "space", "r")
        viewer.until_it_shows(still := gx.render(lake, (160, 100), time=1.5))
        viewer.press("l", "v")
        changed = replace(lake, fog=None, water=replace(lake.water, detail=(lake.water.detail + 1) % 3))
        viewer.until_it_shows(gx.render(changed, (160, 100), time=1.5))
        viewer.press("r")
        viewer.until_it_shows(still)
        viewer.press("space")
        viewer.until(lambda: (viewer.pixels() != still[..., :3]).any(), "time to pass")


def test_a_folders_models_with_their_animations_and_batches(display, tmp_path):
    (tmp_path / "0.m2").write_bytes(b"MD20 broken")
    paths = [write_example(tmp_path / name) for name in ("a", "b")]
    write_texture(tmp_path / "b" / "modelSkin.blp", (0, 255, 0, 255))
    first, second = (gx.Model.open(path).scene(size=SIZE, time=0.25) for path in paths)
    with viewing(display, tmp_path, ".", "--size", "400x300", "--time", "0.25") as viewer:
        viewer.press("o", "space", "r")
        viewer.until_it_shows(gx.render(first, time=0.25))
        assert "error: 0.m2: " in viewer.output
        viewer.press("a", "Right", "Right", "Right")
        running = replace(first, draws=first.clips[1].draws)
        viewer.until_it_shows(gx.render(running, time=0.1))
        viewer.press("d", "d", "i")
        batch = running.draws_at(0.1, first.camera)[1]
        viewer.until_it_shows(gx.render(replace(first, draws=gx.DrawList([batch])), time=0.1))
        write_texture(tmp_path / "a" / "modelSkin.blp", (0, 255, 0, 255))
        viewer.press("r")
        viewer.until_it_shows(gx.render(second, time=0.25))


def test_the_menu_is_typed_into(display, tmp_path):
    model = gx.Model.open(write_example(tmp_path))
    first = model.scene(size=SIZE, time=0.25)
    with viewing(display, tmp_path, "model.m2", "--size", "400x300", "--time", "0.25") as viewer:
        viewer.press("o", "space", "r")
        viewer.until_it_shows(gx.render(first, time=0.25))
        viewer.press("slash", "r", "u", "w", "BackSpace", "Return", "Right", "Right", "Right")
        viewer.until_it_shows(gx.render(replace(first, draws=first.clips[1].draws), time=0.1))


def test_b_and_t_step_the_blends_and_shift_goes_back(texture):
    for key, color in [
        ("b", BEHIND + TEXEL[:3] * ALPHA),  # Add
        ("b", BEHIND * TEXEL[:3] / 255),  # Mod
        ("shift+b", BEHIND + TEXEL[:3] * ALPHA),
        ("shift+b", OVER),
        ("t", 255 * ALPHA + TEXEL[:3] * (1 - ALPHA)),  # Decal of white, with the vertex's alpha of 1
        ("shift+t", OVER),
        ("g", TEXEL[:3] * ALPHA),  # black in place of the backdrop
    ]:
        texture.press(key)
        texture.until_it_shows(filled(color), 2)


def test_a_client_that_lacks_the_mode_costs_a_message_and_no_more(texture):
    texture.press("shift+b", "shift+b", "shift+b", "c")
    texture.until_it_says("the Cataclysm client has no GxBlend_BlendAdd")
    texture.until_it_shows(filled(BEHIND))
    texture.press("b")
    texture.until_it_shows(filled(TEXEL[:3]))


def test_f12_saves_the_scene_under_a_new_name_each_time(texture, tmp_path):
    (tmp_path / "gxr-002.png").write_text("not ours")
    texture.press("o", "F12", "b", "F12", "Escape")
    assert texture.status() == 0
    assert (tmp_path / "gxr-002.png").read_text() == "not ours"
    for name, color in (("gxr-001.png", OVER), ("gxr-003.png", BEHIND + TEXEL[:3] * ALPHA)):
        assert abs(np.asarray(Image.open(tmp_path / name)) - filled(color)).max() <= 2
        assert name in texture.output


def test_a_changed_file_is_reloaded_and_a_broken_one_leaves_the_last_picture(texture, tmp_path):
    path = tmp_path / "glow.png"
    texture.press("b")
    paint(path, (10, 20, 30, 255))
    texture.until_it_shows(added := filled(BEHIND + np.array([10, 20, 30])), 1)
    path.write_bytes(path.read_bytes()[:60])
    texture.until_it_says("gxr: error: glow.png: ")
    texture.until(lambda: (texture.pixels()[:50] != added[:50]).any(), "the message")
    assert (texture.pixels()[120:] == added[120:]).all()
    path.unlink()
    texture.until_it_says("No such file")
    paint(path, (50, 0, 0, 255))
    texture.until_it_shows(filled(BEHIND + np.array([50, 0, 0])), 1)


def test_it_repaints_when_it_is_shown_again(texture):
    texture.do("windowunmap", "--sync", texture.window, "windowmap", "--sync", texture.window)
    texture.until_it_shows(filled(OVER), 2)


@not_on_windows("Windows sends Ctrl-C only to a whole console; test_signals.py does that")
def test_it_ends_on_an_interrupt(texture):
    texture.process.send_signal(signal.SIGINT)
    assert (texture.status(), texture.output) == (130, "")


def test_the_mouse_moves_the_camera_of_a_scene_from_python(display, tmp_path):
    code = """if True:
        import renderer as gx
        corners = [(-1, 0, -1), (1, 0, -1), (-1, 0, 1), (1, 0, 1)]
        front = gx.Mesh.from_arrays(corners, indices=[0, 1, 2, 2, 1, 3])
        back = gx.Mesh.from_arrays(corners, indices=[0, 2, 1, 2, 3, 1])
        draws = gx.DrawList()
        draws.add(front, gx.Material(color=(1, 0, 0)))
        draws.add(back, gx.Material(color=(0, 1, 0)))
        camera = gx.Camera((0, -4, 0), fov=90)
        scene = gx.Scene(draws, camera, background=(0, 0, 1), size=(400, 400), title="a\\udcff $(b) \\u00e9")
    """
    exec(code, made := {})

    def square(color, left, top, side):
        picture = filled((0, 0, 255), (400, 400))
        picture[top : top + side, left : left + side] = color
        return picture

    def drag(button, start, end):
        viewer.do("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)

    with display.running("-c", f"{code}    gx.view(scene)", cwd=tmp_path) as viewer:
        viewer.press("o")
        viewer.until_it_shows(square((255, 0, 0), 150, 150, 100))
        assert viewer.title == "a\\udcff $(b) \u00e9 - gxr"
        drag(3, (100, 100), (130, 150))  # the square stays under the pointer
        viewer.until_it_shows(square((255, 0, 0), 180, 200, 100))
        viewer.press("r")
        drag(1, (10, 200), (410, 200))  # a height is half a turn
        viewer.until_it_shows(square((0, 255, 0), 150, 150, 100))
        viewer.press("r")
        drag(1, (100, 100), (200, 100))
        viewer.do("click", 4)
        # A drag to the right takes the eye to the left. The edges are multisampled, as offscreen.
        eye = 4 * 0.85 * np.array([-(0.5**0.5), -(0.5**0.5), 0])
        viewer.until_it_shows(gx.render(replace(made["scene"], camera=gx.Camera(eye, fov=90))))
        viewer.press("r", "f")
        viewer.until(lambda: 0.8 < (viewer.pixels()[..., 0] == 255).mean() < 0.9, "the square to be framed")


def test_keys_fly_through_a_building_and_a_click_selects_a_wall(display, tmp_path):
    for name, data in (wmo_files.maze().files("maze") | wmo_files.texture_files({})).items():
        (tmp_path / name).write_bytes(data)
    scene = gx.Building.open(tmp_path / "maze.wmo").scene(size=SIZE)
    with viewing(display, tmp_path, "maze.wmo", "--size", "400x300") as viewer:
        viewer.press("o")
        viewer.until_it_shows(first := gx.render(scene))

        def covered():
            pixels = viewer.pixels()
            return (pixels != first[0, 0, :3]).any(axis=2).mean()

        at_first = covered()
        viewer.do("keydown", "s")
        viewer.until(lambda: covered() < at_first / 2, "the building to recede")
        viewer.do("keyup", "s")
        viewer.press("r")
        viewer.until_it_shows(first)
        # A pointer that slips by a pixel has still clicked, and has not turned the camera.
        viewer.do("mousemove", 200, 150, "mousedown", 1, "mousemove", 201, 150, "mouseup", 1)
        viewer.press("i", "ctrl+w", "ctrl+w")
        hit = [hit for hit in gx.probe(scene, 200, 150) if hit.passed][-1]
        viewer.until_it_shows(gx.render(replace(scene, draws=gx.DrawList([hit.draw]))))
        assert "error" not in viewer.output


def test_a_dropped_file_is_opened(texture, display, tmp_path):
    if not importlib.util.find_spec("PySide6"):
        missing("PySide6, as a program to drag from")
    code = """if True:
        import sys
        from PySide6 import QtCore, QtGui, QtWidgets
        class Source(QtWidgets.QWidget):
            def mousePressEvent(self, event):
                data, drag = QtCore.QMimeData(), QtGui.QDrag(self)
                data.setUrls([QtCore.QUrl.fromLocalFile(sys.argv[1])])
                drag.setMimeData(data)
                drag.actionChanged.connect(lambda action: print(action, flush=True))
                print("dragging", flush=True)
                drag.exec(QtCore.Qt.DropAction.CopyAction)
        application, source = QtWidgets.QApplication([]), Source()
        source.show()
        application.exec()
    """
    (folder := tmp_path / "a folder").mkdir()
    paint(path := folder / "d\u00e9j\u00e0 #1.png", (9, 99, 199, 255))
    with display.running("-c", code, path, cwd=folder) as source:
        source.do("windowmove", "--sync", source.window, 600, 0, "mousemove", 650, 50, "mousedown", 1)
        source.until_it_says("dragging")
        source.until(
            lambda: source.do("mousemove", 210, 150, "mousemove", 200, 150) or "CopyAction" in source.output,
            "the viewer to accept",
        )
        source.do("mouseup", 1)
        texture.until_it_shows(filled((9, 99, 199)))
    assert texture.title == f"{path.name} - gxr"


def test_the_manuals_example(display, tmp_path):
    page = (ROOT / "docs" / "viewer.md").read_text(encoding="utf-8")
    code = page.split("```python window\n")[1].split("```")[0]
    background = np.array(gx.Scene.background[:3]) * 255
    paint(tmp_path / "glow.png", (0, 0, 0, 255))
    with display.running("-c", code, cwd=tmp_path) as viewer:
        viewer.press("o")
        viewer.until_it_shows(filled(background, gx.Scene.size), 1)
        paint(tmp_path / "glow.png", (100, 0, 50, 255))
        viewer.until(lambda: abs(viewer.pixels()[384, 400] - background - (100, 0, 50)).max() < 2, "the glow")


def test_the_benchmark_runs(display):
    result = python("-m", "benchmarks.viewer", "--seconds", "0", cwd=ROOT, **display.variables)
    assert result.returncode == 0, result.stderr
    assert re.search(r"^\| lake \| 1280x640 \|( [\d.]+[^|]* \|){8}$", result.stdout, re.MULTILINE)


@not_on_windows("Windows always has a desktop")
def test_with_no_display_one_line_points_to_render(tmp_path):
    result = gxr("view", cwd=tmp_path, DISPLAY=None, WAYLAND_DISPLAY=None, XDG_SESSION_TYPE=None)
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert result.stderr.startswith("gxr: error: cannot open a window") and "gxr render" in result.stderr


@pytest.mark.parametrize(
    ("words", "variables", "message"),
    [
        (["absent.blp"], {}, "absent.blp: No such file"),
        (["."], {}, "found no .blp, .m2"),
        (["--size", "0x5"], {}, "--size: the picture is 0x5"),
        pytest.param(
            [], {"MESA_GL_VERSION_OVERRIDE": "3.2"}, "cannot open a window", marks=needs_mesa_variables
        ),
    ],
)
def test_a_bad_start_is_one_line(display, tmp_path, words, variables, message):
    result = gxr("view", *words, cwd=tmp_path, **display.variables, **variables)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr


@pytest.mark.parametrize(("platform", "fitted"), [("WAYLAND", (960, 480)), ("X11", (1600, 800))])
def test_a_window_fits_a_screen_of_scale_2(tmp_path, platform, fitted):
    script = f"""
import glfw
from renderer.viewer.window import Window
size = [1600, 800]
glfw.get_platform = lambda: glfw.PLATFORM_{platform}
glfw.get_primary_monitor = lambda: "monitor"
glfw.get_monitor_workarea = lambda _: (0, 0, 1920, 1080)
glfw.get_monitor_content_scale = lambda _: (2.0, 2.0)
glfw.get_window_size = lambda _: size
glfw.set_window_size = lambda _, *new: size.__setitem__(slice(2), new)
window = Window.__new__(Window)
window._window = None
window._fit_to_screen()
print(tuple(size))
"""
    assert python("-c", script, cwd=tmp_path).stdout.strip() == str(fitted)


def test_a_frame_asks_gl_for_nothing_in_the_viewers_own_context(display):
    script = """
from renderer.gl.context.raw import RawGL
from renderer.viewer.loop import Painter, Viewer, Window, turn
calls, look_up = [], RawGL.__getattr__
def counted(gl, name):
    function = look_up(gl, name)
    setattr(gl, name, lambda *arguments: calls.append(name) or function(*arguments))
    return getattr(gl, name)
RawGL.__getattr__ = counted
viewer = Viewer("blends")
with Window((200, 100)) as window, window.open_device() as device:
    painter = Painter(device)
    for _ in range(4):
        calls.clear()
        viewer.stale, viewer.overlay = True, False
        turn(viewer, window, painter)
    print("Clear" in calls, *(name for name in calls if name.startswith(("Get", "Is", "Check"))))
"""
    result = python("-c", script, cwd=ROOT, **display.variables)
    assert (result.stdout.split(), result.stderr) == (["True"], "")


def test_a_place_that_is_typed_is_gone_to_and_an_empty_clipboard_is_a_message(display, tmp_path):
    write_loose(tmp_path, adt_files.example_map())
    with viewing(display, tmp_path, "World/Maps/Isle/Isle.wdt", "--size", "200x150") as viewer:
        viewer.until(lambda: viewer.pixels().any(), "the map")
        viewer.press("ctrl+v")
        viewer.until_it_says("is not a place")
        viewer.press("slash", *["0", "space", "minus", "9", "space", "minus", "9"], "Return")
        viewer.until_it_says("7.0 yards under the ground")
