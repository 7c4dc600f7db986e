"""Editing placements, and what each of their values does to the picture."""

import gc
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.game.model.instancing import baking
from tests.support.drawing import assert_probes_match
from tests.support.m2_files import Bone, Clip, Layer, M2File, Point, Quad, Track, constant, turn
from tests.world.conftest import FRONT, at

WHITE, RED, BLUE = (255,) * 4, (255, 0, 0, 255), (0, 0, 255, 255)
STAND, DEATH, RUN = 0, 1, 5


def middle(picture, channel=0):
    """The y and z of the middle of what is drawn. A pixel is a sixteenth of a yard."""
    rows, columns = np.nonzero(picture[..., channel])
    return pytest.approx([(columns.mean() - 31.5) / 16, (31.5 - rows.mean()) / 16], abs=0.04)


@pytest.fixture
def walker(opened):
    """A small square. It stands at the origin, runs along +Y, and sinks by a yard as it dies."""
    start = (0, (0, 0, 0))
    moves = Track({0: [start], 1: [start, (1000, (0, 0, -1))], 2: [(0, (0, 1, 0)), (1000, (0, 1.5, 0))]})
    built = M2File(
        quads=[Quad(half=0.25)],
        textures=[(11, 0, "")],
        bones=[Bone(translation=moves)],
        clips=[Clip(STAND), Clip(DEATH), Clip(RUN)],
        attachments=[Point(1, 0, (0, 0, 1), Track({0: [(0, 1)], 1: [(0, 1), (500, 0)], 2: [(0, 1)]}, False))],
    )
    return opened(built, textures={11: plain(WHITE)})


def plain(color):
    return gx.Texture.from_array(np.array([[color]], np.uint8))


def test_edits_in_place_show_in_the_next_frame_through_a_view_that_was_kept(walker, world_for, shoot):
    world = world_for(walker)
    group = world.add(walker)
    transforms, scene = group.transforms, world.scene(FRONT)
    assert middle(shoot(world)) == [0, 0]
    world.remove(world.add(walker, [at()] * 100))
    transforms[:, 1, 3] += 0.5
    assert middle(shoot(world)) == [0.5, 0]
    group.tints[:] = 1, 0.5, 0, 1
    assert shoot(world)[32, 40] == pytest.approx([255, 128, 0], abs=1)
    group.visible[0] = False
    assert not len(scene.draws_at(0, FRONT))


def test_each_plays_its_own_animation_at_time_plus_offset(walker, world_for, shoot):
    world = world_for(walker)
    world.add(
        walker, [at()] * 2, animation=["Run", "Death"], offsets=[0.25, 1.5], tints=[(1, 0, 0), (0, 0, 1)]
    )
    picture = shoot(world, 0.25)
    assert (middle(picture, 0), middle(picture, 2)) == ([1.25, 0], [0, -0.75])


def test_an_animation_that_plays_once_holds_its_ends(walker, world_for, shoot):
    world = world_for(walker)
    world.add(walker, animation="Death", once=True, offsets=-1)
    for time, height in [(0.5, 0), (1.5, -0.5), (2, -1), (60.25, -1)]:
        assert middle(shoot(world, time)) == [0, height]


def test_one_animation_blends_into_the_next(walker, world_for, shoot):
    world = world_for(walker)
    world.add(walker, animation="Run").play("Death", at=10, once=True, blend=0.5)
    for time, place in [
        (9.5, [1.25, 0]),
        (10, [1, 0]),
        (10.25, [1.125 / 2, -0.125]),
        (10.5, [0, -0.5]),
        (20, [0, -1]),
    ]:
        assert middle(shoot(world, time)) == place


def test_a_blend_leads_into_an_animation_that_is_at_rest(walker, opened, world_for, shoot):
    world = world_for(walker)
    world.add(walker, animation="Run").play("Stand", at=0, blend=1)
    world.add(opened(M2File(bones=[]), WHITE), at(y=9)).play(None, at=0, blend=1)
    assert middle(shoot(world, 0.5)) == [1.25 / 2, 0]


def test_a_blend_turns_a_bone_and_does_not_shrink_it(opened, world_for, shoot):
    turns = Track({n: [(0, turn((1, 0, 0), degrees))] for n, degrees in enumerate((-80, 80))})
    built = M2File(
        quads=[Quad(centre=(0, 1.5, 0), half=0.25)], bones=[Bone(rotation=turns)], clips=[Clip(0), Clip(RUN)]
    )
    world = world_for(model := opened(built, WHITE))
    world.add(model).play("Run", at=0, blend=1)
    assert middle(shoot(world, 0.5)) == [1.5, 0]


def test_a_global_sequence_runs_on_through_a_change_of_animation(opened, world_for, shoot):
    drift = Track([(0, (0, 0, 0)), (4000, (0, 2, 0))], loop=0)
    built = M2File(
        quads=[Quad(half=0.25)], bones=[Bone(translation=drift)], clips=[Clip(0), Clip(DEATH)], loops=[4000]
    )
    world = world_for(model := opened(built, WHITE))
    world.add(model, offsets=1).play("Death", at=0.5, once=True)
    assert middle(shoot(world, 2)) == [1.5, 0]


@pytest.mark.parametrize("blend", [0, 1])
def test_alpha_fades_a_solid_model_over_what_is_behind_it(opened, world_for, shoot, blend):
    model = opened(M2File(quads=[Quad([Layer(blend=blend)])]), WHITE)
    world = world_for(model)
    ghost = world.add(model, at(x=1), tints=(1, 0, 0, 0.25))
    world.add(model, tints=(0, 0, 1))
    assert shoot(world)[32, 32] == pytest.approx([64, 0, 191], abs=1)
    ghost.tints[:, 3] = 0
    assert shoot(world)[32, 32].tolist() == [0, 0, 255]


def test_materials_of_many_models_move_each_at_its_own_time(opened, shoot):
    world = gx.World()
    for n, y in enumerate((-1, 1)):
        color = Track([(0, (0, 0, 0)), (1000, (1, 1 - n, n))]), Track([(0, 1), (900, 0)], False, loop=0)
        built = M2File(
            quads=[Quad([Layer(color=1)], half=0.4)],
            colors=[(constant((0, 1, 0)), None), color],
            loops=[2000],
        )
        world.add(opened(built, WHITE), [at(y=y, z=z) for z in (1, 0, -1)], offsets=[0.2, 1.2, 2.6])
    found = shoot(world, 0.2, background=(0, 0.2, 0))[16::16, 16::32]
    expected = [[(102, 102, 0), (102, 0, 102)], [(0, 51, 0)] * 2, [(204, 204, 0), (204, 0, 204)]]
    assert found == pytest.approx(np.array(expected), abs=1)


def test_a_placement_with_its_own_light_ignores_the_scenes(opened, world_for, shoot):
    world = world_for(model := opened(M2File(quads=[Quad([Layer(flags=0)], half=0.5)]), WHITE))
    group = world.add(model, [at(y=-1), at(y=1)])
    group.lights[1] = (0.2, 0, 0), (0, 1, 0), (-3, 0, -4)
    picture = shoot(world, lights=[gx.Light(direction=(-1, 0, 0), diffuse=(0, 0, 1))])
    assert picture[32, 16::32] == pytest.approx(np.array([(0, 0, 255), (51, 153, 0)]), abs=1)


def test_a_skin_keeps_its_animation_and_shares_the_baked_poses(walker, world_for, shoot):
    world = world_for(walker)
    group = world.add(walker, [at(), at(z=1)], animation="Run", tints=(1, 0, 1))
    shoot(world)
    baked = walker._animation(2).skeleton.baked_bytes
    group.set_model(blue := walker.with_textures({11: plain(BLUE)}), 1)
    assert (middle(shoot(world, 0.5), 0), middle(shoot(world, 0.5), 2)) == ([1.25, 0], [1.25, 0.5])
    assert group.models == [walker, blue]
    assert blue._animation(2).skeleton.baked_bytes == baked


def test_an_attached_model_follows_its_point_and_takes_its_holders_alpha(walker, opened, world_for, shoot):
    gem = opened(M2File(quads=[Quad(half=0.25)]), BLUE)
    sword = walker.with_textures({11: plain((0, 255, 0, 255))}).with_attached(gem, 1)
    world = world_for(walker)
    group = world.add(
        walker.with_textures({11: plain(RED)}).with_attached(sword, 1), at(z=-1), animation="Run"
    )
    picture = shoot(world, 0.5)
    assert [middle(picture, channel) for channel in range(3)] == [[1.25, -1], [1.25, 0], [1.25, 1]]
    group.tints[:, 3] = 0.5
    assert shoot(world, 0.5)[16, 52] == pytest.approx([0, 0, 128], abs=1)
    group.play("Death", at=1, blend=0.5)
    assert middle(shoot(world, 1.25), 2) == [1.125 / 2, 0.875]
    assert not shoot(world, 1.75)[..., 1:].any()  # the point's track hides what hangs there


def test_what_hangs_on_a_holder_that_is_out_of_sight_is_drawn(walker, opened, shoot):
    lamp = opened(M2File(quads=[Quad(centre=(0, 0, 19), half=0.25)]), BLUE)
    world = gx.World()
    world.add(walker.with_attached(lamp, 1), [at(z=-20)] * 9)
    assert [middle(shoot(world), 2) for _ in range(2)] == [[0, 0]] * 2


def test_transforms_can_be_a_function_of_time(walker, world_for, shoot):
    world = world_for(walker)
    group = world.add(walker, lambda time: [at(z=9), at(y=time)])
    assert middle(shoot(world, 0.75)) == [0.75, 0]
    group.remove(0)
    assert middle(shoot(world, -1)) == [-1, 0]


@pytest.mark.parametrize("steps", range(4))
def test_far_from_the_origin_the_picture_is_the_same(walker, world_for, shoot, steps):
    """The camera sees a fiftieth of a yard. At 17,000 yards a float32 moves in steps of six of its pixels."""
    pictures = []
    for origin in (np.zeros(3), np.array([17000.0, -17000, 300]) + steps * 0.0007):
        world = world_for(walker)
        world.add(walker, at(*origin, scale=0.02), animation="Run")
        camera = gx.Camera(origin + np.array([0.05, 0.02, 0.01]), origin + np.array([0, 0.025, 0]), fov=25)
        pictures.append(shoot(world, 0.5, camera))
    assert pictures[0].any()
    assert (pictures[0] != pictures[1]).any(axis=2).sum() <= 2


def test_removal_frees_the_model_and_its_baked_poses(opened, shoot):
    spin = Bone(rotation=Track([(0, turn((1, 0, 0), 0)), (1000, turn((1, 0, 0), 90))]))
    model, world = opened(M2File(bones=[spin]), RED), gx.World()
    world.add(opened(M2File(quads=[Quad(half=0.25)]), BLUE), at(x=1))
    group = world.add(model, [at()] * 9)
    shoot(world)
    kept = [
        weakref.ref(each)
        for each in (model, model.mesh, baking.baked(model._animation(0), model.mesh).buffer)
    ]
    world.remove(group)
    del model
    gc.collect()
    assert [each() for each in kept] == [None] * 3
    assert shoot(world).max(axis=(0, 1)).tolist() == [0, 0, 255]


@pytest.fixture(scope="module")
def squares(tmp_path_factory):
    built = M2File(quads=[Quad([Layer([])])])
    return [gx.Model.open(built.write(tmp_path_factory.mktemp("square"))) for _ in range(3)]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 99), st.integers(0, 99)), max_size=14))
def test_any_series_of_edits_draws_what_a_list_of_them_says(squares, edits):
    world, groups, camera = gx.World(), {}, gx.Camera((500, 0, 0))
    scene = world.scene(camera)
    for number, (edit, a, b) in enumerate(edits):
        group = list(groups)[a % len(groups)] if groups else None
        row = b % len(group) if group else None
        if edit == 0 or row is None:
            rows = [[a % 3, 10.0 * number + n, True] for n in range(b % 5)]
            groups[world.add(squares[a % 3], [at(y=y) for _, y, _ in rows])] = rows
        elif edit == 1:
            world.remove(group)
            del groups[group]
        elif edit == 2:
            group.remove(row)
            del groups[group][row]
        elif edit == 3:
            group.set_model(squares[b % 3], row)
            groups[group][row][0] = b % 3
        elif edit == 4:
            group.transforms[row, 1, 3] = groups[group][row][1] = -number
        else:
            group.visible[row] = groups[group][row][2] = bool(a % 2)
        meshes = [model.mesh for model in squares]
        drawn = [(meshes.index(draw.mesh), draw.transform[1, 3]) for draw in scene.draws_at(0, camera)]
        assert sorted(drawn) == sorted(
            (model, y) for rows in groups.values() for model, y, shown in rows if shown
        )


def test_a_world_of_one_model_is_the_models_own_scene(opened, device):
    """An alpha of 200 is cut away by the model's client, and kept by the device's."""
    sway = Bone(translation=Track([(0, (0, 0, 0)), (1000, (0, 1, 0))]))
    model = opened(M2File(quads=[Quad([Layer(blend=1, flags=0)])], bones=[sway]), [[WHITE, (255, 0, 0, 200)]])
    own, world = model.scene(), gx.World()
    world.add(model)
    scene = world.scene(own.camera)
    assert (gx.photograph(device, scene, 0.3) == gx.photograph(device, own, 0.3)).all()
    assert scene.duration == own.duration == 1


def test_a_scene_with_no_camera_shows_every_placement_in_studio_light(walker, device):
    world = gx.World()
    world.add(walker, [at(y=y, scale=4) for y in range(0, 40, 5)], animation="Run")
    scene = world.scene(size=(64, 64))
    scene.camera = gx.Camera.framing(scene.points(), 0, 0)
    covered = gx.photograph(device, scene, 0.9, transparent=True)[..., 3] > 0
    assert np.count_nonzero(np.diff(covered[32])) == 16
    assert len(scene.lights) == 2
    assert gx.render(gx.World().scene(), (4, 4)).shape == (4, 4, 4)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda world, group, model: world.add("rabbit.m2"), "a Model, a Building or a Terrain"),
        (lambda world, group, model: world.add(model, np.eye(3)), r"\(4, 4\) or \(n, 4, 4\)"),
        (lambda world, group, model: world.add(model, offsets=[1, 2]), "offsets must be"),
        (lambda world, group, model: world.add(model, animation="Fly"), "no animation 'Fly'"),
        (lambda world, group, model: world.remove(gx.World().add(model)), "still here"),
        (lambda world, group, model: group.play(["Run"]), "1 animations were given for 2"),
        (lambda world, group, model: group.play("Run", 2), "picks from 2 placements"),
        (lambda world, group, model: group.play("Run", at=0, blend=-1), "blend must be"),
        (lambda world, group, model: setattr(group, "tints", "red"), "tints must be"),
        (lambda world, group, model: world.scene(hour=25), "the hour"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(walker, shoot, mistake, message):
    world = gx.World()
    group = world.add(walker, [at(), at(y=1)])
    with pytest.raises(gx.GxError, match=message):
        mistake(world, group, walker)
    assert middle(shoot(world, 0.5)) == [0.5, 0]


def test_a_transform_that_is_not_a_number_costs_only_its_placement(walker, world_for, shoot):
    world = world_for(walker)
    world.add(walker, [at(y=1), at(y=np.nan)], tints=(1, 1, 1, 0.5))
    assert middle(shoot(world)) == [1, 0]


def test_kept_draws_go_on_moving_beside_still_ones(walker, opened, shoot):
    world = gx.World()
    world.add(opened(M2File(quads=[Quad(half=0.25)]), BLUE), at(z=1))
    world.add(
        walker,
        [at(y=99), at(), at(y=99), at(y=99)],
        animation="Run",
        offsets=[0, 0.25, 0, 0],
        tints=(1, 0, 0),
    )
    for time in (0, 0.25, 0.5, 0):  # the first frame bakes, and the second makes the lists that are kept
        picture = shoot(world, time)
        assert (middle(picture, 0), middle(picture, 2)) == ([1.125 + time / 2, 0], [0, 1])


def test_still_placements_follow_every_edit(opened, shoot):
    world = gx.World()
    group = world.add(opened(M2File(quads=[Quad(half=0.25)]), WHITE), [at(), *[at(y=99)] * 9])
    for step in range(8):  # so many that they stop counting as still
        assert middle(shoot(world)) == [step / 8, 0]
        group.transforms[0, 1, 3] += 1 / 8
        group.visible[0] = False
        assert not shoot(world).any()
        group.visible[0] = True


def test_a_probe_of_a_world_ends_at_the_pixel(walker, opened, world_for):
    world = world_for(walker)
    world.add(
        walker.with_attached(opened(M2File(quads=[Quad(half=0.5)]), WHITE), 1),
        [at(y=-2.25), at(y=-0.25)],
        animation="Run",
    )
    assert_probes_match(world.scene(FRONT, size=(64, 64)))


def test_a_models_bounds_hold_it_all_through_its_animation(walker, opened):
    gem = opened(M2File(quads=[Quad(half=0.5)]), BLUE)
    assert walker.bounds("Run") == pytest.approx(np.array([(0, 0.75, -0.25), (0, 1.75, 0.25)]))
    assert walker.with_attached(gem, 1).bounds("Run") == pytest.approx(
        np.array([(0, 0.5, -0.25), (0, 2, 1.5)])
    )


def test_what_hangs_on_a_mirrored_holder_is_not_inside_out(walker, opened, world_for, shoot):
    world = world_for(walker)
    world.add(walker.with_attached(opened(M2File(quads=[Quad(half=0.25)]), BLUE), 1), at(scale=(1, -1, 1)))
    assert shoot(world)[16, 32].tolist() == [0, 0, 255]
