"""Poses of built models, against glm."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyglm import glm

import renderer as gx
from tests.support.m2_files import VERSIONS, Bone, Clip, Layer, M2File, Quad, Track, constant, turn

X, Y, Z = np.eye(3)
WHITE = (255,) * 4


def rig(bones, version=264, **options):
    return M2File(version, [Quad([Layer([])])], bones=bones, **options)


def rise(*heights_by_time, **options):
    return Track([(time, (0, 0, height)) for time, height in heights_by_time], **options)


def close(expected):
    return pytest.approx(np.array(expected, float), abs=2e-3)


def reference(pivot, move=(0, 0, 0), axis=Z, degrees=0, scale=(1, 1, 1)):
    at, spin = glm.vec3(*pivot), glm.rotate(math.radians(degrees), glm.vec3(*axis))
    return glm.translate(at + glm.vec3(*move)) * spin * glm.scale(glm.vec3(*scale)) * glm.translate(-at)


@pytest.mark.parametrize("version", VERSIONS)
def test_a_chain_moves_turns_and_scales_about_its_pivots(opened, version):
    bones = [
        Bone(1, (0, 1, 2), rotation=Track([(0, turn(X, 0)), (800, turn(X, 120))]), scale=constant((1, 2, 3))),
        Bone(-1, (1, 0, 0), translation=rise((0, 0), (400, 2)), rotation=constant(turn(Y, -70))),
    ]
    parent = reference((1, 0, 0), (0, 0, 1), Y, -70)
    child = parent * reference((0, 1, 2), axis=X, degrees=30, scale=(1, 2, 3))
    assert opened(rig(bones, version)).pose(time=0.2) == close([child, parent])


@given(st.data())
def test_any_tree_of_bones_matches_a_walk_up_its_parents(tmp_path_factory, data):
    count = data.draw(st.integers(1, 12))
    order = data.draw(st.permutations(range(count)))
    rng = np.random.default_rng(data.draw(st.integers(0, 99)))
    bones, expected = {}, {-1: glm.mat4()}
    for place, number in enumerate(order):
        parent = data.draw(st.sampled_from([-1, *order[:place]]))
        pivot, move, axis = rng.uniform(-1, 1, (3, 3))
        axis, degrees = axis / np.linalg.norm(axis), rng.uniform(-180, 180)
        bones[number] = Bone(
            parent, pivot, translation=constant(move), rotation=constant(turn(axis, degrees))
        )
        expected[number] = expected[parent] * reference(pivot, move, axis, degrees)
    path = rig([bones[n] for n in range(count)], 256).write(tmp_path_factory.getbasetemp() / "tree")
    assert gx.Model.open(path).pose() == close([expected[n] for n in range(count)])


@pytest.mark.parametrize("version", [256, 264])
@pytest.mark.parametrize(
    ("time", "smooth", "stepped"),
    [
        (0, 1, 1),
        (0.2, 2, 1),
        (0.3, 3, 3),
        (0.45, 4, 3),
        (1.001, 5, 5),
        (1.9, 5, 5),
        (2.2, 2, 1),
        (-1.8, 2, 1),
    ],
)
def test_keys_hold_at_the_ends_and_the_sequence_loops(opened, version, time, smooth, stepped):
    bones = [
        Bone(translation=rise((100, 1), (300, 3), (600, 5))),
        Bone(translation=rise((100, 1), (300, 3), (1001, 5), smooth=False)),
    ]
    assert opened(rig(bones, version, clips=[Clip(0, 2000)])).pose(time=time)[:, 2, 3] == close(
        [smooth, stepped]
    )


def test_rotations_go_the_short_way_and_half_turns_keep_going(opened):
    spin = Track([(0, turn(Z, 0)), (400, turn(Z, 180)), (800, turn(Z, 360))])
    flipped = Track([(0, turn(Z, 0)), (800, -np.array(turn(Z, 40)))])
    pose = opened(rig([Bone(rotation=spin), Bone(rotation=flipped)])).pose(time=0.6)
    assert pose == close([reference((0, 0, 0), degrees=270), reference((0, 0, 0), degrees=30)])


@pytest.mark.parametrize("version", [256, 264])
def test_a_global_sequence_keeps_its_own_time_in_every_animation(opened, version):
    bones = [Bone(translation=rise((0, 0), (3000, 3), loop=n)) for n in (0, 1, 77)]
    bones.append(Bone(translation=rise((0, 7), loop=-300)))
    model = opened(rig(bones, version, loops=[3000, 0], clips=[Clip(0), Clip(5, 700)]))
    for animation in ("Stand", "Run"):
        assert model.pose(animation, 5.5)[:, 2, 3] == close([2.5, 0, 0, 7])


@pytest.mark.parametrize(("version", "chunked"), [(256, False), (264, False), (274, True)])
def test_animations_by_name_number_alias_and_anim_file(opened, version, chunked):
    clips = [Clip(4), Clip(0), Clip(0, variation=1), Clip(69, 2000, 3, external=True), Clip(5, alias=3)]
    track = Track({n: [(0, (0, 0, n)), (1000, (0, 0, n + 1))] for n in range(4)})
    bones = [Bone(translation=track), Bone(translation=constant((0, 0, 9)))]
    model = opened(rig(bones, version, clips=clips, chunked=chunked))
    assert model.animations == ("Walk", "Stand", "Stand.1", "EmoteDance", "Run")
    for animation, height in [(None, 1), ("WALK", 0), ("stand.1", 2), (2, 2), ("3", 3), ("Run", 3)]:
        assert model.pose(animation, 0.5)[:, 2, 3] == close([height + 0.5, 9])
    assert (model.duration(), model.duration("Run")) == (1, 2)
    with pytest.raises(gx.GxError, match=r"model\.m2: there is no animation 'Runs'; it has Run, Walk, Stand"):
        model.pose("Runs")


@pytest.mark.parametrize("version", [256, 264])
def test_an_alias_with_keys_of_its_own_plays_them(opened, version):
    clips = [Clip(0), Clip(143, 500, alias=0, own_keys=True), Clip(5, alias=1)]
    track = Track({0: [(0, (0, 0, 0))], 1: [(0, (0, 0, 2)), (500, (0, 0, 3))]})
    model = opened(rig([Bone(translation=track)], version, clips=clips))
    for animation in ("Sprint", "Run"):
        assert (model.pose(animation)[0, 2, 3], model.duration(animation)) == (2, 0.5)


@pytest.mark.parametrize("version", [256, 264])
def test_where_only_global_sequences_move_the_longest_is_the_loop(opened, version):
    bones = [Bone(translation=rise((0, 0), (900, 1), loop=n)) for n in (0, 1)]
    bones.append(Bone(translation=Track({0: [(0, (0, 0, 1))], 1: [(0, (0, 0, 0)), (700, (0, 0, 1))]})))
    model = opened(rig(bones, version, loops=[1000, 3000, 9000], clips=[Clip(0, 33), Clip(5, 700)]))
    assert (model.duration(), model.scene().duration, model.duration("Run")) == (3, 3, 0.7)


def test_a_missing_anim_file_is_named_and_a_short_one_refused(opened, tmp_path):
    built = rig([Bone(translation=Track({1: [(0, (0, 0, 1))]}))], clips=[Clip(), Clip(69, external=True)])
    model, anim = opened(built), tmp_path / "model0069-00.anim"
    anim.write_bytes(anim.read_bytes()[:20])
    with pytest.raises(gx.GxError, match=r"model\.m2: .* in the \.anim file"):
        model.pose("EmoteDance")
    anim.unlink()
    model = gx.Model.open(model.path)
    assert [clip.name for clip in model.scene().clips] == ["Stand"]
    with pytest.warns(gx.GxWarning, match=r"model0069-00\.anim is not beside it") as caught:
        assert model.pose("EmoteDance") == close([np.eye(4)])
    assert len(caught) == 1


def test_a_spherical_billboard_faces_the_camera_and_keeps_its_place_size_and_spin(opened):
    bones = [
        Bone(rotation=constant(turn(Z, 90)), scale=constant((2, 2, 2))),
        Bone(0, (1, 0, 0), 0x208, rotation=constant(turn(X, 90))),
        Bone(1, translation=constant((1, 0, 0))),
    ]
    _, board, child = opened(rig(bones)).pose(camera=gx.Camera((0, -3, 4)))
    to_camera, right, up = (0, -0.6, 0.8), (1, 0, 0), (0, 0.8, 0.6)
    assert close([to_camera, up, np.negative(right)]) == board[:3, :3].T / 2
    assert board @ (1, 0, 0, 1) == close([0, 2, 0, 1])
    assert child[:3, 3] == close([0, 2, 0])


@pytest.mark.parametrize(("flag", "kept", "turned"), [(0x10, 0, 2), (0x20, 1, 0), (0x40, 2, 0)])
def test_a_locked_billboard_turns_about_one_axis(opened, flag, kept, turned):
    model = opened(rig([Bone(flags=flag)]))
    axes = model.pose(camera=gx.Camera((2, 3, 6)))[0, :3, :3]
    front = np.array([2.0, 3, 6]) * (np.arange(3) != kept)
    assert axes[:, kept] == close(np.eye(3)[kept])
    assert axes[:, turned] == close(front / np.linalg.norm(front))
    assert np.linalg.det(axes) == close(1)
    assert model.pose(camera=gx.Camera(np.eye(3)[kept]))[0] == close(np.eye(4))


@pytest.mark.parametrize(("flags", "degrees", "scale"), [(0x2, 90, 1), (0x4, 0, 2), (0x6, 0, 1)])
def test_a_bone_can_ignore_its_parents_rotation_or_scale(opened, flags, degrees, scale):
    bones = [Bone(rotation=constant(turn(Z, 90)), scale=constant((2, 2, 2))), Bone(0, (1, 0, 0), flags)]
    assert opened(rig(bones)).pose()[1] == close(reference((1, 0, 0), (-1, 2, 0), Z, degrees, [scale] * 3))


@pytest.mark.parametrize("count", [2, 300])
def test_vertices_follow_their_bones_however_many_there_are(opened, shoot, count):
    bones = [Bone() for _ in range(count - 1)] + [Bone(translation=rise((0, 0), (1000, 3)))]
    quads = [Quad(half=0.5), Quad(half=0.5, bone=count - 1)]
    rows = shoot(opened(M2File(quads=quads, bones=bones), WHITE), 0.5)[:, 8, 0]
    assert np.flatnonzero(rows).tolist() == [0, 1, 2, 3, 6, 7, 8, 9]


def test_a_vertex_on_a_bone_that_is_not_there_is_refused(opened):
    with pytest.raises(gx.GxError, match=r"model\.m2: damaged: a vertex follows bone 5"):
        opened(M2File(quads=[Quad(bone=5)]), WHITE)


def test_a_model_with_no_bones_and_no_sequences_is_drawn_still(opened, shoot):
    model = opened(M2File(bones=[], clips=[]), WHITE)
    assert shoot(model, 3)[8, 8].tolist() == [255] * 3
    assert (model.duration(), model.scene().clips) == (0, [])
