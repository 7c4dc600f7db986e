"""Drawing a scene into a rectangle, over another picture, and at another size than the device's."""

import numpy as np
import pytest

import renderer as gx
from tests.picking.maps import HUT, files
from tests.support.drawing import assert_close, place, quad

TOP_DOWN = gx.Camera((0, 0, 4), up=(0, 1, 0), fov=float(np.degrees(2 * np.arctan(0.25))), orthographic=True)
PAPER = (51, 102, 153, 255)


def outdoors():
    return gx.load(HUT, data=files()).scene(effect="glow", angle=(0, 15))


def square(color, **where):
    return gx.Scene(gx.DrawList([(quad(), gx.Material(color=color), place(**where))]), TOP_DOWN)


@pytest.mark.parametrize("rectangle", [(8, 20, 40, 24), (-8, 48, 40, 24)])
def test_a_rectangle_holds_the_whole_picture_and_nothing_is_drawn_outside_it(device, rectangle):
    scene, (x, y, width, height) = outdoors(), rectangle
    expected = np.full((128, 128, 4), PAPER)
    expected[32 + y :, 32 + x :][:height, :width] = gx.photograph(device, scene, size=(width, height))
    device.clear(np.divide(PAPER, 255))
    gx.draw_scene(device, scene, rectangle=rectangle)
    outside = (expected[32:96, 32:96] == PAPER).all(axis=2)
    assert (device.read()[outside] == PAPER).all() and (device.viewport, device.scissor) == (None, None)
    if x > 0:  # the glow blurs only what is on the framebuffer
        assert_close(device.read()[..., :3], expected[32:96, 32:96, :3], 3, edge_pixels=8)


def test_a_rectangle_stays_inside_the_devices_scissor(device):
    device.scissor = 0, 0, 20, 64
    gx.draw_scene(device, square((1, 0, 0), scale=2), rectangle=(10, 10, 30, 30))
    assert np.argwhere(device.read()[..., 0])[[0, -1]].tolist() == [[10, 10], [39, 19]]


@pytest.mark.parametrize(("clear", "middle"), [(False, [255, 0, 0]), ("depth", [0, 255, 0])])
def test_without_clearing_the_colour_stays_and_the_depth_if_asked(device, clear, middle):
    gx.draw_scene(device, square((1, 0, 0), z=1, scale=0.25))
    corner = device.read()[0, 0, :3].tolist()
    gx.draw_scene(device, square((0, 1, 0), scale=0.5), clear=clear)
    assert device.read()[[0, 20, 32], [0, 20, 32], :3].tolist() == [corner, [0, 255, 0], middle]


def test_a_sky_and_its_glow_leave_the_picture_beneath_alone(device):
    scene = outdoors()
    covered = gx.surfaces(device, scene).ids > 0
    device.clear(np.divide(PAPER, 255))
    gx.draw_scene(device, scene, clear="depth")
    assert covered.any() and ((device.read() == PAPER).all(axis=2) == ~covered).all()


@pytest.mark.parametrize("transparent", [False, True])
def test_one_device_makes_pictures_of_any_size(shared_device, transparent):
    scene = gx.Scene(square((1, 0, 0), scale=0.5).draws, gx.Camera((1, 2, 3)))
    with gx.Device.offscreen((8, 8), samples=4) as device:
        device.clear(np.divide(PAPER, 255))
        device.scissor = 1, 1, 2, 2
        for size in (150, 40), (3, 90):
            expected = gx.render(scene, size, transparent=transparent, samples=4)
            assert (gx.photograph(device, scene, size=size, transparent=transparent) == expected).all()
        assert (device.read() == PAPER).all() and device.scissor == (1, 1, 2, 2)


def test_wrong_arguments_are_refused_and_leave_the_device_usable(device):
    scene = square((1, 0, 0))
    for options, message in (
        ({"clear": "colour"}, "True, False or"),
        ({"rectangle": (0, 0, -1, 5)}, "rectangle"),
    ):
        with pytest.raises(gx.GxError, match=message):
            gx.draw_scene(device, scene, **options)
    with pytest.raises(gx.GxError, match="the size"):
        gx.photograph(device, scene, size=(20000, 1))
    with pytest.raises(gx.GxError, match="time"):
        gx.photograph(device, scene, "noon", size=(5, 5))
    assert gx.photograph(device, scene).shape == (64, 64, 4)
