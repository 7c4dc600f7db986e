"""What a newcomer tries first either works, or is told what would."""

import pytest

import renderer as gx
from tests.support.m2_files import M2File, Quad


@pytest.mark.parametrize(
    ("text", "client"),
    [("3.3.5a", "WRATH"), ("WotLK", "WRATH"), ("1.12", "VANILLA"), ("2.4.3.8606", "TBC"), ("3", "TBC")],
)
def test_a_client_goes_by_its_version_too(text, client):
    assert gx.Client.of(text) is gx.Client[client]


def test_a_version_that_has_no_tables_here_is_refused():
    with pytest.raises(gx.GxError, match=r"'5\.4\.8' is no Client"):
        gx.Client.of("5.4.8")


def test_a_thing_in_place_of_its_scene(path):
    with pytest.raises(gx.GxError, match=r"its scene\(\) gives one"):
        gx.render(gx.load(path))


def test_a_thumbnail_of_a_loaded_thing_is_that_of_its_file(path, tmp_path):
    for name, source in ("file.png", path), ("thing.png", gx.load(path)):
        gx.thumbnail(source, tmp_path / name, size=(32, 32))
    assert (tmp_path / "file.png").read_bytes() == (tmp_path / "thing.png").read_bytes()


def test_a_camera_in_place_of_an_animation(paths):
    with pytest.raises(gx.GxError, match="give the camera as camera="):
        gx.load(paths["Model"]).scene(gx.Camera())


@pytest.mark.parametrize(
    ("kind", "wrong", "right"),
    [("Model", "tint", "tints"), ("Building", "doodad_sets", "doodad_set"), ("Terrain", "tile", "tiles")],
)
def test_a_wrong_keyword_of_add_names_no_internal_call(paths, kind, wrong, right):
    with pytest.raises(TypeError, match=rf"^World\.add for a {kind} takes no .*; did you mean {right}\?"):
        gx.World().add(gx.load(paths[kind]), **{wrong: 0})


def test_a_warning_points_at_the_users_own_line(tmp_path):
    path = M2File(quads=[Quad()], textures=[(0, 0, "Absent.blp")]).write(tmp_path, "model")
    with pytest.warns(gx.GxWarning, match="Absent") as caught:
        gx.load(path)
    assert [each.filename for each in caught] == [__file__]
