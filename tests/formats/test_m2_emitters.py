import struct

import numpy as np
import pytest

import renderer as gx
from renderer.formats.m2.emitters import Flag, read_emitters, read_ribbons
from renderer.formats.m2.model import read_m2
from tests.support import m2_effects as fx
from tests.support.m2_files import VERSIONS, M2File


def data_of(version=264, **options):
    return M2File(version, **options).files()["model.m2"]


def emitter_of(version=264, **options):
    return read_emitters(read_m2(data_of(version, emitters=[fx.Emitter(), fx.Emitter(**options)])))[1]


def chunk(tag, body):
    return tag + struct.pack("<I", len(body)) + body


@pytest.mark.parametrize("version", VERSIONS)
def test_an_emitter_reads_the_same_in_every_version(version):
    emitter = emitter_of(
        version,
        flags=fx.TAIL | fx.LOCAL,
        shape=fx.SPLINE,
        blend=2,
        position=(1, 2, 3),
        priority=-3,
        rows=2,
        columns=4,
        color=[(0, (1, 0, 0)), (0.25, (0, 1, 0)), (1, (0, 0, 1))],
        drag=0.5,
        spin=(2, 0),
        wind=(4, 5, 6, 7),
        follow=(1, 0.25, 2, 0.75),
        spline=[(0, 0, n) for n in range(4)],
        model="Spells\\Leaf.mdx",
    )
    assert (emitter.flags, emitter.type, emitter.grid) == (Flag.TAIL | Flag.LOCAL, 3, (4, 2))
    assert [emitter.fields[name] for name in ("blend", "priority", "drag", "spin", "wind_time")] == [
        2,
        -3,
        0.5,
        2,
        7,
    ]
    assert emitter.fields["follow"].tolist() == [[1, 0.25], [2, 0.75]]
    assert emitter.spline[:, 2].tolist() == [0, 1, 2, 3]
    assert (emitter.model, emitter.child_model) == ("Spells\\Leaf.mdx", "")
    assert emitter.life_tracks.color.at(np.array([0.125])) == pytest.approx(
        np.array([[0.5, 0.5, 0]]), abs=1e-3
    )


@pytest.mark.parametrize("version", VERSIONS)
def test_a_ribbon_reads_the_same_in_every_version(version):
    built = fx.Ribbon(position=(1, 2, 3), textures=[0, 5], materials=[0, 0], rate=30, gravity=-1, columns=2)
    ribbon = read_ribbons(read_m2(data_of(version, ribbons=[fx.Ribbon(), built])))[1]
    assert (ribbon.layers, ribbon.grid, ribbon.transform) == ([(0, 0), (5, 0)], (2, 1), None)
    assert [ribbon.fields[name] for name in ("rate", "life", "gravity")] == [30, 0.5, -1]


def test_high_flags_count_only_in_the_late_record():
    options = {"flags": fx.HEAD | fx.MULTI_TEXTURE, "texture": 1 | 2 << 5 | 3 << 10, "scroll": [0x8100] * 8}
    assert emitter_of(264, **options).flags == Flag.HEAD
    late = emitter_of(272, **options)
    assert late.textures == [1, 2, 3]
    assert (late.scroll == -0.5).all()


@pytest.mark.parametrize(("version", "size", "scale"), [(256, 0.1, 1), (256, 0.03, 12), (264, 0.1, 12)])
def test_old_files_ignore_a_twinkle_with_no_range_unless_their_specks_need_it(version, size, scale):
    assert emitter_of(version, twinkle=(0, 1, 12, 12), size=[(0, (size, size))]).twinkle[2:] == (scale, scale)


def test_cells_that_are_no_power_of_two_count_as_one():
    assert emitter_of(rows=3, columns=4).grid == (1, 1)


def test_chunks_add_to_the_emitters():
    data = data_of(274, chunked=True, emitters=[fx.Emitter(), fx.Emitter()])
    entries = struct.pack("<3f4I", 0, 1, 1, 0, 0, 0, 0) + struct.pack("<3f4I", -2, 3, 0.5, 1, 64, 1, 66)
    data += chunk(b"EXPT", struct.pack("<6f", 0, 1, 1, 9, 8, 7))
    assert read_emitters(read_m2(data))[1].multipliers == (8, 7)
    data += chunk(b"EXP2", struct.pack("<2I", 2, 8) + entries + struct.pack("<2h", 0, 32767))
    data += chunk(b"PGD1", struct.pack("<2I2H", 2, 8, 0, 301)) + chunk(b"RPID", struct.pack("<2I", 0, 77))
    first, second = read_emitters(read_m2(data))
    assert (first.geoset, first.child_model, first.cutoff.keyed) == (0, "", False)
    assert (second.geoset, second.child_model, second.cutoff.values.tolist()) == (301, "77.m2", [[1]])
    assert (second.z_source, second.multipliers) == (-2, (3, 0.5))


def test_indexes_are_checked():
    with pytest.raises(gx.GxError, match="emitter 1: it has blend mode 9"):
        emitter_of(blend=9)
    with pytest.raises(gx.GxError, match="ribbon 0: it has material 4, but there are 1 materials"):
        read_ribbons(read_m2(data_of(ribbons=[fx.Ribbon(materials=[4])])))
