import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.wmo.group import read_group
from renderer.formats.wmo.root import is_group, read_root
from tests.support.chunk_files import chunk
from tests.support.wmo_files import Doodad, Face, Group, Material, WmoFile, liquid, maze, rectangle

FLOOR = rectangle((0, 0, 0), (2, 3, 0), 2)


def root_of(**options):
    return read_root(WmoFile([Group([Face(FLOOR)])], **options).files()["house.wmo"])


def group_bytes(*faces, **options):
    return WmoFile([Group(faces, **options)]).files()["house_000.wmo"]


def test_a_root_is_counted_by_its_chunks_and_not_by_its_header():
    files = maze((2, 1, 1), doors=1, doodads=[Doodad("Chair.MDX", (1, 2, 3))], ambient=(1, 2, 3)).files()
    root = read_root(files["house.wmo"] + b"\x01junk after the last chunk")
    assert [is_group(data) for data in files.values()] == [False, True, True, True]
    assert (len(root.groups), len(root.doodads), len(root.fogs)) == (3, 1, 1)
    assert len(root.portal_references) == 2 * len(root.portals) == len(root.portal_vertices) / 2
    assert root.ambients().tolist() == [[3, 2, 1, 255]] * 3
    assert root.doodad_model(root.doodads["name_and_flags"][0]) == "Chair.MDX"
    assert not root.modern


def test_a_root_without_names_refers_to_files_by_id():
    root = root_of(materials=[Material(range(11, 20), 23)], doodads=[Doodad(77), Doodad(78)], modern=True)
    assert root.modern
    assert root.textures(0) == list(range(11, 20))
    assert (root.doodad_model(1), root.doodad_model(2), root.group_ids) == (78, 0, [500])


@pytest.mark.parametrize(
    ("stored", "meant"),
    [
        ("D:\\Art\\Environments\\Stars\\Sky.mdx", "Environments\\Stars\\Sky.mdx"),
        ("a.m2", "a.m2"),
        ("\x03?", ""),
    ],
)
def test_the_skybox_loses_an_artists_folders_and_junk(stored, meant):
    assert root_of(skybox=stored).skybox == meant


def test_the_ambient_volume_of_the_doodad_set_wins():
    def volume(grey, flags, doodad_set):
        colors = [*[grey] * 4, *[grey + 1] * 4, *[grey + 2] * 4]
        return struct.pack("<20x12BIH10x", *colors, flags, doodad_set)

    root = root_of(chunks=chunk("MAVG", volume(10, 0, 0), volume(20, 1, 2)))
    assert [root.ambients(n)[:, 0].tolist() for n in (0, 1, 2)] == [[10] * 3, [10] * 3, [20, 21, 22]]


@pytest.mark.parametrize("version", [14, 16, 18])
def test_other_versions_are_refused(version):
    with pytest.raises(gx.GxError, match=f"version {version}"):
        root_of(version=version)


def test_too_many_groups_are_refused():
    with pytest.raises(gx.GxError, match="513 groups; the limit is 512"):
        read_root(WmoFile([Group([])] * 513).files()["house.wmo"])


@pytest.mark.parametrize(
    ("flags", "light", "layer"), [(0, None, None), (0x4, 9, None), (0x1000000, None, 7), (0x1000004, 9, 7)]
)
def test_the_flags_say_which_colour_sets_the_chunks_are(flags, light, layer):
    group = read_group(group_bytes(Face(FLOOR, color=(1, 2, 3, 9), layer=7), flags=flags))
    assert [None if c is None else c[0, 3] for c in (group.light, group.layer_weights)] == [light, layer]


def test_colours_that_the_end_of_the_file_cuts_short_are_padded():
    group = read_group(group_bytes(Face(FLOOR, color=(1, 2, 3, 4)))[:-3])
    assert group.light.tolist() == [[3, 2, 1, 4]] * 4


def test_a_material_beyond_255_is_in_the_wide_field():
    assert read_group(group_bytes(Face(FLOOR, 300), Face(FLOOR, 5))).batch_materials.tolist() == [300, 5]


def test_a_group_can_be_liquid_alone():
    group = read_group(group_bytes(chunks=liquid((1, 2, 3), [[0, 15, 4]], first_bytes=(9, 1, 0, 2))))
    assert not group.batch_ranges
    assert group.liquid.tiles.tolist() == [[0, 15, 4]]
    assert group.liquid.vertices.shape == (2, 4)
    vertex = group.liquid.vertices[1, 3]
    assert (vertex["depth"], vertex["coordinates"].tolist(), vertex["height"]) == (9, [265, 512], 3)


@given(st.data())
def test_a_file_cut_before_its_last_needed_chunk_is_an_error(data):
    files = maze((1, 1, 1)).files()
    for read, name, last in ((read_root, "house.wmo", b"IGOM"), (read_group, "house_000.wmo", b"ABOM")):
        with pytest.raises(gx.GxError, match="cut short"):
            read(files[name][: data.draw(st.integers(0, files[name].index(last) + 20))])


def test_a_triangle_outside_the_vertices_is_an_error():
    data = group_bytes(Face(FLOOR)).replace(np.array([0, 2, 3], "<u2").tobytes(), b"\0\0\2\0\4\0")
    with pytest.raises(gx.GxError, match="vertex 4, but there are 4"):
        read_group(data)
