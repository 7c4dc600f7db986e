import ctypes
import gc
import os
import pickle
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import renderer as gx
from renderer.gl.context import offscreen, window_system
from tests.support import random_frames
from tests.support.drawing import nearest, place, quad, shown, solid, submitted
from tests.support.environment import ROOT, python

KINDS = ("Buffer", "Texture", "VertexArray", "Program", "Shader", "Sampler", "Framebuffer", "Renderbuffer")
pytestmark = pytest.mark.usefixtures("shared_device")


def live_objects():
    """How many objects of each kind the current context has, by asking GL about every small name."""
    prototype, address_of = (
        ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint),
        window_system.current().system.address_of,
    )
    return {kind: sum(map(prototype(address_of(f"glIs{kind}")), range(1, 2000))) for kind in KINDS}


def use_everything(device):
    for count in (20, 200):
        submitted(device, *random_frames.frame(count, count))
    with device.render_to(gx.Texture("Abgr8888", (8, 8)), samples=4):
        shown(device, (quad(blend_weight=(1, 0, 0, 0)), gx.Material(), None, 0, None, [place()]))


def test_two_devices_in_turn_share_values_but_not_pixels():
    texture, mesh = solid(255, 0, 0, 255), quad()
    material = gx.Material(stages=[nearest(texture)])
    with gx.Device.offscreen((4, 4)) as one, gx.Device.offscreen((8, 2)) as two:
        one.draw(mesh, material)
        texture.update(np.array([[(0, 255, 0)]]))
        with one.batch():
            two.draw(mesh, material)
            assert (two.read() == (0, 255, 0, 255)).all()
            assert (one.read() == (255, 0, 0, 255)).all()
        two.close()
        assert (shown(one, (mesh, material)) == (0, 255, 0, 255)).all()


def test_the_threads_own_context_is_left_current(device, mesa):
    with mesa.current():
        before = window_system.current()
        with gx.Device.offscreen((2, 2)) as other:
            assert shown(other, (quad(),)).all()
        assert shown(device, (quad(),)).all()
        assert window_system.current() == before
    device.read()
    assert window_system.current() is None


USES = [
    lambda device: device.draw(quad()),
    lambda device: device.submit(gx.DrawList()),
    lambda device: device.clear(),
    lambda device: device.read(),
    lambda device: setattr(device, "view", place()),
]


@pytest.mark.parametrize("use", USES)
def test_use_from_another_thread_or_after_close(use):
    with gx.Device.offscreen((2, 2)) as device, ThreadPoolExecutor() as pool:
        use(device)
        for act in (use, gx.Device.close):
            with pytest.raises(gx.GxError, match="only on the thread that made it"):
                pool.submit(act, device).result()
    with pytest.raises(gx.GxError, match="has been closed"):
        use(device)
    device.close()


def test_each_thread_can_have_its_own():
    def grey(level):
        with gx.Device.offscreen((8, 8)) as device:
            return {shown(device, (quad(), gx.Material(color=[level / 255] * 3)))[0, 0, 0] for _ in range(30)}

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(grey, (10, 20, 30))) == [{10}, {20}, {30}]


def test_a_device_is_not_a_value(device):
    with pytest.raises(gx.GxError, match="cannot be pickled"):
        pickle.dumps(device)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_a_forked_child_gets_an_error_and_the_parent_goes_on():
    code = """
import os, renderer as gx
with gx.Device.offscreen((2, 2)) as device:
    device.clear((1, 1, 1))
    if os.fork() == 0:
        for act in (device.read, gx.Device.offscreen):
            try:
                act()
            except gx.GxError as error:
                print(error, flush=True)
        device.close()
        os._exit(0)
    print(os.wait()[1], device.read().min())
"""
    *errors, parent = python("-c", code, timeout=60).stdout.splitlines()
    assert [("forked" in error, "spawn" in error) for error in errors] == [(True, True)] * 2
    assert parent == "0 255"


def test_copies_are_freed_with_their_values_and_the_rest_on_close(monkeypatch):
    left, destroy = [], offscreen.OwnContext.destroy

    def count_then_destroy(context):
        with context.entered():
            context.gl.UseProgram(0)  # a deleted program lasts for as long as it is in use
            left.append(live_objects())
        destroy(context)

    with gx.Device.offscreen((8, 8)) as device:
        monkeypatch.setattr(offscreen.OwnContext, "destroy", count_then_destroy)
        kept = gx.DrawList(random_frames.frame(1, 200))
        device.submit(kept)
        with device.batch():
            holding = live_objects()
        del kept
        use_everything(device)
        device.clear()
        with device.batch():
            after = live_objects()
        assert holding["Texture"] > 6
        assert after["Texture"] == 3  # the tables of bones, transforms and materials
        assert (after["VertexArray"], after["Buffer"]) == (0, 4)  # theirs, and the one for reading back
        kept = gx.DrawList(random_frames.frame(1, 200))
        device.submit(kept)
    assert left == [dict.fromkeys(KINDS, 0)]


def test_a_list_lets_go_of_the_materials_that_were_replaced(device):
    draws, textures = (
        gx.DrawList([(quad(), gx.Material(color=(0, 0, 1))), (quad(), gx.Material(), place(1))]),
        [],
    )
    for red in range(200):
        textures.append(weakref.ref(texture := solid(red, 0, 0, 255)))
        draws.set_material(1, gx.Material(stages=[nearest(texture)]))
        device.submit(draws)
        assert device.read()[0, [0, -1], :3].tolist() == [[0, 0, 255], [red, 0, 0]]
    assert sum(each() is not None for each in textures) < 50


def test_the_poses_of_waiting_draws_are_bounded(device, monkeypatch):
    monkeypatch.setattr("renderer.gl.device.MAX_WAITING_BYTES", 10 * 64)
    mesh = quad(blend_weight=(1, 0, 0, 0))
    for n in range(50):
        device.draw(mesh, bones=[place(n)])
        assert len(device._waiting) <= 10


def test_a_device_that_is_dropped_is_closed_when_the_next_opens():
    device = gx.Device.offscreen((2, 2))
    session = device._session
    del device
    gc.collect()
    gx.Device.offscreen((2, 2)).close()
    assert session.thread is None


@pytest.mark.skipif(sys.platform != "linux", reason="reads the memory in use from Linux's /proc")
@pytest.mark.parametrize(
    ("rounds", "body"),
    [
        (10_000, "frame(shared)"),
        (200, "with gx.Device.offscreen((256, 256)) as device: frame(device); device.read()"),
    ],
)
def test_memory_stays_flat(rounds, body):
    code = f"""
import gc, os, renderer as gx
from tests.support.drawing import *
def frame(device):
    device.clear()
    device.draw(quad(), gx.Material(stages=[nearest(solid(1, 2, 3, 4, side=32))]))
shared = gx.Device.offscreen((16, 16))
for round in range({rounds}):
    {body}
    if round in ({rounds} // 4, {rounds} - 1):
        print(int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE"))
"""
    result = python("-c", code, cwd=ROOT, timeout=600)
    early, late = map(int, result.stdout.split())
    # Mesa 25 itself keeps 40 KB of each context, or 6 MB here. A leaked buffer of pixels would make 38 MB.
    assert late - early < 16 << 20, result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux uses EGL")
class TestChoosingAnAdapter:
    @pytest.fixture
    def adapters(self, monkeypatch):
        """A machine whose EGL devices are broken, software, hardware and hardware."""
        real = offscreen._each_adapter

        def each():
            yield Exception("eglInitialize failed")
            for name in ("llvmpipe", "First Card", "Second Card"):
                context = next(each for each in real() if not isinstance(each, Exception))
                context.name, context.software = name, name == "llvmpipe"
                yield context

        monkeypatch.setattr(offscreen, "_each_adapter", each)

    @pytest.mark.parametrize(
        ("wanted", "name"), [(None, "First Card"), (1, "llvmpipe"), ("second", "Second Card")]
    )
    def test_hardware_is_preferred_and_the_user_can_choose(self, adapters, wanted, name):
        with gx.Device.offscreen((2, 2), adapter=wanted) as device:
            assert device.info["renderer"] == name
            assert shown(device, (quad(),)).all()

    def test_the_variable_chooses_too(self, adapters, monkeypatch):
        monkeypatch.setenv("GXR_ADAPTER", "3")
        with gx.Device.offscreen((2, 2)) as device:
            assert device.info["renderer"] == "Second Card"

    def test_with_none_the_packages_are_named(self, tmp_path):
        result = python("-m", "renderer", "info", __EGL_VENDOR_LIBRARY_DIRS=str(tmp_path))
        assert result.returncode == 1
        assert result.stderr.startswith("gxr: error: no usable OpenGL 3.3 device")
        assert "apt-get install libegl1" in result.stderr
