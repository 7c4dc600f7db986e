"""What the sky shows in each direction, against arithmetic and the real tables' known colours."""

import math
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.cli.main import main
from renderer.game.sky import dome
from tests.support import m2_files, wmo_files
from tests.support.adt_files import plain_texture
from tests.support.drawing import assert_close, assert_probes_match
from tests.support.environment import game_tree
from tests.support.light_files import light, light_tables, params
from tests.water.pond import reflectance, square

RINGS = [0x0000C8, 0x00C8C8, 0x00C800, 0xC8C800, 0xC80000, 0x646464]  # bands 2 to 7
NO_DISCS = {
    f"Textures/{name}.blp": plain_texture(0, 0, 0) for name in ("sunCenter", "moon", "sunGlare", "moonGlare")
}


def rgb(color):
    return np.array([color >> 16, color >> 8 & 255, color & 255])


def mix(low, high, share):
    return low + (high - low) * share


def weather(colors=(), cover=0.0, **options):
    """A black sky with white discs, but for `colors`, by band."""
    row = params(
        0, bands={band: [(0, color)] for band, color in ({9: 0xFFFFFF} | dict(colors)).items()}, **options
    )
    row[1][3] = [(0, cover)]
    return row


def sky_of(row, files=NO_DISCS, skies=(), **options):
    return gx.Sky(light_tables([light([1] * 8)], [row], skies) | files, 0, **options)


def toward(azimuth, elevation):
    around, above = math.radians(azimuth), math.radians(elevation)
    return np.array([math.cos(around) * math.cos(above), math.sin(around) * math.cos(above), math.sin(above)])


def view(sky, hour, azimuth, elevation, fov=0.2, eye=(0, 0, 0), draws=(), **options):
    camera = gx.Camera(eye, eye + toward(azimuth, elevation), fov=fov, **options)
    return gx.with_effect(gx.under_sky(gx.Scene(gx.DrawList(draws), camera), hour, sky=sky), "none")


def seen(device, scene, time=0.0):
    """The colour in the middle of the picture."""
    return gx.photograph(device, scene, time)[31:33, 31:33, :3].mean(axis=(0, 1))


def elevation_of(polar):
    return math.degrees(math.atan2(math.cos(math.pi * polar) - math.sqrt(0.5), math.sin(math.pi * polar)))


ELEVATIONS = [90, *map(elevation_of, (0.17, 0.2, 0.23, 0.24)), 0]


@pytest.mark.parametrize("eye", [(0, 0, 0), (17000, -17000, 500)])
def test_each_ring_has_its_band_wherever_the_camera_is(device, eye):
    sky = sky_of(weather(enumerate(RINGS, 2)))
    for elevation, color in [*zip(ELEVATIONS, RINGS, strict=True), (-40, RINGS[5])]:
        assert_close(seen(device, view(sky, 12, 210, elevation, eye=eye, near=50, far=51)), rgb(color))


@pytest.mark.parametrize("tree", ["dbc-112", "dbc-335"])
def test_the_sky_of_azeroth(device, tree):
    """Clouds end above ring 4, and leave some of each higher ring clear."""
    sky = gx.Sky([NO_DISCS, game_tree(tree)], 0, place=(16000, 16000, 0))
    noon, midnight = (
        [0x3AA2CF, 0x99DCF5, 0xAFDAE0, 0xB4B4B4, 0x4D788F],
        [0xC20, 0x284E, 0x1B4670, 0x31567B, 0xE21],
    )
    for hour, colors in ((12, noon), (0, midnight)):
        for elevation, color in zip(ELEVATIONS[1:], colors, strict=True):
            errors = (
                abs(seen(device, view(sky, hour, n, elevation)) - rgb(color)).max() for n in range(0, 360, 15)
            )
            assert any(error <= 2 for error in errors)


@pytest.mark.parametrize(("hour", "strength"), [(6.5, 1), (21, 0.5), (12, 0)])
@pytest.mark.parametrize(("azimuth", "sunward"), [(45, 1), (90, 0.5), (135, 0), (225, -0.7), (270, -0.5)])
def test_dawn_and_dusk_dim_the_rings_away_from_the_sun(device, hour, strength, azimuth, sunward):
    zenith, first, own = (rgb(RINGS[n]) for n in (0, 1, 3))
    dimmed = mix(own, first, strength)
    expected = (
        mix(own, dimmed, (1 - sunward) * strength)
        if sunward >= 0
        else mix(dimmed, mix(dimmed, zenith, 0.7 * strength), -sunward * strength)
    )
    assert_close(
        seen(device, view(sky_of(weather(enumerate(RINGS, 2))), hour, azimuth, ELEVATIONS[3])), expected
    )


@pytest.mark.parametrize(
    ("name", "hour", "azimuth", "elevation", "side"),
    [
        ("sunCenter", 12, 45, 85, 1),
        ("sunCenter", 5.5 + 6.4167 / 2, 45, 37.5, 1),
        ("moon", 0, 45, 55, 1.75),
        ("moon02", 0, 135, 55, 1),
    ],
)
def test_a_disc_is_a_tinted_square_that_is_added(device, name, hour, azimuth, elevation, side):
    files = NO_DISCS | {f"Textures/{name}.blp": plain_texture(200, 200, 200, 128)}
    files["Environments/Stars/stars.m2"] = b"damaged"
    sky = sky_of(weather({9: 0xFF8000} | dict.fromkeys(range(2, 8), 0x101010)), files)
    fov = math.degrees(2 * math.atan(side / 12))  # at which it fills the middle half
    with pytest.warns(gx.GxWarning, match="stars.m2.*drawn without") if hour == 0 else nullcontext():
        picture = gx.photograph(device, view(sky, hour, azimuth, elevation, fov))[..., :3]
    disc = np.pad(np.full((32, 32, 3), (100, 50, 0)), ((16, 16), (16, 16), (0, 0)))
    assert (abs(picture - (16 + disc)).max(axis=2) <= 2).mean() > (
        0.99 if hour else 0.95
    )  # but for the stars


def test_the_setting_sun_fades_out_and_is_cut_off_at_eye_level(device):
    sky = sky_of(weather(), NO_DISCS | {"Textures/sunCenter.blp": plain_texture(200, 200, 200)})
    hour = 12 + 5 / 60 + (21.5 - 12 - 5 / 60) * 85 / 95
    for height, share in ((0.45, 1), (0.2, 0.5), (-0.1, 0)):
        assert_close(seen(device, view(sky, hour, 45, math.degrees(math.atan(height / 12)))), 200 * share)


def test_our_own_stars_and_discs_show_at_their_hours(device):
    def lit_pixels(hour, *way):
        return (gx.photograph(device, view(sky_of(weather(), {}), hour, *way, fov=20))[..., 0] > 10).sum()

    assert lit_pixels(1, 200, 40) > 5 and lit_pixels(5, 200, 40) == lit_pixels(22, 200, 40) == 0
    assert lit_pixels(12, 45, 85) > 100 and lit_pixels(0, 45, 55) > 100


def test_the_glare_is_added_as_far_as_the_sun_is_in_sight(device):
    sky = sky_of(weather(), NO_DISCS | {"Textures/sunGlare.blp": plain_texture(100, 100, 100)})

    def corner(elevation, *draws, **changes):
        scene = replace(view(sky, 5.5 + 6.4167 / 2, 45, elevation, 70, draws=draws), **changes)
        return gx.photograph(device, scene)[20, 50, 0]

    wall = square(toward(45, 37.5) * 20, (0, 0, 0), 5, cull=False)
    half = square(toward(45, 37.5) * 20 + (0, 0, 5), (0, 0, 0), 5, cull=False)
    facing = (math.cos(math.radians(20)) - 0.7) / 0.3
    assert_close([corner(37.5), corner(17.5)], [100, 100 * mix(0.5, 1, facing)])
    assert corner(37.5, wall) == corner(-10) == corner(37.5, backdrop=None) == 0
    assert 35 < corner(37.5, half) < 65


@pytest.mark.parametrize("cover", [0.3, 0.6, 1.0])
def test_clouds_are_their_formula(device, monkeypatch, cover):
    """On even vapour, straight up, with the sun 5 degrees from there."""
    thickness = 140
    monkeypatch.setattr(
        dome, "_cloud_texels", lambda: np.full((256, 256, 4), (128, 128, 255, thickness), np.uint8)
    )
    monkeypatch.setattr(dome, "clouds", dome.clouds.__wrapped__)
    row = weather({10: 0x640000, 11: 0x00C800, 12: 0x000064} | dict.fromkeys(range(2, 8), 0x202020), cover)
    alpha = 1 - 0.96 ** (0.6 * max(thickness - 255 * (1 - cover), 0))
    expected = mix(32, np.array([100, 200 * (0.25 + 0.5 * (1 - alpha)), 100]), alpha)
    assert_close(seen(device, view(sky_of(row), 12, 0, 90)), expected)
    assert_close(seen(device, view(sky_of(row), 12, 0, 0.5)), 32)


def test_clouds_drift_with_the_wind_and_cost_no_upload(device):
    still, windy = (view(gx.Sky(wind=wind), 12, 100, 30, 60) for wind in (0, 1))
    assert np.array_equal(gx.photograph(device, still), gx.photograph(device, still, 30))
    first = gx.photograph(device, windy)
    device.reset_counters()
    assert abs(gx.photograph(device, windy, 30).astype(int) - first).mean() > 3
    gx.draw_scene(device, replace(windy, camera=windy.camera.orbited(5)), 31)
    assert (device.counters.uploads, device.counters.programs_compiled, device.counters.gl_draws) == (0, 0, 6)


def backcloth(stem, color, **options):
    """A sky model: an opaque wall, 5 yards from its middle toward -X, that asks for light and fog."""
    model = m2_files.M2File(
        quads=[
            m2_files.Quad([m2_files.Layer(flags=0, color=0 if options else m2_files.NONE)], (-5, 0, 0), 3)
        ],
        textures=[(0, 0, f"{stem}.blp")],
        **options,
    )
    return model.files(stem) | {f"{stem}.blp": plain_texture(*color)}


@pytest.mark.parametrize(("x", "weight"), [(1000, 1), (1150, 0.5), (1300, 0)])
def test_a_sky_model_fades_with_its_light_and_hides_nothing(device, x, weight):
    rows = [weather(dict.fromkeys(range(2, 8), 0x000064), skybox=n, fog=(10, -1)) for n in (0, 1)]
    lights = [light([1] * 8), light([2] * 8, (1000, 0, 0), (100, 200))]
    sky = gx.Sky(light_tables(lights, rows, [["Cloth.mdx", 0]]) | backcloth("cloth", (200, 0, 0)), 0)
    expected = mix(np.array([0, 0, 100]), np.array([200, 0, 0]), weight)
    assert_close(seen(device, view(sky, 12, 180, 10, eye=(x, 0, 0))), expected)
    assert (device.read_depth() == 1).all()


def test_a_sky_models_animation_can_span_the_day(device):
    fade = m2_files.Track([(0, (0, 0, 0)), (1000, (1, 1, 1))])
    files = backcloth("cloth", (200, 200, 200), colors=[(fade, None)])
    for flags, expected in ((0x1, 150), (0, 40)):
        sky = sky_of(weather(skybox=1), files, [["cloth.m2", flags]])
        assert_close(seen(device, view(sky, 18, 180, 0), 3.2), expected)


def test_the_games_stars_are_added_at_night(device):
    stars = {f"Environments/Stars/{name}": data for name, data in backcloth("stars", (100, 0, 0)).items()}
    sky = sky_of(weather(dict.fromkeys(range(2, 8), 0x141414)), stars)
    for hour, share in ((1, 1), (3.75, 0.5), (12, 0)):
        assert_close(seen(device, view(sky, hour, 180, 10)), (20 + 100 * share, 20, 20))


def test_a_missing_sky_model_is_named_once_and_leaves_the_ordinary_sky(device):
    scene = view(sky_of(weather({2: 0x0000C8}, skybox=1), skies=[["Gone.mdx", 0]]), 9, 0, 90)
    with pytest.warns(gx.GxWarning, match="sky model Gone.mdx is not found") as caught:
        assert_close([seen(device, scene), seen(device, scene)], (0, 0, 200))
    assert len(caught) == 1


@pytest.mark.parametrize(("flags", "expected"), [(0x40000, (200, 0, 0)), (0x100, (0, 0, 100))])
def test_a_buildings_skybox_takes_the_place_of_the_sky(device, flags, expected):
    window = ((0, 1, 1), (0, 7, 7))
    room = wmo_files.Group(wmo_files.walls((0, 0, 0), (8, 8, 8), [window]), wmo_files.INTERIOR | 0x4 | flags)
    data = wmo_files.WmoFile([room], skybox="cloth.mdx").files() | backcloth("cloth", (200, 0, 0))
    data |= light_tables([light([1] * 8)], [weather(dict.fromkeys(range(2, 8), 100))])
    building = gx.Building.open("house.wmo", data=data | {"A.blp": plain_texture(9, 9, 9)})
    assert_close(seen(device, replace(building.scene(), camera=gx.Camera((4, 4, 4), (0, 4, 4.2)))), expected)


def test_another_hour_is_a_new_scene_that_keeps_what_was_chosen(device):
    world, camera = gx.World(), gx.Camera((0, 0, 0), (1, 1, 0.3), fov=60)
    noon = world.scene(camera, hour=12, fog=None)
    first, night = gx.photograph(device, noon), gx.under_sky(noon, 0)
    assert np.array_equal(gx.photograph(device, night), gx.photograph(device, world.scene(camera, hour=0)))
    assert np.array_equal(gx.photograph(device, noon), first)
    assert (noon.sky.hour, night.sky.hour, night.fog) == (12, 0, None)
    assert not gx.photograph(device, night, transparent=True).any()
    assert_probes_match(replace(night, size=(32, 32)), pixels=1)


def test_any_scene_takes_the_skys_light_and_keeps_its_lamps():
    lamp, camera = gx.Light(position=(0, 0, 1)), gx.Camera()
    scene = gx.Scene(camera=camera, lights=[gx.Light(direction=(0, 0, -1)), lamp])
    outdoors = gx.under_sky(scene, sky=sky_of(weather({0: 0xFF0000}, fog=(100, 0.5)), visibility=2))
    sun, kept = outdoors.lights(0, camera)
    assert (sun.diffuse, kept, scene.sky) == ((1, 0, 0), lamp, None)
    assert (outdoors.fog(0, camera).start, outdoors.fog(0, camera).end) == (100, 200)
    assert outdoors.fog(0, camera.zoomed(1000)).start > 3000


@pytest.mark.parametrize("detail", [1, 2])
def test_water_at_any_height_reflects_the_sky_and_is_dark_in_the_dark(device, detail):
    sky = sky_of(weather(dict.fromkeys(range(2, 7), 0x00C800)))
    water = gx.Water(40, detail=detail, deep=(1, 0, 0, 1), ripples=0)
    scene = replace(view(sky, 12, 200, -20, eye=(0, 0, 42), near=0.5), water=water)
    assert_close(seen(device, scene), (0, 200 * reflectance(scene.camera.target, scene.camera), 0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gx.under_sky(gx.Scene(), 25), "the hour must be"),
        (lambda: gx.under_sky("lake"), "scene must be"),
        (lambda: gx.under_sky(gx.Scene(), sky="blue"), "sky must be"),
        (lambda: gx.under_sky(gx.under_sky(gx.Scene()), sky=gx.Sky()), "has a sky already"),
        (lambda: gx.render(gx.Scene(sky=gx.Sky()), (1, 1)), "by under_sky"),
        (lambda: gx.Sky(visibility=0), "visibility must be"),
    ],
)
def test_mistakes_are_refused(call, message):
    with pytest.raises(gx.GxError, match=message):
        call()


def test_the_command_takes_an_hour_and_an_effect_for_a_model(shared_device, tmp_path):
    source, out = m2_files.write_example(tmp_path), tmp_path / "a.png"
    assert (
        main(["render", str(source), "--size", "32", "--hour", "19:30", "--effect", "death", "-o", str(out)])
        == 0
    )
    scene = gx.with_effect(gx.under_sky(gx.load(source).scene(size=(32, 32)), 19.5), "death")
    assert np.array_equal(gx.Texture.open(out).to_array(), gx.render(scene))


def test_clouds_hide_the_glare(device):
    files = NO_DISCS | {"Textures/sunGlare.blp": plain_texture(100, 100, 100)}
    clear, overcast = (
        seen(device, view(sky_of(weather(cover=cover), files), 5.5 + 6.4167 / 2, 45, 37.5, 70))[0]
        for cover in (0.0, 1.0)
    )
    assert clear > 95 and overcast < 30


def test_a_sky_model_that_spans_the_day_follows_a_change_of_the_hour_alone(device):
    fade = m2_files.Track([(0, (0, 0, 0)), (1000, (1, 1, 1))])
    sky = sky_of(weather(skybox=1), backcloth("cloth", (200,) * 3, colors=[(fade, None)]), [["cloth.m2", 1]])
    assert_close([seen(device, view(sky, hour, 180, 0))[0] for hour in (18, 6)], [150, 50])


def test_skies_are_equal_only_with_the_same_tables():
    assert gx.Sky(wind=2) == gx.Sky(wind=2) != gx.Sky()
    assert len({gx.Sky(), gx.Sky(), gx.Sky({"DBFilesClient/Other.dbc": b""})}) == 2
