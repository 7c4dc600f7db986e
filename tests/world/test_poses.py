"""Where a world's vertex shaders put each vertex, against `Model.pose`."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from renderer.game.model.instancing import baking
from tests.support.environment import DATA, real_files
from tests.support.m2_files import Bone, Clip, Layer, M2File, Point, Quad, Track, turn
from tests.world.conftest import at, crowded

SIDE = 160  # of a picture with a pixel for each vertex
CAMERA = gx.Camera((40, 25, 12), fov=120, far=1e5)
# Each vertex goes to a pixel of its own, with one coordinate of its posed position as 24 bits.
SCATTER = f"""
flat out float coordinate;
void scatter(Vertex v) {{
    coordinate = dot(v.object.xyz, axis) / reach * 0.5 + 0.5;
    gl_Position = vec4((vec2(gl_VertexID % {SIDE}, gl_VertexID / {SIDE}) + 0.5) / {SIDE / 2} - 1.0, 0.0, 1.0);
}}
#define end_vertex scatter
"""
ENCODE = """
flat in float coordinate;
Shaded shade() {
    uint bits = uint(clamp(coordinate, 0.0, 1.0) * 16777215.0);
    return Shaded(vec3(0.0), vec3(uvec3(bits >> 16, bits >> 8, bits) & 255u) / 255.0, 1.0);
}
"""


@pytest.fixture(scope="module")
def scatter_device():
    with gx.Device.offscreen((SIDE, SIDE)) as device:
        yield device


def drawn_positions(device, draws, reach):
    """(vertices, 3) as the draws' own vertex shaders pose them."""
    mesh, columns = draws[0].mesh, []
    points = gx.DrawList()
    dots = gx.Mesh(mesh.format, mesh.vertices, mesh.indices, gx.EGxPrim.Points)
    for draw in draws:
        own = draw.material.shader
        constants = {**own.constants, **draw.material.constants, "axis": (0, 0, 0), "reach": reach}
        shader = gx.Shader(ENCODE, vertex=own.vertex + SCATTER, constants=constants, defines=own.defines)
        points.add(*draw._replace(mesh=dots, material=gx.Material(shader=shader, lit=False)))
    for axis in np.eye(3):
        gx.draw_scene(device, gx.Scene([gx.Layer(points, constants={"axis": axis})], CAMERA))
        bits = device.read()[::-1, :, :3].reshape(-1, 3)[: len(mesh.vertices)] @ [65536, 256, 1]
        columns.append((bits / 16777215 * 2 - 1) * reach)
    return np.transpose(columns)


def worst_error(device, model, animation, times):
    """As a share of the model's size."""
    world = crowded(gx.World(), model)
    world.add(model, at(scale=1 / model.scale), animation=animation)
    rest, worst = model.mesh.vertices, 0.0
    size, homogeneous = (
        np.ptp(rest["position"], axis=0).max(),
        np.pad(rest["position"], ((0, 0), (0, 1)), constant_values=1),
    )
    for time in times:
        draws = gx.DrawList(d for d in world.scene(CAMERA).draws_at(time, CAMERA) if d.mesh is model.mesh)
        if not draws:
            continue
        pose, weights = model.pose(animation, time, CAMERA), rest["blend_weight"].astype(float)
        bones = np.where(weights > 0, rest["blend_indices"], 0)
        expected = (
            np.einsum("vb,vbij,vj->vi", weights, pose[bones, :3], homogeneous) / weights.sum(axis=1)[:, None]
        )
        used = np.unique(np.concatenate([model.mesh.indices[d.first : d.first + d.length] for d in draws]))
        found = drawn_positions(device, draws, 2 * abs(expected).max())
        worst = max(worst, np.linalg.norm(found - expected, axis=1)[used].max() / size)
    return worst


def random_rig(rng, count=8, detached=(0, 0, 0, 0x1, 0x2, 0x4, 0x7)):
    """Bones with every kind of track, on three clocks, and with every flag."""

    def track(value):
        loop = int(rng.choice([-1, -1, -1, 0, 1]))
        times = np.sort(rng.integers(0, (700, 1900, 1000)[loop], rng.integers(1, 6))).tolist()
        return (
            Track([(time, value()) for time in times], rng.random() < 0.7, loop)
            if rng.random() < 0.5
            else None
        )

    def rotation():
        axis = rng.normal(size=3)
        return turn(axis / np.linalg.norm(axis), rng.uniform(-170, 170))

    bones = []
    for n in range(count):
        parent = int(rng.integers(-1, min(n, 3))) if n else -1
        flags = int(rng.choice([0, 0, 0, 0x8, 0x10, 0x20, 0x40])) * (n > 0)
        tracks = (
            track(lambda: rng.uniform(-1, 1, 3)),
            track(rotation),
            track(lambda: rng.uniform(0.7, 1.3, 3)),
        )
        flags |= int(rng.choice(detached))
        if n == 0:
            tracks = [each and replace(each, loop=-1) for each in tracks]
        bones.append(Bone(parent, rng.uniform(-1, 1, 3), flags, *tracks))
    quads = [Quad([Layer([])], rng.uniform(-1, 1, 3), bone=n) for n in range(count)]
    return M2File(quads=quads, bones=bones, loops=[700, 1900])


def is_baked(model, animation=None):
    return baking.baked(model._animation(model._animation_number(animation)), model.mesh) is not None


@pytest.mark.parametrize("seed", range(12))
def test_built_rigs_are_posed_within_half_a_percent(scatter_device, opened, seed):
    rng = np.random.default_rng(seed)
    model = opened(random_rig(rng))
    assert is_baked(model)
    assert worst_error(scatter_device, model, None, [0, *rng.uniform(-5, 5, 5), 1e6 + 0.123]) < 0.005


def test_a_stepped_key_takes_effect_at_its_very_millisecond(scatter_device, opened):
    steps = [(0, (0, 0, 0)), (333, (0, 0, 5)), (334, (0, 5, 0))]
    bones = [Bone(translation=Track(steps, False)), Bone(translation=Track(steps, False, loop=0))]
    model = opened(M2File(quads=[Quad([Layer([])], bone=n) for n in (0, 1)], bones=bones, loops=[900]))
    times = [0.3329, 0.333, 0.3335, 0.334, 0.8999, 0.9, 0.9999, 1.0, 1.233, 1.333]
    assert worst_error(scatter_device, model, None, times) < 0.001


@pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
def test_real_models_are_posed_within_half_a_percent(scatter_device):
    paths = {path.stem.lower(): path for path in real_files(".m2")}
    paths["birds"] = next((DATA / "game" / "jadeforest").rglob("pa_sunbirds_loop.m2"))
    cases = (
        ("scourgefemale", "Run"),
        ("ladysylvanaswindrunner", "Death"),
        ("cyclonefire_state", None),
        ("birds", None),
    )
    for name, animation in cases:
        model = gx.Model.open(paths[name])
        assert is_baked(model, animation)
        assert 0 < worst_error(scatter_device, model, animation, [0.07, 0.41, 7.77]) < 0.005, name


def spinner(**options):
    spin = Track([(250 * n, turn((0, 0, 1), 90 * n)) for n in range(5)])
    return M2File(quads=[Quad([Layer([])], (1, 0, 0))], bones=[Bone(rotation=spin)], **options)


@pytest.mark.parametrize("seed", range(6))
def test_an_attached_model_is_where_the_model_says_on_any_bone(opened, seed):
    rng = np.random.default_rng(seed)
    built = random_rig(rng)
    built.attachments = [Point(n, n, rng.uniform(-1, 1, 3)) for n in range(8)]
    model, gems = opened(built), [opened(M2File(quads=[Quad([Layer([])])])) for _ in range(8)]
    for point, gem in enumerate(gems):
        model = model.with_attached(gem, point)
    world = crowded(gx.World(), model)
    world.add(model)
    drawn = {draw.mesh: draw.transform for draw in world.scene(CAMERA).draws_at(2.34, CAMERA)}
    for point, gem in enumerate(gems):
        assert drawn[gem.mesh] == pytest.approx(model.attachment(point, None, 2.34, CAMERA), abs=0.02)


@pytest.mark.parametrize("limit", ["MAX_BAKED_BYTES", "MAX_BAKED_ANIMATION_BYTES", "MAX_BAKED_FRAMES"])
def test_an_animation_past_a_limit_is_posed_each_frame(scatter_device, opened, monkeypatch, limit):
    monkeypatch.setattr(baking, limit, 1000 if "BYTES" in limit else 20)
    model = opened(spinner())
    assert not is_baked(model)
    assert worst_error(scatter_device, model, None, [0.1, 0.6]) < 1e-5


def test_more_global_sequences_than_a_draw_has_room_for_are_posed_each_frame(scatter_device, opened):
    bones = [Bone(n - 1, translation=Track([(0, (0, 0, 0)), (500, (0, 0, 1))], loop=n)) for n in range(6)]
    model = opened(M2File(quads=[Quad([Layer([])], bone=5)], bones=bones, loops=range(600, 1200, 100)))
    assert not is_baked(model)
    assert worst_error(scatter_device, model, None, [0.1, 2.6]) < 1e-5


def test_a_section_of_a_model_with_hundreds_of_bones_follows_its_own(opened, world_for, shoot):
    slide = Track([(0, (0, 0, 0)), (1000, (0, 2, 0))])
    bones = [Bone(translation=slide if n == 290 else None) for n in range(300)]
    model = opened(M2File(272, [Quad([Layer([])], bone=290)], bones=bones, clips=[Clip()]))
    world = world_for(model)
    world.add(model)
    assert np.flatnonzero(shoot(world, 0.5)[32, :, 0]).tolist() == list(range(32, 64))


def test_nothing_is_baked_for_one_model_or_for_what_is_out_of_sight(opened, shoot):
    model = opened(spinner())
    animation, world = model._animation(0), gx.World()
    gx.render(model.scene(), (8, 8))
    group = world.add(model, [at(y=50)] * 10)
    shoot(world)
    assert animation.skeleton.baked_bytes == 0
    group.transforms[0] = at()
    shoot(world)
    assert animation.skeleton.baked_bytes > 0
