"""The viewer's state and its painting, on an offscreen device in place of a window."""

import re
import warnings
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import renderer as gx
from renderer.errors import warn
from renderer.viewer.controls import HELP, KEYS, handle
from renderer.viewer.events import Click, Damage, Drag, Drop, Key, Wheel
from renderer.viewer.messages import Messages
from renderer.viewer.overlay import Overlay, Panel, legible
from renderer.viewer.painter import Painter
from renderer.viewer.state import Viewer
from renderer.viewer.status import status
from renderer.viewer.watch import Watch
from tests.support.drawing import assert_close, quad
from tests.support.environment import ROOT
from tests.support.m2_files import M2File, write_example, write_texture
from tests.viewer.driving import HALF_RED, TOP_DOWN, Screen, blends, drawn, halves, press


def test_b_acts_on_all_or_on_the_selected_draw():
    viewer = Viewer(halves())
    for keys, expected in [
        ("B", ["Opaque", "Opaque"]),
        ("^B", ["Alpha", "Add"]),
        ("^B", ["BlendAdd", "BlendAdd"]),
        ("B D B", ["Add", "Add"]),
        ("D ^B ^B", ["Add", "AlphaKey"]),
        ("I", ["AlphaKey"]),
        ("^D B", ["Mod"]),
        ("^D", ["Mod", "AlphaKey"]),
        ("B", ["Opaque", "Opaque"]),
        ("R", ["Alpha", "Add"]),
    ]:
        press(viewer, keys)
        assert blends(viewer) == expected, keys


def test_b_and_t_leave_the_scene_its_backdrop_and_its_labels_alone():
    scene = halves(backdrop=halves().draws, labels=halves().draws)
    viewer = Viewer(scene)
    press(viewer, "B T")
    for draws in (scene.draws, viewer.shown().backdrop, viewer.shown().labels):
        assert [(m.blend.name, m.stages) for m in draws.materials] == [
            (b, (HALF_RED,)) for b in ("Alpha", "Add")
        ]


def test_a_new_mode_brings_its_own_alpha_test_and_t_replaces_the_last_stages_ops():
    stages = HALF_RED, gx.Stage(None, color_op="Fade", alpha_op="Add")
    viewer = Viewer(gx.Scene(gx.DrawList([(quad(), gx.Material("Opaque", stages, alpha_ref=0), None)])))
    press(viewer, "B T")
    assert drawn(viewer)[0].material == gx.Material("AlphaKey", [HALF_RED, gx.Stage(None, "Opaque")])
    press(viewer, "^B ^T")
    assert drawn(viewer) is viewer.scene.draws


def test_a_stage_that_names_its_ops_goes_on_from_the_blend_that_has_them():
    stage = gx.Stage(None, color_op="Mod2x", alpha_op="PassThru")
    viewer = Viewer(gx.Scene(gx.DrawList([(quad(), gx.Material(stages=[stage]), None)])))
    drawn(viewer)
    assert dict(status(viewer))["Stage 0"] == "GxTexBlend_Mod2xNA (6)"
    press(viewer, "T")
    assert drawn(viewer)[0].material.stages == (gx.Stage(None, "AddNA"),)


def test_the_selection_follows_its_draw_when_an_animation_sorts_them_anew():
    first, second = halves().draws

    def draws(time, camera):
        return gx.DrawList([[first, second], [second, first], [second]][round(time * 30)])

    viewer = Viewer(gx.Scene(draws, duration=1))
    press(viewer, "D D B Right")
    assert blends(viewer) == ["Mod", "Alpha"]
    press(viewer, "Right B")
    assert blends(viewer) == ["Mod2x"]


def test_a_changed_list_follows_the_scenes_own():
    viewer = Viewer(scene := halves())
    press(viewer, "B")
    before = drawn(viewer)
    scene.draws.transforms[1, 2, 3] = 7
    assert drawn(viewer).materials[0] is before.materials[0]
    assert drawn(viewer).transforms[1, 2, 3] == 7
    scene.draws.add(quad())
    assert len(drawn(viewer)) == 3


def test_animations_are_stepped_and_time_passes_only_while_one_plays():
    lists = [halves(blend, blend).draws for blend in ("Add", "Mod", "Screen")]
    clips = [gx.Clip(f"clip {n}", n, lambda time, camera, n=n: lists[n]) for n in range(3)]
    viewer = Viewer(gx.Scene(clips[1].draws, duration=1, clips=clips), time=4)
    for now in (100, 100.5):
        viewer.tick(now)
    assert viewer.time == 4.5
    press(viewer, "Space")
    viewer.tick(200)
    press(viewer, "Space")
    for now in (300, 301):
        viewer.tick(now)
    assert viewer.time == 5.5
    press(viewer, "A")
    assert (blends(viewer)[0], viewer.time, dict(status(viewer))["Animation"]) == (
        "Screen",
        0,
        "clip 2, 3 of 3",
    )
    press(viewer, "A")
    assert (blends(viewer)[0], viewer.moving) == ("Add", False)


def test_v_steps_through_off_and_each_filled_slot():
    slots = gx.FogInfo(gx.Fog(1, 2), None, gx.Fog(3, 4))
    viewer, seen = Viewer(halves(fog=slots)), []
    for _ in range(4):
        press(viewer, "V")
        seen.append(viewer.shown().fog)
    assert seen == [None, gx.Fog(1, 2), gx.Fog(3, 4), slots]
    press(viewer := Viewer(halves()), "V")
    assert viewer.shown().fog.start < TOP_DOWN.distance < viewer.shown().fog.end


@pytest.mark.parametrize(
    ("key", "message"),
    [("L", "no water"), ("A", "no animations"), ("I", "no draw"), ("T", "no texture stage")],
)
def test_a_key_with_nothing_to_act_on_says_so_until_the_next(key, message):
    press(viewer := Viewer(gx.Scene()), key)
    assert message in "".join(viewer.messages)
    press(viewer, "W")
    assert not viewer.messages


def test_the_status_gives_the_factors_and_formulas_of_the_client_in_use():
    viewer = Viewer(halves())
    press(viewer, "D D T T T")
    drawn(viewer)
    rows = [(label.strip(), text) for label, text in status(viewer)]
    assert rows[:6] == [
        ("Client", "Legion"),
        ("Draw", "2 of 2"),
        ("Blend", "GxBlend_Add (3)"),
        ("colour", "SRC_ALPHA, ONE"),
        ("alpha", "ZERO, ONE"),
        ("keeps", "alpha >= 1 / 255"),
    ]
    assert rows[6:8] == [("Stage 0", "GxTexBlend_Mod2x (4)"), ("colour", "previous * texel * 2")]
    press(viewer, "^C")
    assert {("Client", "Vanilla"), ("  alpha", "SRC_ALPHA, ONE")} <= set(status(viewer))


def test_the_status_names_a_draws_shader_in_place_of_its_stages(tmp_path):
    viewer = Viewer(write_example(tmp_path))
    viewer.shown().draws_at(0, viewer.camera)
    assert {("Shader", "Combiners_Opaque"), ("", "Combiners_Opaque_Mod2xNA")} <= set(status(viewer))
    press(viewer, "D")
    rows = dict(status(viewer))
    assert (rows["Shader"], "Stage 0" in rows) == ("Combiners_Opaque_Mod2xNA", False)


def test_a_scene_that_asks_for_more_samples_than_the_driver_has_is_shown(device):
    viewer = Viewer(replace(halves("Mod", "Add"), samples=999))
    Painter(device).paint(viewer, 1, lambda: None, lambda: False)
    assert (viewer.messages, len(viewer.listed)) == ({}, 2)


def test_tab_passes_a_source_that_is_broken(tmp_path):
    for name in ("a.png", "c.png"):
        Image.new("RGB", (4, 4)).save(tmp_path / name)
    viewer = Viewer(others=[str(tmp_path / name) for name in ("0.png", "a.png", "b.png", "c.png")])
    press(viewer, "Tab")
    assert viewer.title == "a.png - gxr" and "b.png" in "".join(viewer.messages)
    press(viewer, "Tab")
    assert (viewer.title, viewer.messages) == ("c.png - gxr", {})


def test_python_opens_samples_models_and_textures_by_name(tmp_path):
    path = write_example(tmp_path)
    viewer = Viewer(path)
    assert (viewer.title, viewer.document.client_in_use) == ("model.m2 - gxr", gx.Client.WRATH)
    handle(viewer, Drop(str(tmp_path / "modelSkin.blp")), None)
    assert (viewer.title, blends(viewer)) == ("modelSkin.blp - gxr", ["Alpha"])
    assert blends(Viewer("Blends")) == list(gx.EGxBlend.__members__)
    with pytest.raises(gx.GxError, match="not a DrawList"):
        Viewer(gx.DrawList())


def test_a_function_is_called_again_when_its_scenes_file_changes(tmp_path):
    path, heard = tmp_path / "mode", []

    def make():
        warnings.warn(gx.GxWarning("odd", "no particles"), stacklevel=1)
        return halves(path.read_text(), files=[path])

    path.write_text("Mod")
    viewer = Viewer(make, echo=lambda *message: heard.append(message))
    handle(viewer, Wheel(1), None)
    press(viewer, "D D B")
    path.write_text("Screen")
    for now in range(4):
        with viewer.messages.guarded():
            viewer.tick(now)
    assert blends(viewer) == ["Screen", "Mod"]
    assert viewer.camera.distance == pytest.approx(0.85)
    assert heard == [("warning", "no particles")] * 2


@pytest.mark.parametrize(
    ("slot", "arriving"),
    [((0, 0, "Spells\\Fire\\Glow.blp"), "SPELLS/fire/GLOW.BLP"), ((11, 0, ""), "a/modelSkin.blp")],
)
def test_a_missing_texture_is_noticed_when_it_arrives(tmp_path, slot, arriving):
    viewer = Viewer(M2File(textures=[slot]).write(tmp_path / "a"))

    def reopened(start):
        scene = viewer.scene
        for now in range(start, start + 3):
            with viewer.messages.guarded():
                viewer.tick(now)
        return viewer.scene is not scene

    (tmp_path / "a" / "gxr-001.png").touch()
    assert not reopened(0)
    write_texture(tmp_path / arriving, (0, 255, 0, 255))
    assert reopened(3)
    assert tmp_path / arriving in viewer.scene.files
    assert not reopened(6)


def test_messages_leave_the_other_panels_uncovered(shared_device):
    meter, state = Panel((("", "0.50 of 1.00 s"),), (1, 0)), Panel((("Client", "Wrath"),) * 4, (1, 1))
    messages = Panel((("warning", "textures not found: " + "Glow.blp, " * 50),) * 6, (0, 0))

    def covered(*panels):
        with gx.Device.offscreen((320, 240)) as window:
            window.clear((1, 1, 1, 1))
            Overlay().draw_panels(window, list(panels), (320, 240), 1)
            return window.read()[..., :3].astype(int)

    without, with_messages = covered(state, meter), covered(state, meter, messages)
    changed = (without != with_messages).any(axis=2)
    assert changed.mean() > 0.2
    assert (without[changed] == 255).all()


def test_a_file_that_is_still_being_written_is_waited_for(tmp_path):
    watch = Watch()
    watch.add([path := tmp_path / "growing"])
    for now in range(3):
        path.write_bytes(bytes(now))
        assert not watch.changed(now)
    assert watch.changed(3)
    path.write_bytes(b"saved while it was being read")
    watch.follow([path])
    assert [bool(watch.changed(now)) for now in range(4, 8)] == [False, True, False, False]


def test_a_still_scene_is_not_drawn_again_and_a_minimised_one_not_at_all(device):
    viewer = Viewer(halves())
    screen = Screen(device, viewer)
    screen.run(Key("O"))
    screen.run()
    swaps = screen.swaps
    device.reset_counters()
    for _ in range(5):
        screen.run(Key("unbound"))
    assert (screen.swaps, device.counters.draws) == (swaps, 0)
    assert all(screen.waits[-5:])
    screen.run(Damage())
    assert screen.swaps == swaps + 1

    screen = Screen(device, Viewer(halves(duration=1)))
    screen.size, screen.visible = (0, 0), False
    for events in ([Key("F"), Drag(1, 1, True)], []):
        screen.run(*events)
    assert (screen.swaps, all(screen.waits)) == (0, True)


def test_the_window_is_opaque_whatever_the_scene_leaves_in_alpha(device):
    screen = Screen(device, Viewer(replace(halves("Opaque"), background=(0.2, 0.4, 0.8, 0))))
    assert (screen.run()[..., 3] == 255).all()
    assert_close(screen.run(Key("O"))[32, [8, 56]], [(200, 0, 0, 255), (151, 102, 204, 255)])


def test_wireframe_and_the_selections_outline(device):
    screen = Screen(device, viewer := Viewer(halves()))
    edges = screen.run(Key("O"), Key("W"))[..., 0] > 51
    assert 0.03 < edges.mean() < 0.2
    with gx.Device.offscreen((600, 600)) as large:
        pixels = Screen(large, viewer).run(Key("W"), Key("O"), Key("D")).astype(int)
    yellow = (pixels[..., 0] > 200) & (pixels[..., 1] > 160) & (pixels[..., 2] < 90)
    assert yellow[:, :302].sum() > 500 and not yellow[:, 302:].any()


def test_a_frame_that_fails_leaves_the_last_picture_and_a_message():
    def draws(time, camera):
        if time:
            raise gx.GxError("bone 9\nis \u8d70 " + "very " * 5000)
        return halves().draws

    with gx.Device.offscreen((300, 900)) as device:
        screen = Screen(device, Viewer(replace(halves(), draws=draws)))
        good, failed = screen.run(Key("O")), screen.run(Key("Right"))
    assert (failed[450:] == good[450:]).all()
    assert (failed[:40] != good[:40]).any(axis=2).mean() > 0.5


def test_the_overlay_grows_with_the_content_scale():
    with gx.Device.offscreen((1000, 600)) as device:
        screen, areas = Screen(device, Viewer(gx.Scene(background=(1, 1, 1)))), []
        for screen.scale in (1.0, 2.0):
            areas.append((screen.run()[300:, :, 0] < 255).sum())
    assert 3.5 < areas[1] / areas[0] < 4.5


def test_names_stay_text():
    assert legible("C:\\new\n\u00e9\udcff{0}") == "C:\\new\\n\\xe9\\udcff{0}"


SOME_KEYS = st.builds(Key, st.sampled_from(sorted(KEYS.keys() - {"Tab"})), st.booleans())
EVENTS = st.one_of(
    *[SOME_KEYS] * 6,
    st.builds(Drag, st.floats(-3, 3), st.floats(-3, 3), st.booleans()),
    st.builds(Click, st.integers(-1, 64), st.integers(-1, 64), st.booleans()),
    st.builds(Key, st.sampled_from("FSQE")),
    st.builds(Wheel, st.floats(-1e6, 1e6)),
    st.builds(Drop, st.sampled_from([None, "absent.blp", __file__])),
)


@given(events=st.lists(EVENTS, max_size=25))
def test_any_input_gives_a_picture_and_r_undoes_it(shared_device, events):
    scene = halves("BlendAdd", fog=gx.Fog(0.5, 3))
    viewer = Viewer(scene)
    screen = Screen(shared_device, viewer)
    screen.run(*events)
    assert screen.swaps == 1
    assert not any(
        "camera" in text or "has no GxBlend_BlendAdd; it needs" in text for text in viewer.messages
    )
    viewer.overlay = viewer.help = False
    assert (screen.run(Key("R")) == gx.photograph(shared_device, scene)).all()


@given(before=st.lists(SOME_KEYS, max_size=12), key=st.sampled_from("BTCVG"), shift=st.booleans())
def test_shift_undoes_a_step(before, key, shift):
    def looks():
        shown = viewer.shown()
        return [draw.material for draw in drawn(viewer)], shown.client, shown.fog, shown.background

    viewer = Viewer(halves("Mod", "Mod"))
    # Steps on one draw and on all do not commute, and a change of client can take a mode away.
    press(viewer, " ".join(each.name for each in before if each.name not in "DC"))
    start = looks()
    press(viewer, f"^{key} {key}" if shift else f"{key} ^{key}")
    assert looks() == start


def test_the_manual_lists_the_keys_of_the_code():
    page = (ROOT / "docs" / "viewer.md").read_text(encoding="utf-8")
    table = page.split("| Input | What it does |\n|---|---|\n")[1].split("\n\n")[0]
    assert tuple(re.findall(r"^\| (.+?) \| (.+?) \|$", table, re.MULTILINE)) == HELP


def test_many_warnings_of_one_code_become_a_count_and_leave_room_for_errors():
    echoed = []
    messages = Messages(lambda *told: echoed.append(told), wording=lambda problem: f"{problem}!")
    with messages.guarded():
        for number in [*range(200), 0, 199]:
            warn("missing-texture", f"no {number}", subject=number)
        warn("other", "odd")
        raise gx.GxError("bad")
    shown = ["no 0!", "no 1!", "no 2!", "and 197 more of the kind missing-texture", "odd!", "bad!"]
    assert (list(messages), len(echoed)) == (shown, 202)
