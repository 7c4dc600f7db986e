"""The default camera shows all of a model, and the default animation shows something."""

import moderngl
import numpy as np
import pytest

import renderer as gx
from renderer import thumbnail
from renderer.cli.main import main
from tests.support.m2_files import (
    Bone,
    Clip,
    Layer,
    M2File,
    Quad,
    Track,
    constant,
    write_example,
    write_texture,
)

WHITE = (255,) * 4


def covered(scene, time=0.0):
    return gx.render(scene, (64, 64), time=time, transparent=True)[..., 3] > 0


def touches_the_edge(mask):
    return mask[[0, -1]].any() or mask[:, [0, -1]].any()


def with_vertices(path, change):
    """Open a built model of version 256 after `change` has edited its vertex records."""
    data = bytearray(path.read_bytes())
    count, offset = np.frombuffer(data, "<u4", 2, 0x44).tolist()
    change(np.frombuffer(data, gx.EGxVertexBufferFormat.PBNT2.dtype, count, offset))
    path.write_bytes(data)
    return gx.Model.open(path)


def plain(**options):
    return Quad([Layer([], flags=0x5)], **options)


@pytest.mark.parametrize("seed", range(4))
def test_a_round_model_is_not_cut_off(tmp_path, seed):
    """One section on one bone, so that a few outermost vertices cannot stand for it."""
    corners = np.random.default_rng(seed).normal(size=(160, 3))
    corners /= np.linalg.norm(corners, axis=1, keepdims=True)
    path = M2File(256, [plain() for _ in range(40)]).write(tmp_path)
    data = bytearray(path.read_bytes())
    view = int.from_bytes(data[0x50:0x54], "little")
    sections = int.from_bytes(data[view + 28 : view + 32], "little")
    data[sections + 10 : sections + 12] = (40 * 6).to_bytes(2, "little")  # the first section's length
    data[view + 32 : view + 36] = (1).to_bytes(4, "little")  # the number of batches
    path.write_bytes(data)
    scene = with_vertices(path, lambda vertices: vertices["position"].__setitem__(..., corners)).scene()
    clip = np.c_[corners, np.ones(160)] @ (scene.camera.projection(1) @ scene.camera.view).T
    assert np.abs(clip[:, :2] / clip[:, 3:]).max() == pytest.approx(1 / 1.08, abs=1e-3)


def test_a_vertex_between_two_bones_is_framed_where_it_is_drawn(tmp_path):
    def share(vertices):
        vertices["blend_weight"][2], vertices["blend_indices"][2] = (130, 125, 0, 0), (0, 1, 0, 0)

    built = M2File(256, [plain()], bones=[Bone(), Bone(translation=constant((0, 0, 6)))])
    mask = covered(with_vertices(built.write(tmp_path), share).scene())
    assert not touches_the_edge(mask)
    assert mask.any(axis=1).mean() > 0.7


def test_a_fast_swing_stays_in_the_picture(opened):
    jab = Track([(0, (0, 0, 0)), (520, (0, 0, 0)), (542, (0, 0, 3)), (560, (0, 0, 0))])
    scene = opened(M2File(quads=[plain()], bones=[Bone(translation=jab)])).scene()
    assert covered(scene, 0.542).any()
    assert not touches_the_edge(covered(scene, 0.542))


def test_a_still_picture_of_a_model_that_roams_is_a_close_up(tmp_path):
    way = Track([(0, (0, 0, 0)), (500, (0, 40, 0)), (1000, (0, 0, 0))])
    path = M2File(quads=[plain()], bones=[Bone(translation=way)]).write(tmp_path)

    def share(*options):
        assert main(["render", str(path), "--transparent", "-o", str(tmp_path / "out.png"), *options]) == 0
        return np.mean(gx.Texture.open(tmp_path / "out.png").to_array()[..., 3] > 0)

    assert share() > 0.3
    assert 0 < share("--time", "0") < 0.01
    assert covered(gx.Model.open(path).scene(), 0.5).any()


BODY = [plain(centre=(0, y, z), half=0.5) for y in range(3) for z in range(3)]


def test_a_few_far_vertices_are_left_outside(tmp_path, opened):
    alone = covered(opened(M2File(quads=BODY)).scene()).mean()
    assert covered(opened(M2File(quads=[*BODY, plain(centre=(0, 400, 0))])).scene()).mean() == alone > 0.5

    def fling(vertices):
        vertices["position"][0] = 0, 0, -900

    assert covered(with_vertices(M2File(256, BODY).write(tmp_path), fling).scene()).mean() >= alone * 0.9


@pytest.mark.parametrize("strays", [4, 25])
def test_a_far_part_of_many_vertices_is_left_outside(opened, strays):
    body = [plain(centre=(0, y, z), half=0.5) for y in range(11) for z in range(11)]
    far = [plain(centre=(0, n / 10, -276), half=0.05) for n in range(strays)]
    assert covered(opened(M2File(quads=body + far)).scene()).mean() > 0.5


def test_a_large_part_with_few_vertices_is_no_stray(opened):
    mask = covered(opened(M2File(quads=[*BODY, plain(half=100)])).scene())
    assert mask.mean() > 0.4
    assert not touches_the_edge(mask)


def test_a_part_that_is_scaled_to_nothing_takes_no_room(opened):
    hidden = [plain(bone=1, centre=(0, n, 0)) for n in range(20)]
    bones = [Bone(), Bone(translation=constant((0, 0, 20)), scale=constant((0, 0, 0)))]
    assert covered(opened(M2File(quads=BODY + hidden, bones=bones)).scene()).mean() > 0.5


def hidden_in_stand(**parts):
    return M2File(clips=[Clip(0), Clip(4), Clip(158, 700)], **parts)


@pytest.mark.parametrize(
    "built",
    [
        hidden_in_stand(
            quads=[Quad([Layer(weight=0)])], weights=[Track({0: [(0, 0)], 1: [(0, 0)], 2: [(0, 1)]})]
        ),
        hidden_in_stand(bones=[Bone(scale=Track({n: [(0, [n // 2] * 3)] for n in range(3)}))]),
    ],
)
def test_another_animation_is_shown_when_stand_shows_nothing(opened, built):
    model = opened(built, WHITE)
    assert covered(model.scene()).mean() > 0.5
    with pytest.warns(gx.GxWarning, match=r"model\.m2: nothing shows in its animation Stand: every batch is"):
        assert not covered(model.scene("Stand")).any()


def test_a_flash_between_the_moments_that_are_looked_at_is_found(opened):
    flash = Track([(0, 0), (505, 1), (515, 0)], smooth=False)
    assert (
        covered(opened(M2File(quads=[Quad([Layer(weight=0)])], weights=[flash]), WHITE).scene()).mean() > 0.5
    )


def test_a_model_that_never_shows_says_so(opened):
    model = opened(
        hidden_in_stand(quads=[Quad([Layer(weight=0)])], weights=[Track([(0, 0)], loop=0)], loops=[0]), WHITE
    )
    with pytest.warns(gx.GxWarning, match="nothing shows in any of its animations"):
        model.scene()


CLEAR, FAINT = (255, 255, 255, 0), (255, 255, 255, 100)


@pytest.mark.parametrize(
    ("layer", "texel", "options", "cause"),
    [
        (Layer(), WHITE, ["--angle", "180,0"], "only the backs of its triangles face the camera"),
        (Layer(blend=1), FAINT, [], "its alpha is below the client's alpha key"),
        (Layer(blend=2), CLEAR, ["--transparent"], "its colours and textures are transparent"),
        (Layer(blend=4), (0, 0, 0, 255), [], "its colours and textures are transparent, or change nothing"),
        (Layer(weight=0), WHITE, ["--time", "0"], "nothing is drawn at 0 s"),
        (Layer(), WHITE, ["--eye", "5,0,0", "--target", "9,0,0"], "at 0 s nothing that is in front"),
    ],
)
@pytest.mark.filterwarnings("default::renderer.errors.GxWarning")
def test_a_blank_picture_says_why(tmp_path, capsys, layer, texel, options, cause):
    write_texture(tmp_path / "A.blp", texel)
    path = M2File(quads=[Quad([layer])], weights=[Track([(0, 0), (500, 1)])]).write(tmp_path)
    assert main(["render", str(path), "-o", str(tmp_path / "out.png"), "--size", "32", *options]) == 0
    assert f"model.m2: the picture is blank: {cause}" in capsys.readouterr().err


def test_a_blank_thumbnail_says_why_but_black_on_black_is_not_blank(tmp_path):
    write_texture(tmp_path / "A.blp", (0, 0, 0, 255))
    thumbnail(M2File().write(tmp_path), tmp_path / "out.png", size=(32, 32), background=(0, 0, 0))
    with pytest.warns(gx.GxWarning, match="the picture is blank: only the backs"):
        thumbnail(tmp_path / "model.m2", tmp_path / "out.png", size=(32, 32), angle=(180, 0))


def test_a_thumbnail_takes_as_many_samples_as_the_driver_has(shared_device, tmp_path, monkeypatch):
    monkeypatch.setattr(moderngl.Context, "max_samples", 1)
    skin = {11: tmp_path / "modelSkin.blp"}
    thumbnail(write_example(tmp_path), tmp_path / "out.png", size=(24, 24), textures=skin)
    assert gx.Texture.open(tmp_path / "out.png").to_array().std() > 0
    with pytest.raises(gx.GxError, match="4 samples are too many"):
        thumbnail(tmp_path / "model.m2", tmp_path / "out.png", size=(24, 24), textures=skin, samples=4)
