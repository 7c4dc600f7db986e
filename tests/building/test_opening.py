"""Finding a building's files, and what is said of those that are missing or damaged."""

import warnings

import numpy as np
import pytest

import renderer as gx
from tests.building.looking import WALL, middle, picture
from tests.support.drawing import assert_close
from tests.support.m2_files import M2File
from tests.support.wmo_files import (
    EXTERIOR,
    Doodad,
    Face,
    Group,
    Material,
    WmoFile,
    maze,
    texture_files,
    walls,
)


def test_a_groups_file_opens_its_root_in_any_letter_case(tmp_path):
    maze().write(tmp_path)
    (tmp_path / "house_001.wmo").rename(tmp_path / "HOUSE_001.WMO")
    (tmp_path / "house_002_lod1.wmo").write_bytes((tmp_path / "house_002.wmo").read_bytes())
    for name in ("house.wmo", "HOUSE_001.WMO", "house_002_lod1.wmo"):
        building = gx.load(tmp_path / name)
        assert (building.path.name, building.groups[-2:]) == ("house.wmo", ("room 5", "shell"))
    assert gx.load("House_000.wmo", data=tmp_path).groups == building.groups


def test_a_group_without_its_root_and_a_root_without_groups_are_refused(tmp_path):
    files = maze().files()
    (tmp_path / "a_000.wmo").write_bytes(files["house_000.wmo"])
    (tmp_path / "b.wmo").write_bytes(files["house.wmo"])
    with pytest.raises(gx.GxError, match=r"a_000.wmo: .* whose root, a.wmo, is not beside it"):
        gx.load(tmp_path / "a_000.wmo")
    with pytest.raises(gx.GxError, match=r"b.wmo: none of its groups, such as b_000.wmo"):
        gx.load(tmp_path / "b.wmo")


def test_files_are_found_by_id(device, tmp_path):
    files = WmoFile([Group([Face(WALL)], EXTERIOR)], [Material([42], flags=1)], modern=True).files()
    named = {"499.wmo": files["house.wmo"], "500.wmo": files["house_000.wmo"]}
    for name, data in (named | texture_files({"42.blp": (9, 99, 199)})).items():
        (tmp_path / name).write_bytes(data)
    assert_close(middle(device, gx.load(tmp_path / "500.wmo").scene()), (9, 99, 199))


def test_all_that_is_missing_is_one_warning(device, tmp_path):
    wmo = maze(
        materials=5, doodads=[Doodad(name) for name in ("gone.mdx", "bare.mdx", "broken.mdx", "GONE.MDX")]
    )
    wmo.materials, wmo.groups[0].doodads = [Material([f"Stone\\{n}.blp"]) for n in range(5)], [0, 1, 2, 3]
    path = wmo.write(tmp_path)
    M2File(textures=[(0, 0, "Cloth.blp")]).write(tmp_path, "bare")
    (tmp_path / "broken.m2").write_bytes(b"MD20")
    (tmp_path / "house_003.wmo").unlink()
    with warnings.catch_warnings(record=True, action="always") as caught:
        scene = gx.load(path).scene()
        assert np.ptp(picture(device, scene, scene.camera)[..., 0]) > 50
    (message,) = (str(each.message) for each in caught)
    for part in ("1 group (house_003.wmo)", "6 textures (", "1 doodad (gone.mdx)", "broken.m2"):
        assert part in message
    subjects = {(each.code, each.subject) for each in caught[0].message.details}
    assert {("missing-texture", "Cloth.blp"), ("missing-texture", "Stone\\4.blp")} <= subjects


def test_a_damaged_group_is_named(tmp_path):
    path = maze().write(tmp_path)
    (tmp_path / "house_002.wmo").write_bytes(maze().files()["house_002.wmo"][:200])
    with pytest.raises(gx.GxError, match=r"house_002.wmo: cut short"):
        gx.load(path)


def test_a_group_may_lack_coordinates_or_batches(device, built):
    groups = [Group([Face(WALL, coordinates=())], EXTERIOR), Group([], EXTERIOR)]
    assert middle(device, built(WmoFile(groups, [Material(flags=1)])).scene()).min() > 250


@pytest.mark.parametrize("size", [(64, 64), (32, 64)])
def test_it_is_framed_from_outside_with_its_door_toward_the_camera(device, built, size):
    scene = built(maze((1, 1, 1), doors=0)).scene(size=size)
    device.viewport = (0, 0, *size)
    covered = (picture(device, scene, scene.camera)[: size[1], : size[0]] != (0, 0, 255)).any(axis=2)
    assert covered.mean() > 0.2
    assert not covered[[0, -1]].any() and not covered[:, [0, -1]].any()
    assert scene.camera.eye[0] < 0


def covered(device, building):
    return gx.photograph(device, building.scene(size=(64, 64)), transparent=True)[..., 3] > 0


def block(low, high, **options):
    return Group(walls(low, high, inward=False), EXTERIOR, **options)


@pytest.mark.parametrize(
    "other",
    [block((-900, 0, 0), (-800, 100, 100)), Group(walls((0, 0, -7), (8, 8, 0)))],
    ids=["backdrop", "cellar"],
)
def test_a_far_backdrop_or_a_hidden_cellar_takes_no_room(built, other):
    house = [block((0, 0, 0), (8, 8, 8))] * 10
    assert built(WmoFile([*house, other])).scene().camera == built(WmoFile(house)).scene().camera


def test_a_long_wall_reaches_both_sides_of_its_picture(device, built):
    columns = covered(device, built(WmoFile([block((0, 0, 0), (100, 4, 6))]))).any(axis=0).nonzero()[0]
    assert 0 < columns[0] <= 4 and 59 <= columns[-1] < 63


def test_a_doodad_on_the_roof_is_not_cut_off(device, built):
    wmo = WmoFile(
        [block((0, 0, 0), (8, 8, 8), doodads=[0])], doodads=[Doodad("flag.mdx", (4, 4, 11), scale=3)]
    )
    files = M2File(textures=[(0, 0, "A.blp")]).files("flag")
    rows = covered(device, built(wmo, files=files)).any(axis=1).nonzero()[0]
    assert 0 < rows[0] < 8 and rows[-1] < 63


def test_a_scene_takes_a_camera_and_further_fields(built):
    camera = gx.Camera((4, 4, 2), (9, 4, 2))
    scene = built(maze()).scene(camera, effect="death", title="Hall")
    assert (scene.camera, scene.sky.effect, scene.title) == (camera, "death", "Hall")


def test_a_group_is_seen_from_inside_along_its_length(built):
    building = built(WmoFile([Group(walls((0, 0, 0), (6, 60, 8))), Group(walls((9, 0, 0), (12, 3, 3)))]))
    for group in (0, 1):
        assert building.group_at(building.scene(group=group).camera.eye) == group
    camera = building.scene(group=0).camera
    assert abs(camera.view[2, 1]) > 0.9 and camera.eye[2] == pytest.approx(2)
    with pytest.raises(gx.GxError, match=r"house.wmo: the group must be .* from 0 to 1"):
        building.scene(group=2)
