"""The pass that picks, on draws whose places, depths and normals are worked out here."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.support.drawing import nearest, place, quad, solid
from tests.support.m2_effects import Emitter
from tests.support.m2_files import Bone, Layer, M2File, Point, Quad, Track, turn
from tests.world.conftest import FRONT, at

TOP_DOWN = gx.Camera((0, 0, 4), up=(0, 1, 0), fov=float(np.degrees(2 * np.arctan(0.25))), orthographic=True)
WHITE = (255,) * 4
RING = np.pad(np.zeros((6, 6, 4)), ((3, 3), (3, 3), (0, 0)), constant_values=255)


def numbers(found):
    """The number of the draw at each pixel, or -1."""
    return np.array([-1, *(thing.index for thing in found.things.values())])[found.ids]


def test_each_pixel_has_the_draw_whose_colour_it_shows(any_device):
    """There are enough draws and materials for merging and for pools, some of them cut out or instanced."""
    rng, mesh, draws = np.random.default_rng(1), quad(), gx.DrawList()
    holes = gx.Texture.from_array(np.dstack([np.full((4, 4, 3), 255), rng.integers(0, 2, (4, 4)) * 255]))
    heights = rng.permutation(200) / 100
    for n in range(200):
        material = gx.Material(n // 2 % 2, [nearest(holes)], color=((n // 2 * 2 + 2) / 255, 0, 0))
        draws.add(mesh, material, place(*rng.uniform(-1, 1, 2), heights[n], 0.15))
    scene = gx.Scene([gx.Layer(draws.take(range(50))), gx.Layer(draws.take(range(50, 200)))], TOP_DOWN)
    scene.background = 0, 0, 0
    reds, found = gx.photograph(any_device, scene)[..., 0], gx.surfaces(any_device, scene)
    shown = numbers(found)
    assert len(found.things) > 100
    assert (np.where(shown < 0, 0, shown // 2 * 2 + 2) == reds).all()
    assert found.depth == pytest.approx(np.where(shown < 0, np.inf, 4 - heights[shown]), abs=1e-5)
    for x, y in rng.integers(0, 64, (12, 2)):
        picked = gx.pick(any_device, scene, x, y)
        assert (picked.index if picked else -1) == shown[y, x]
        assert not picked or (picked.draw.transform == draws.transforms[picked.index]).all()


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("normal", [None, (0, 0, 1)])
@pytest.mark.parametrize("side", [1, -1])
def test_the_point_and_the_normal_are_those_of_the_plane(device, orthographic, normal, side):
    """The plane is sheared, lies far from the origin, and is seen from either side."""
    transform = np.array([(30, 0, 0, 9000), (0, 30, 0, -7000), (6, -9, 1, 50), (0, 0, 0, 1)], float)
    centre, facing = transform[:3, 3], np.array([-0.2, 0.3, 1]) / np.linalg.norm([-0.2, 0.3, 1]) * side
    camera = gx.Camera(np.add(centre, (5, 3, 12 * side)), centre, orthographic=orthographic)
    draws = gx.DrawList([(quad(normal=normal), gx.Material(cull=False), transform)])
    scene, size = gx.Scene(draws, camera), (51, 37)
    found = gx.surfaces(device, scene, size=size)
    assert found.normals == pytest.approx(np.broadcast_to(facing, (37, 51, 3)), abs=2e-3)
    for x, y in (0, 0), (50, 36), (17, 24):
        start, direction = camera.ray(x, y, size)
        distance = (centre - start) @ facing / (direction @ facing)
        picked, point = gx.pick(device, scene, x, y, size=size), start + distance * direction
        assert (*picked.position, picked.distance) == pytest.approx((*point, distance), abs=5e-3)
        assert picked.normal == pytest.approx(facing, abs=2e-3)
        assert found.depth[y, x] == pytest.approx(camera.project(point, size)[2], abs=5e-3)


@pytest.mark.parametrize(
    ("blend", "faint", "strong"),
    [
        ("Alpha", (255, 255, 255, 60), (0, 0, 0, 70)),
        ("Add", (255, 0, 0, 60), (0, 0, 140, 128)),
        ("NoAlphaAdd", (60, 60, 60, 255), (0, 70, 0, 0)),
        ("Mod", (195, 255, 255, 255), (255, 185, 255, 255)),
        ("Mod2x", (150, 110, 128, 255), (128, 128, 170, 255)),
        ("BlendAdd", (60, 0, 0, 60), (0, 0, 0, 70)),
    ],
)
def test_what_is_blended_counts_where_it_changes_a_quarter(device, blend, faint, strong):
    def picked(color, **options):
        over = gx.Material(blend, [gx.Stage(solid(*color))], depth_write=False)
        scene = gx.Scene(gx.DrawList([(quad(), gx.Material()), (quad(), over, place(z=1))]), TOP_DOWN)
        return gx.pick(device, scene, 9, 9, **options).index

    assert (picked(faint), picked(strong), picked(strong, solid=True)) == (0, 1, 0)


def test_what_only_writes_depth_hides_and_is_not_picked(device):
    unseen = gx.Material(color_mask=(False,) * 4)
    draws = gx.DrawList([(quad(), unseen, place(-1, z=1)), (quad(), gx.Material())])
    scene = gx.Scene(draws, TOP_DOWN, backdrop=draws.take([1]), labels=draws.take([1]))
    assert (gx.pick(device, scene, 9, 9), gx.pick(device, scene, 50, 9).index) == (None, 1)


def test_a_water_is_a_liquid_between_what_is_above_it_and_below(device):
    draws = gx.DrawList([(quad(), gx.Material(), place(z=-1)), (quad(), gx.Material(), place(1, z=1))])
    scene = gx.Scene(draws, TOP_DOWN, water=gx.Water(height=0.5, bounds=(-2, -2, 2, 2)))
    wet, dry = (gx.pick(device, scene, x, 9) for x in (9, 50))
    assert (wet.kind, wet.position[2], dry.kind, dry.index) == ("liquid", pytest.approx(0.5), "draw", 1)
    assert gx.pick(device, scene, 9, 9, solid=True).index == 0


def test_a_list_that_is_too_long_for_the_tables_keeps_its_numbers(device, monkeypatch):
    monkeypatch.setitem(device._session.resources.context.limits, "GL_MAX_TEXTURE_BUFFER_SIZE", 12)
    mesh = quad()
    draws = gx.DrawList((mesh, gx.Material(), place(n / 4 - 7 / 8, scale=1 / 8)) for n in range(8))
    assert numbers(gx.surfaces(device, gx.Scene(draws, TOP_DOWN)))[32, 4::8].tolist() == list(range(8))


def test_the_picture_the_settings_and_the_next_frame_are_left_alone(opened):
    world = gx.World()
    world.add(opened(M2File(), WHITE), [at(y=n) for n in range(9)])
    scene = world.scene(FRONT)
    with gx.Device.offscreen((32, 32), samples=4) as device:
        device.viewport, device.scissor = (8, 8, 16, 16), (0, 0, 30, 12)
        picture = gx.photograph(device, scene)
        assert gx.pick(device, scene, 2, 8) is None and gx.pick(device, scene, 6, 8).index == 0
        assert gx.surfaces(device, scene).ids.shape == (16, 16)
        assert (device.read()[..., :3] == picture[..., :3]).all() and device.scissor == (0, 0, 30, 12)
        kept = [layer.draws for layer in scene.layers_at(0, FRONT.for_picture(16, 16, device.software))]
        gx.pick(device, scene, 6, 8)
        device.reset_counters()
        assert (gx.photograph(device, scene) == picture).all()
        assert (device.counters.programs_compiled, device.counters.uploads) == (0, 0)
        assert kept == [each.draws for each in scene.layers_at(0, FRONT.for_picture(16, 16, device.software))]


def test_placements_are_picked_in_their_poses_and_through_their_holes(any_device, opened, world_for):
    """By 0.5 s the bone has turned the square by 60 degrees about z, and moved it 1 along y."""
    bone = Bone(
        translation=Track([(0, (0, 0, 0)), (1000, (0, 2, 0))]), rotation=Track([(0, turn((0, 0, 1), 60))])
    )
    walker = opened(
        M2File(quads=[Quad(half=0.5)], bones=[bone], attachments=[Point(1, 0, (0, 0, 1.2))]), WHITE
    )
    ring = opened(M2File(quads=[Quad([Layer(blend=1)], half=0.5)]), RING)
    world = world_for(walker)
    runners = world.add(walker.with_attached(ring, 1), [at(y=-2.25), at(y=-0.25), at(y=-1, z=-1.4)])
    hoop = world.add(ring, at(x=1, y=0.75))
    scene = world.scene(FRONT)
    pixels = (12, 32), (44, 32), (50, 32), (12, 6), (32, 54), (32, 38)
    picks = [gx.pick(any_device, scene, x, y, 0.5) for x, y in pixels]
    expected = [(runners, 0), (runners, 1), (hoop, 0), (runners, 0), (runners, 2), None]
    assert [each and (each.placed, each.index) for each in picks] == expected
    assert (picks[0].kind, picks[0].file) == ("model", walker.path.as_posix())
    assert picks[0].normal == pytest.approx((0.5, 0.75**0.5, 0), abs=0.01)
    assert picks[0].position == pytest.approx((-(3**0.5) / 32, -1.25 + 1 / 32, -1 / 32), abs=0.01)
    found = gx.surfaces(any_device, scene, 0.5)
    picture = gx.photograph(any_device, replace(scene, background=(0, 0, 0)), 0.5)
    assert ((found.mask(runners) | found.mask(hoop)) == picture[..., :3].any(axis=2)).all()
    assert found.mask(runners, 1)[32, 44] and not found.mask(runners, 1)[32, 12]


def test_a_models_own_scene_names_its_file_also_for_particles(device, opened):
    model = opened(M2File(quads=[], emitters=[Emitter()]), WHITE)
    scene = model.scene(background=(0, 0, 0))
    found = gx.surfaces(device, scene, 0.5)
    assert list(found.things.values()) == [gx.Thing("model", model.path.as_posix())]
    assert found.ids[gx.photograph(device, scene, 0.5)[..., 0] == 255].mean() > 0.9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((64, 0), "x must be .* 0 to 63"),
        ((0, -1), "y must be"),
        ((0.5, 0), "x must be"),
        ((0, 0, "a"), "time"),
    ],
)
def test_a_wrong_pixel_is_refused(device, arguments, message):
    with pytest.raises(gx.GxError, match=message):
        gx.pick(device, gx.Scene(), *arguments)
