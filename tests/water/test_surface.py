"""The surface's own colour, what lies on either side of it, and the fog."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.water.pond import BLUE, CAMERA, GREEN, LEVEL, RED, SIZE, at, pond, reflectance, square

every_detail = pytest.mark.parametrize("detail", [0, 1, 2])
HALF_BLUE = {"shallow": (*BLUE, 0.5), "deep": (*BLUE, 0.5)}
DOWN = gx.Camera((0, 0, 10), (0, 0, 0), up=(0, 1, 0))
UP = gx.Camera((0, 0, -10), (0, 0, 0), up=(0, 1, 0))


def over(under, color, alpha):
    return np.multiply(under, 1 - alpha) + np.multiply(color, alpha)


@every_detail
@pytest.mark.parametrize("camera", [DOWN, UP], ids=["above", "below"])
@pytest.mark.parametrize("order", [1, -1])
def test_blended_things_keep_their_side_of_the_surface(device, detail, camera, order):
    side = np.sign(camera.eye[2])
    near, far = (
        square((0, 0, z), (*color, 0.5), 1, "Alpha", LEVEL, cull=False)
        for z, color in ((side, RED), (-side, GREEN))
    )
    picture = gx.photograph(device, pond(detail, *[near, far][::order], camera=camera, water=HALF_BLUE))
    expected = over(over(0, GREEN, 0.5), BLUE, 0.5)
    if detail:
        expected = over(expected, np.multiply(RED, 0.5 if detail == 2 else 0), 0.06)
    assert at(picture, (0, 0, 0), camera) == pytest.approx(255 * over(expected, RED, 0.5), abs=3)


@every_detail
def test_one_blended_draw_through_the_surface_is_tinted_below_it_alone(device, detail):
    glow = square((0, 0, 0), RED, 2, "Add", depth_write=False)
    picture = gx.photograph(device, pond(detail, glow, water=HALF_BLUE))
    assert at(picture, (0, 0, 0.5))[0] == 255
    share = reflectance((0, 0, -1)) if detail else 0
    expected = over(over(RED, BLUE, 0.5), RED if detail == 2 else 0, share)
    assert at(picture, (0, 0, -1)) == pytest.approx(255 * expected, abs=3)


@every_detail
def test_what_lies_in_the_surface_is_drawn_once_and_over_it(device, detail):
    pad = square((0, 0, 0.3), (0, 0.4, 0), 1, "Add", LEVEL)
    scene = pond(min(detail, 1), pad, water={"height": 0.3})
    assert at(gx.photograph(device, scene), (0, 0, 0.3)) == pytest.approx((0, 102, 0), abs=1)
    raft = pond(detail, square((0, 0, 0.3), GREEN, 1, mesh=LEVEL), water={"height": 0.3, **HALF_BLUE})
    dry = gx.photograph(device, replace(raft, water=None))[..., 1] == 255
    assert (gx.photograph(device, raft)[dry] == (0, 255, 0, 255)).all()


@every_detail
def test_a_sky_among_the_draws_stays_behind(device, detail):
    sky = square((0, 60, 0), GREEN, 200, depth_test=False)
    assert at(gx.photograph(device, pond(detail, sky, square((0, 0, 1), RED))), (0, 0, 1))[0] == 255


@every_detail
@pytest.mark.parametrize("depth", [0.5, 1, 2, 5])
def test_colour_follows_depth(device, detail, depth):
    ramp = {"shallow": (*GREEN, 0.2), "deep": (*BLUE, 1), "deep_at": 2, "depths": np.full((2, 2), depth)}
    picture = gx.photograph(device, pond(detail, square((0, 0, -depth), RED, 90, mesh=LEVEL), water=ramp))
    *color, alpha = over(ramp["shallow"], ramp["deep"], min(depth / 2, 1))
    expected = over(RED, color, alpha) * (1 - (reflectance((0, -5, 0)) if detail else 0))
    assert at(picture, (0, -5, 0)) == pytest.approx(255 * expected, abs=4)


@pytest.mark.parametrize("detail", [1, 2])
@pytest.mark.parametrize("east", [1, -1])
def test_a_multisampled_shore_fades_in_without_a_seam(detail, east):
    beach = gx.Mesh.from_arrays(
        [(x, y, east * (0.03 * x + 0.015 * y)) for y in (-9, 9) for x in (-9, 9)], primitive="TriangleStrip"
    )
    scene = pond(detail, square((0, 0, 0), RED, 1, mesh=beach), camera=DOWN, water=HALF_BLUE)
    picture = gx.render(scene, SIZE, samples=4).astype(int)
    assert at(picture, (east, 0, 0.03), DOWN) == pytest.approx((255, 0, 0))
    assert at(picture, (-4.5 * east, -2 * east, -0.165), DOWN)[2] == pytest.approx(0.5 * 0.94 * 255, abs=3)
    assert abs(np.diff(picture, axis=1)).max() <= 6


def test_old_waters_depths_run_along_x_then_y(device):
    water = {"bounds": (-2, -2, 2, 2), "depths": [[0, 3], [0, 0]], "deep": (1, 1, 1, 1)}
    picture = gx.photograph(device, pond(0, camera=DOWN, water=water))
    corners = [(1.9, -1.9, 0), (-1.9, -1.9, 0), (-1.9, 1.9, 0), (1.9, 1.9, 0), (2.2, -1.9, 0)]
    assert [at(picture, corner, DOWN)[0] > 200 for corner in corners] == [True, False, False, False, False]


def test_old_water_adds_a_flipbook_frame_every_60_ms(device):
    pages = [gx.Texture.from_array(np.full((1, 1, 3), 10 * n, np.uint8)) for n in range(10)]
    scene = pond(0, water={"flipbook": pages, "deep": (0, 0, 0.2, 1)})
    for n in (0, 1, 7, 13):
        assert at(gx.photograph(device, scene, 0.06 * n), (0, 0, 0)) == pytest.approx(
            np.add((0, 0, 51), 10 * (n % 10)), abs=1
        )


SLOTS = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)]
FOGS = gx.FogInfo(*(gx.Fog(0, 1, color) for color in SLOTS))


@every_detail
@pytest.mark.parametrize(
    ("eye", "interior", "slot"),
    [
        ((0, 0, 1), False, 0),
        ((0, 0, 1), True, 1),
        ((0, 0, -1), False, 2),
        ((0, 0, -1), True, 3),
        ((60, 0, -1), False, 0),
    ],
)
def test_the_fog_slot_follows_the_camera(device, detail, eye, interior, slot):
    camera = gx.Camera(eye, np.add(eye, (0, 5, 0)))
    scene = pond(detail, square(camera.target, (1, 1, 1)), camera=camera, fog=FOGS, interior=interior)
    assert at(gx.photograph(device, scene), camera.target, camera) == pytest.approx(
        np.multiply(SLOTS[slot], 255)
    )


def test_without_water_no_camera_is_under_it(device):
    scene = replace(
        pond(0, square((0, 0, 0), (1, 1, 1), 1, mesh=LEVEL, cull=False), camera=UP, fog=FOGS), water=None
    )
    assert at(gx.photograph(device, scene), (0, 0, 0), UP) == pytest.approx((255, 0, 0))


@every_detail
def test_under_water_the_distance_is_fog_and_not_sky(device, detail):
    camera = gx.Camera((0, 0, -4), (0, 5, -4))
    scene = pond(detail, camera=camera, fog=FOGS, background=(1, 1, 1), water=HALF_BLUE)
    picture = gx.photograph(device, scene)
    assert (picture[55:] == (0, 0, 255, 255)).all()


@every_detail
def test_the_surface_is_fogged(device, detail):
    scene = pond(detail, water={"deep": (0, 0, 0, 1)}, fog=gx.Fog(0, 2 * CAMERA.distance, GREEN, rate=2))
    assert at(gx.photograph(device, scene), (0, 0, 0))[1] == pytest.approx(255 * (1 - 0.5**2), abs=5)


@every_detail
def test_a_transparent_picture_keeps_the_waters_alpha(device, detail):
    scene = pond(detail, camera=DOWN, water={"bounds": (-2, -2, 2, 2), **HALF_BLUE})
    picture = gx.photograph(device, scene, transparent=True)
    assert picture[0, 0, 3] == 0
    mirrored = 0.06 if detail else 0  # the share that reflects the black backdrop
    alpha = 128 * (1 - mirrored) + 255 * mirrored
    assert picture[60, 80].tolist() == pytest.approx((0, 0, 255 * 128 * (1 - mirrored) / alpha, alpha), abs=3)


@every_detail
def test_in_a_transparent_picture_deep_water_hides_the_background_and_is_as_it_was(device, detail):
    camera = gx.Camera((0, -9, 1), (0, 0, 0))
    scene = pond(
        detail, camera=camera, water={"bounds": (-9, -9, 9, 9), "shallow": (*BLUE, 1), "deep": (*BLUE, 1)}
    )
    usual, cut_out = (gx.photograph(device, scene, transparent=each)[70, 80] for each in (False, True))
    assert cut_out.tolist() == usual.tolist()


@every_detail
def test_wireframe_shows_the_surface_as_lines(device, detail):
    with device.preserved():
        device.wireframe = True
        scene = pond(detail, camera=DOWN, water={"bounds": (-3, -3, 3, 3), "deep": (*BLUE, 1)})
        assert 0.03 < (gx.photograph(device, scene)[..., 2] > 0).mean() < 0.2
