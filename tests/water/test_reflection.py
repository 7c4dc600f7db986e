"""A marker's reflection lies where its mirror image would be seen."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.support.environment import ROOT, needs_mesa_variables, python
from tests.water.pond import BLUE, CAMERA, GREEN, RED, SIZE, at, pixel_of, pond, reflectance, square

MARKER, IMAGE = (1.5, 0, 1.2), (1.5, 0, -1.2)
reflecting = pytest.mark.parametrize("detail", [1, 2])


def assert_mirrored(picture, marker=MARKER, camera=CAMERA, height=0.0):
    """The red that is not the marker itself has the mirror image's centre and, roughly, its area."""
    size = picture.shape[1::-1]
    x, y, z = marker
    a, b, c, d = (
        pixel_of((x + across, y, 2 * height - z + up), camera, size)
        for across, up in ((-0.4, -0.4), (0.4, -0.4), (0.4, 0.4), (-0.4, 0.4))
    )
    red = np.argwhere(picture[..., 0] > 0) + 0.5
    centre, own = (a + b + c + d) / 4, pixel_of(marker, camera, size)
    red = red[np.linalg.norm(red - centre, axis=1) < np.linalg.norm(red - own, axis=1)]
    brightness = picture[*red.astype(int).T, 0]
    red = red[brightness > brightness.max() / 2]
    assert len(red) == pytest.approx(abs(np.linalg.det([c - a, d - b])) / 2, rel=0.3)
    assert np.linalg.norm(red.mean(axis=0) - centre) < 1.5


@reflecting
@pytest.mark.parametrize(
    "camera",
    [CAMERA, CAMERA.orbited(25, 8), replace(CAMERA, orthographic=True), replace(CAMERA, up=(0.5, 0, 1))],
    ids=["ahead", "orbited", "orthographic", "rolled"],
)
def test_a_marker_is_reflected_where_geometry_says(device, detail, camera):
    assert_mirrored(gx.photograph(device, pond(detail, square(MARKER, RED), camera=camera)), camera=camera)


def test_old_water_reflects_nothing(device):
    scene = pond(0, square(MARKER, RED))
    picture = gx.photograph(device, scene)
    assert at(picture, MARKER)[0] == 255
    assert np.array_equal(picture, gx.photograph(device, replace(scene, water=None)))


@reflecting
def test_the_mirror_is_at_the_waters_height(device, detail):
    marker = (-1, 0, 1.6)
    picture = gx.photograph(device, pond(detail, square(marker, RED), water={"height": 0.6}))
    assert_mirrored(picture, marker, height=0.6)


@pytest.mark.parametrize(("detail", "reflects"), [(1, False), (2, True)])
def test_only_dynamic_reflection_shows_what_is_off_screen(device, detail, reflects):
    camera = gx.Camera((0, -10, 2), (0, -5, -0.5))
    assert pixel_of((1.5, 0, 1.6), camera)[0] < 0
    picture = gx.photograph(device, pond(detail, square((1.5, 0, 2), RED), camera=camera))
    if reflects:
        assert_mirrored(picture, (1.5, 0, 2), camera)
    else:
        assert not picture[..., :3].any()


@reflecting
@pytest.mark.parametrize("depth", [0.41, 1.2])
def test_a_marker_under_water_is_seen_but_never_reflected(device, detail, depth):
    scene = pond(detail, square((1.5, 0, -depth), RED))
    wet, dry = (gx.photograph(device, each)[..., 0] > 0 for each in (scene, replace(scene, water=None)))
    assert dry.any()
    assert np.array_equal(wet, dry)


@reflecting
def test_from_below_the_surface_mirrors_what_is_under_it(device, detail):
    camera, marker = gx.Camera((0, -10, -2), (0, 0, 0)), (1.5, 0, -1.2)
    assert_mirrored(gx.photograph(device, pond(detail, square(marker, RED), camera=camera)), marker, camera)


@reflecting
def test_the_sky_is_reflected_by_fresnels_share(device, detail):
    sky = gx.DrawList([square((0, 60, 0), GREEN, 200, depth_write=False)])
    picture = gx.photograph(device, pond(detail, backdrop=sky, water={"deep": (0, 0, 0, 1)}))
    for point in ((0, -6, 0), (2, 0, 0), (0, 20, 0)):
        assert at(picture, point) == pytest.approx((0, 255 * reflectance(point), 0), abs=4)


def test_dynamic_reflection_shows_blended_things_and_the_faces_that_the_mirror_sees(device):
    def draws(time, camera):
        return gx.DrawList(
            [square(MARKER, RED if camera.eye[2] > 0 else BLUE, blend="Add", depth_write=False)]
        )

    picture = gx.photograph(device, replace(pond(2), draws=draws))
    assert at(picture, MARKER) == pytest.approx((255, 0, 0))
    assert at(picture, IMAGE) == pytest.approx((0, 0, 255 * reflectance(IMAGE)), abs=3)


@reflecting
def test_multisampled_inside_render_to(device, detail):
    with device.render_to(gx.Texture("Abgr8888", (201, 131)), samples=4):
        assert_mirrored(gx.photograph(device, pond(detail, square(MARKER, RED))))


@reflecting
def test_in_a_viewport(detail):
    with gx.Device.offscreen((300, 200)) as device:
        device.clear(GREEN)
        device.viewport = device.scissor = region = (110, 20, *SIZE)
        picture = gx.photograph(device, pond(detail, square(MARKER, RED)))
        assert device.viewport == region and device.clip_plane is None
    assert_mirrored(picture[20:140, 110:270])
    outside = np.ones((200, 300), bool)
    outside[20:140, 110:270] = False
    assert np.array_equal(picture[..., 1], 255 * outside)


@needs_mesa_variables
def test_on_opengl_3_3():
    program = """
from tests.water.test_reflection import *
with gx.Device.offscreen(SIZE, samples=4) as device:
    for detail in (1, 2):
        assert_mirrored(gx.photograph(device, pond(detail, square(MARKER, RED))))
"""
    result = python("-c", program, cwd=ROOT, MESA_GL_VERSION_OVERRIDE="3.3")
    assert result.returncode == 0, result.stderr
