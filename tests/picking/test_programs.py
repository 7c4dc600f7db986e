"""The command, the viewer's click and the two example programs."""

import io
import json
import re
import runpy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import renderer as gx
from renderer.cli.main import main
from renderer.viewer.events import Click, Key
from renderer.viewer.state import Viewer
from tests.picking.maps import HUT, RUG, files, hut, over, rug, world_of
from tests.support.adt_files import adt, map_files, plain_texture
from tests.support.display import display
from tests.support.environment import ROOT, python
from tests.viewer.driving import Screen

__all__ = ["display"]
MAP = "World/Maps/Isle/Isle.wdt"
EDITOR, SERVICE = (ROOT / "examples" / f"{name}.py" for name in ("placement_editor", "render_service"))


@pytest.fixture
def game(tmp_path):
    tile = adt(doodads=[rug(-200, -200, scale=30)], buildings=[hut(-300, -300, scale=10)])
    ground = {"Tileset/0.blp": plain_texture(100, 100, 100)}
    for name, data in (map_files({(32, 32): tile}) | files() | ground).items():
        (tmp_path / "game" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "game" / name).write_bytes(data)
    return tmp_path / "game"


def test_the_command_says_what_the_pixel_shows(shared_device, game, capsys):
    words = [
        "probe",
        str(game / MAP),
        "16,16",
        "--size",
        "33",
        "--eye",
        "-190,-200,41",
        "--target",
        "-200,-200,1",
    ]
    assert main([*words, "--json"]) == 0
    shows = json.loads(capsys.readouterr().out)["shows"]
    assert [shows[name] for name in ("kind", "file", "unique_id", "tile")] == ["doodad", RUG, 7, [32, 32]]
    assert shows["position"] + shows["normal"] == pytest.approx([-200, -200, 1, 0, 0, 1], abs=0.01)
    main(words)
    assert capsys.readouterr().out.splitlines()[:2] == [
        f"Shows      doodad {RUG}",
        "Place      unique id 7, tile 32_32",
    ]


def test_a_click_says_the_same_also_when_the_draws_are_changed(device, game):
    screen = Screen(device, viewer := Viewer(over(world_of(gx.load(game / MAP)), -300, -300)))
    while not screen.painter.settled:
        screen.run()
    for keys in [], [Key("B")], [Key("I")]:
        screen.run(*keys, Click(40, 50))
        rows = dict(viewer.probe.rows)
        assert (rows["Shows"], rows["Place"]) == (f"building {HUT}", "group 0, unique id 9, tile 32_32")
        assert [float(each) for each in rows["Position"][1:-1].split(",")] == pytest.approx(
            (-304.5, -302, 20), abs=0.01
        )


@pytest.mark.parametrize("path", [EDITOR, SERVICE], ids=lambda path: path.stem)
def test_an_example_is_short_and_uses_only_documented_names(path):
    code = path.read_text(encoding="utf-8")
    manual = " ".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").rglob("*.md"))
    names = re.findall(r"\b(?:gx|world|scene|camera|terrain|picked|found|selected|each|_files)\.(\w+)", code)
    assert len(code.splitlines()) < 100
    assert names and [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []


def test_the_editor_keeps_a_drag_and_a_removal_for_its_next_start(display, game, tmp_path):
    camera, edits = gx.load(game / MAP).scene(size=(800, 600)).camera, tmp_path / "edits.json"
    first, second, house = camera.project([(-200, -200, 0), (-200, -330, 0), (-305, -300, 20)], (800, 600))[
        :, :2
    ].astype(int)

    def is_rug(place):
        red, _, blue = editor.pixels()[place[1], place[0]].astype(int)
        return blue > red + 40

    with display.running(EDITOR, MAP, game, edits, cwd=tmp_path) as editor:
        editor.until(lambda: is_rug(first), "the rug")
        editor.do("mousemove", "--window", editor.window, *first, "mousedown", 1)
        editor.until(lambda: editor.title == f"{RUG} 7", "the rug's name")
        editor.do("mousemove", "--window", editor.window, *second)
        editor.until(lambda: is_rug(second), "the rug in its new place")
        editor.do("mouseup", 1, "mousemove", "--window", editor.window, *house, "click", 1)
        editor.until(lambda: editor.title == f"{HUT} 9", "the hut's name")
        editor.press("Delete", "Escape")
        assert editor.status() == 0 and "Traceback" not in editor.output
    saved = json.loads(edits.read_text())
    assert [(each["unique_id"], each["visible"]) for each in saved] == [(7, True), (9, False)]
    assert np.array(saved[0]["transform"])[:3, 3] == pytest.approx((-200, -330, 1), abs=2)
    with display.running(EDITOR, MAP, game, edits, cwd=tmp_path) as editor:
        editor.until(lambda: is_rug(second) and not is_rug(first), "the rug in its new place")
        editor.press("Escape")
        assert editor.status() == 0
    assert json.loads(edits.read_text()) == saved


def test_the_service_answers_requests_of_any_size_from_any_thread(shared_device, game):
    module = runpy.run_path(str(SERVICE))
    service, scene = module["Service"](game), gx.load(RUG, data=game).scene(size=(41, 31))
    queries = [
        f"file={RUG}&width=41&height=31&output={each}" for each in ("color", "cutout", "depth", "normals")
    ]
    try:
        with ThreadPoolExecutor(4) as pool:
            pngs = pool.map(service.render, [*queries, f"file={MAP}&width=20&height=50"])
            color, cutout, depth, normals, terrain = (np.array(Image.open(io.BytesIO(png))) for png in pngs)
        outside = f"file={game / RUG}", "file=../game/" + RUG
        for query in (
            *outside,
            "",
            f"file={RUG[:-3]}00.skin",
            *(f"file={RUG}&{each}" for each in ("width=9999", "time=nan", "output=x")),
        ):
            with pytest.raises(module["BadRequest"]) as refusal:
                service.render(query)
            assert str(game) not in str(refusal.value)
    finally:
        service.close()
    assert (color == gx.render(scene)).all() and terrain.shape == (50, 20, 4)
    assert (cutout[15, 20].tolist(), cutout[0, 0, 3]) == ([40, 80, 240, 255], 0)
    start, direction = scene.camera.ray(20, 15, (41, 31))
    assert (depth[15, 20], depth[0, 0]) == (pytest.approx(-100 * start[0] / direction[0], abs=1), 65535)
    assert normals[15, 20].tolist() == [255, 128, 128]


def test_the_service_as_a_command_refuses_with_one_line(shared_device, game):
    result = python(SERVICE, game, "file=Absent.m2")
    assert (result.returncode, result.stderr.strip()) == (1, "the game has no file of that name")
