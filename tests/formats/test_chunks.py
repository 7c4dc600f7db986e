import pytest
from hypothesis import given
from hypothesis import strategies as st

import renderer as gx
from renderer.formats.chunks import Chunks, name_at, walk
from tests.support.chunk_files import chunk


@given(st.lists(st.tuples(st.sampled_from(["MVER", "MOTV", "MH2O"]), st.binary(max_size=20))))
def test_chunks_come_back_in_order(written):
    assert list(walk(b"".join(chunk(*one) for one in written))) == written


def test_the_last_chunk_is_cut_to_the_file_and_junk_ends_the_walk():
    assert Chunks(chunk("MOCV", bytes(12))[:-3]).array("MOCV", ("u1", 4)).shape == (2, 4)
    assert list(walk(chunk("MOVT", b"ab") + bytes(8) + chunk("MONR", b""))) == [("MOVT", b"ab")]


def test_a_header_that_is_missing_or_short_is_an_error():
    with pytest.raises(gx.GxError, match="no MOHD"):
        Chunks(b"").header("MOHD", "<u4")
    with pytest.raises(gx.GxError, match="MOHD has 3 bytes, but needs 4"):
        Chunks(chunk("MOHD", b"abc")).header("MOHD", "<u4")


def test_names_are_read_by_offset():
    assert [name_at(b"ab\0\0cd", offset) for offset in (0, 2, 4, 9, -1)] == ["ab", "", "cd", "", ""]
