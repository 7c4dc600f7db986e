import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from renderer import GxError, limits
from renderer.formats.m2.model import read_m2
from renderer.formats.m2.names import sequence_names
from renderer.formats.m2.rig import read_skeleton
from renderer.formats.m2.tracks import KeyType, bone_rotation, read_anim, read_keys
from renderer.formats.m2.view import inner_view, read_skin
from tests.support.environment import real_files
from tests.support.m2_files import VERSIONS, Bone, Clip, Layer, M2File, Quad, Track, busy, samples

SAMPLES = samples()
# Places in a header of version 264, and in a skin's.
BONES, VERTICES, TEXTURES, PARTICLES = 0x2C, 0x3C, 0x50, 0x128
SKIN_VERTICES, SKIN_INDICES, SKIN_SECTIONS, SKIN_BATCHES = 4, 12, 28, 36


def read(files):
    m2 = read_m2(files["model.m2"])
    skin = next((data for name, data in files.items() if name.endswith(".skin")), None)
    return m2, inner_view(m2) if skin is None else read_skin(m2, skin)


def patched(data, place, code, *values):
    changed = bytearray(data)
    struct.pack_into(f"<{code}", changed, place, *values)
    return bytes(changed)


def offset_at(data, place):
    return struct.unpack_from("<I", data, place + 4)[0]


@pytest.mark.parametrize(("version", "chunked"), [*((version, False) for version in VERSIONS), (274, True)])
def test_every_version_gives_what_was_written(version, chunked):
    m2, view = read(busy(version, chunked).files())
    assert (m2.version, m2.name, len(m2.vertices), m2.timeline.loops.tolist()) == (
        version,
        "Built",
        12,
        [400],
    )
    assert m2.textures == [(11, 0, ""), (0, 3, "101.blp" if chunked else "Spells\\Glow.blp")]
    assert [(s.id, s.duration, s.source, s.external) for s in m2.sequences] == [
        (0, 1000, 0, False),
        (5, 500, 1, False),
        (67, 1000, 2, version >= 264),
        (4, 500, 1, False),
    ]
    assert m2.bones["pivot"].tolist() == [[0, 0, 0], [0, 0, 1], [0.5, 0, 0]]
    assert m2.cameras["eye"].tolist() == [[5, 0, 1]]
    assert m2.combiners.tolist() == [0, 6]
    assert [(s.first, s.length) for s in view.sections] == [(0, 6), (6, 6), (12, 6)]
    assert [(b.section, b.textures, b.texture) for b in view.batches] == [(0, 2, 0), (1, 1, 4), (2, 1, 8)]
    assert view.vertices[view.corners(view.sections[1])].tolist() == [[4, 5, 6], [4, 6, 7]]
    keys = read_keys(m2.timeline, m2.bones["translation"], KeyType.VECTOR, 1, {}.get)
    assert (keys.counts.tolist(), keys.times.tolist()) == ([3, 0, 0], [0, 250, 500])
    assert keys.values[:, 2].tolist() == [0, 1, 0]


def test_a_section_past_65535_indices_starts_at_its_level():
    _, view = read(M2File(quads=[Quad(copies=6000), Quad(copies=6000), Quad()]).files())
    assert view.sections[2].first == 72000


def test_a_name_is_read_to_its_nul_whatever_its_stated_length():
    data = M2File().files()["model.m2"]
    assert read_m2(patched(data, offset_at(data, TEXTURES) + 8, "I", 4)).textures[0].name == "Textures\\A.blp"


def test_an_old_model_can_have_the_combiner_flag_without_the_table():
    data = patched(M2File(256).files()["model.m2"], 16, "I", 8)
    assert len(read_m2(patched(data, 0x144, "2I", 0x6C6F6F46, 0x4F4F4F4F)).combiners) == 0


def test_aliases_are_followed_to_their_end_and_a_ring_of_them_ends():
    clips = [Clip(alias=1), Clip(alias=2), Clip(duration=77), Clip(alias=4), Clip(alias=3), Clip(alias=99)]
    sequences = read_m2(M2File(clips=clips).files()["model.m2"]).sequences
    assert [s.duration for s in sequences] == [77, 77, 77, 1000, 1000, 1000]


def test_bones_may_come_before_their_parents():
    assert read(M2File(bones=[Bone(2), Bone(), Bone(1), Bone(0)]).files())[0].depths.tolist() == [2, 0, 1, 3]


def test_each_sequence_has_a_name_of_its_own():
    names = ["Stand", "Run", "Stand.1", "EmoteDance", "FlyStand", "Animation9999"]
    assert sequence_names([0, 5, 0, 69, 229, 9999]) == names


@pytest.mark.parametrize(
    ("built", "message"),
    [
        (M2File(255), "version 255 is not read; versions 256 to 274"),
        (M2File(275), "version 275"),
        (M2File(bones=[Bone(0)]), "cycle"),
        (M2File(bones=[Bone(), Bone(2), Bone(3), Bone(1), Bone(1)]), "cycle"),
        (M2File(bones=[Bone(7)]), "parent is bone 7, but there are 1 bones"),
        (M2File(quads=[Quad([Layer([3])])]), "texture 3, but there are 1 textures"),
    ],
)
def test_a_model_that_makes_no_sense_is_refused(built, message):
    with pytest.raises(GxError, match=message):
        read(built.files())


@pytest.mark.parametrize(
    ("name", "place", "values", "message"),
    [
        ("model.m2", 0, [0x21212121], "starts with '!!!!'"),
        ("model.m2", VERTICES, [2**32 - 1], "the vertices end at byte"),
        ("model.m2", BONES, [1, 2**32 - 1], "the bones end at byte"),
        ("model.m2", PARTICLES, [2**31], "the particles end at byte"),
        ("model.m2", VERTICES, [3], "another model: the view uses vertex 3, but there are 3"),
        ("model00.skin", 0, [0], "not a skin"),
        ("model00.skin", SKIN_VERTICES, [2], "a triangle uses vertex 3"),
        ("model00.skin", SKIN_INDICES, [3], "a section ends at index 5"),
        ("model00.skin", SKIN_SECTIONS, [0], "draws section 0"),
        ("model00.skin", SKIN_BATCHES, [9999], "the batches end at byte"),
    ],
)
def test_a_wrong_count_or_offset_is_named(name, place, values, message):
    files = M2File().files()
    files[name] = patched(files[name], place, f"{len(values)}I", *values)
    with pytest.raises(GxError, match=message):
        read(files)


def test_a_chunk_that_runs_past_the_file_is_named():
    with pytest.raises(GxError, match="chunk 'MD21'"):
        read_m2(busy(274, chunked=True).files()["model.m2"][:500])


def test_overlapping_arrays_cannot_ask_for_more_than_the_limits():
    with pytest.raises(GxError, match=f"limit is {limits.MAX_MODEL_INDICES:,}"):
        read(M2File(quads=[Quad([Layer()] * 300, copies=10000)]).files())
    data = M2File(256, bones=[Bone(translation=Track([(0, (0, 0, 0))]))] * 200).files()["model.m2"]
    m2 = read_m2(data + bytes(400_000))
    tracks = m2.bones["translation"].copy()
    tracks["times"]["count"] = tracks["values"]["count"] = 30_000
    with pytest.raises(GxError, match=f"6,000,000 keys; the limit is {limits.MAX_MODEL_KEYS:,}"):
        read_keys(m2.timeline, tracks, KeyType.VECTOR, 0, {}.get)
    with pytest.raises(GxError, match=f"limit is {limits.MAX_MODEL_BONES:,}"):
        read_m2(patched(M2File().files()["model.m2"], BONES, "I", 4097) + bytes(400_000))


@given(st.sampled_from(SAMPLES), st.data())
def test_damaged_bytes_are_read_within_bounds_or_refused(files, data):
    name = data.draw(st.sampled_from([name for name in files if name.endswith((".m2", ".skin"))]))
    places = st.integers(0, len(files[name]) // 4 - 1)
    numbers = st.sampled_from([0, 1, 5, 300, 0xFFFF, 2**31, 2**32 - 1])
    damaged = files[name]
    for place, number in data.draw(st.lists(st.tuples(places, numbers), max_size=6)):
        damaged = patched(damaged, 4 * place, "I", number)
    try:
        m2, view = read(files | {name: damaged[: data.draw(st.none() | st.integers(0, len(damaged)))]})
        keys = read_keys(m2.timeline, m2.bones["rotation"], bone_rotation(m2), 0, {}.get)
    except GxError:
        return
    assert keys.counts.sum() == len(keys.times) == len(keys.values)
    assert np.isfinite(keys.values).all()
    for batch in view.batches:
        section = view.sections[batch.section]
        assert m2.vertices[view.vertices[view.corners(section)]].size == section.length


def test_each_real_skin_fits_its_own_model_and_nearly_no_other():
    models = {path: read_m2(path.read_bytes()) for path in real_files(".m2")}
    accepted = set()
    for skin in real_files(".skin"):
        for path, m2 in models.items():
            own = skin.stem[:-2] == path.stem
            if own or m2.version >= 264:
                try:
                    read_skin(m2, skin.read_bytes())
                    accepted.add((own, skin.name, path.name))
                except GxError:
                    assert not own
    assert sum(own for own, *_ in accepted) == len(real_files(".skin"))
    assert sum(not own for own, *_ in accepted) <= 1  # of about fifty whose indexes are all in range


@pytest.mark.parametrize("reader", [read_skeleton, read_anim, lambda data: read_skin(None, data)])
def test_a_part_that_is_a_git_lfs_pointer_is_named_as_one(reader):
    with pytest.raises(GxError, match="git lfs pull"):
        reader(b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 4096\n")
