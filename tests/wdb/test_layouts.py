"""Fields land where the layouts' description puts them. The payloads count upwards, so a slip shows."""

import struct

import pytest

from renderer import wdb
from renderer.errors import GxError
from tests.support import wdb_files as files

DAMAGE = {"min": 1.5, "max": 2.5, "school": 6}
EXPECTED = {
    ("WMOB", 5875): {"subtitle": "Pack", "rank": 4, "display_ids": [7], "civilian": 8, "racial_leader": 9},
    ("WMOB", 12340): {
        "names": ["Wolf", "", "", ""],
        "cursor_icon": "Speak",
        "kill_credits": [5, 6],
        "display_ids": [7, 8, 9, 10],
        "power_multiplier": 2.5,
        "racial_leader": 11,
        "movement_id": 18,
    },
    ("WGOB", 5875): {"display_id": 2, "icon": "Point", "values": list(range(3, 27))},
    ("WGOB", 12340): {"cast_bar_text": "Opening", "scale": 1.5, "quest_items": list(range(27, 33))},
    ("WIDB", 5875): {
        "quality": 4,
        "sell_price": 7,
        "required_level": 12,
        "bag_slots": 22,
        "stats": [{"type": n, "value": n + 1} for n in range(23, 43, 2)],
        "damage": [DAMAGE] * 5,
        "swing_time": 108,
        "binding": 140,
        "description": "Sharp",
        "durability": 151,
        "bag_family": 154,
    },
    ("WIDB", 12340): {
        "sound_subclass": 3,
        "flags2": 7,
        "bag_slots": 24,
        "stats": [{"type": 51, "value": 52}, {"type": 53, "value": 54}],
        "scaling_flags": 26,
        "damage": [DAMAGE] * 2,
        "range_modifier": 3.5,
        "random_suffix": 149,
        "totem_category": 156,
        "sockets": [{"color": n, "content": n + 1} for n in (157, 159, 161)],
        "disenchant_skill": 165,
        "armor_damage_modifier": 4.5,
        "holiday_id": 168,
    },
    ("WNDB", 5875): {"name": "Belt"},
    ("WNDB", 12340): {"name": "Belt", "inventory_type": 6},
    ("WQST", 5875): {
        "next_quest": 10,
        "flags": 15,
        "marker": {"map": 36, "x": 1.5, "y": 2.5, "option": 100},
        "story": "Story",
        "objective_texts": ["a", "b", "c", "d"],
    },
    ("WQST", 12340): {
        "xp_column": 13,
        "honor_multiplier": 0.5,
        "reputation_mask": 25,
        "reward_overrides": [56, 57, 58, 59, 60],
        "completion_text": "Done",
        "required_items": [{"id": n, "count": n + 1} for n in range(117, 129, 2)],
    },
    ("WRLM", 18179): {"exists": 1, "id": 7, "name": "Argent Dawn", "normalized_name": "ArgentDawn"},
}
GREETINGS = [
    {
        "probability": n / 8,
        "male_text": f"Sir {n}",
        "female_text": f"Madam {n}",
        "language": n,
        "emotes": [{"delay": n + step, "emote": n + step + 1} for step in (1, 3, 5)],
    }
    for n in range(8)
]
for build in (5875, 12340):
    EXPECTED["WITX", build] = {"text": "Привет"}
    EXPECTED["WPTX", build] = {"text": "第一页", "next_page": 2}
    EXPECTED["WNPC", build] = {"texts": GREETINGS}


def only_record(signature, build, payload):
    return wdb.Cache.from_bytes(files.with_layout(signature, build, [(1, payload)]), file="a.wdb")[1]


@pytest.mark.parametrize("which", sorted({*wdb.LAYOUTS, *EXPECTED}), ids=str)
def test_a_layout_reads_and_writes_its_payload(which):
    payload = files.payloads()[which]
    fields = only_record(*which, payload).fields
    assert {name: fields[name] for name in EXPECTED[which]} == EXPECTED[which]
    assert wdb.LAYOUTS[which].encode(fields) == payload


@pytest.mark.parametrize("which", wdb.LAYOUTS, ids=str)
def test_a_payload_too_short_or_too_long_does_not_fit(which):
    payload = files.payloads()[which]
    for data in [*(payload[:end] for end in range(len(payload))), payload + b"\0"]:
        record = only_record(*which, data)
        with pytest.raises(GxError, match=r"a\.wdb: record 1 does not fit .* at offset \d+"):
            _ = record.fields
        assert record.data == data


@pytest.mark.parametrize(
    ("signature", "payload", "cause"),
    [
        ("WPTX", b"abc", "offset 32: no NUL ends text"),
        ("WPTX", b"abc\0\1\0", "offset 38: it ends inside next_page"),
        ("WPTX", files.page("abc") + b"xyz", "offset 40: 3 bytes follow the last field"),
        ("WIDB", files.item(12340, stats=11), "offset 137: stats.count is 11, and the most is 10"),
    ],
)
def test_a_misfit_names_its_field_and_offset(signature, payload, cause):
    with pytest.raises(GxError, match=cause):
        _ = only_record(signature, 12340, payload).fields


@pytest.mark.parametrize("count", [0, 1, 10])
def test_wrath_items_store_only_the_stats_they_have(count):
    payload = files.item(12340, stats=count)
    fields = only_record("WIDB", 12340, payload).fields
    assert [stat["type"] for stat in fields["stats"]] == list(range(51, 51 + 2 * count, 2))
    assert wdb.LAYOUTS["WIDB", 12340].encode(fields) == payload


@pytest.mark.parametrize("build", [5874, 5876, 8606, 12339, 12341])
def test_a_nearby_build_stays_raw(build):
    record = only_record("WPTX", build, files.page("would fit"))
    assert record.data == files.page("would fit")
    with pytest.raises(GxError, match=f"no WPTX layout is known for {build}"):
        _ = record.fields


def test_bytes_that_are_not_utf8_survive_an_edit():
    record = only_record("WPTX", 5875, files.page(b"caf\xe9"))
    record.fields["next_page"] = 3
    assert record.data == files.page(b"caf\xe9", 3)


def test_looking_at_a_record_changes_no_bit():
    signalling = files.creature(12340).replace(files.floats(1.5), struct.pack("<I", 0x7F800001))
    littered = files.realm(b"Name\0left over")
    for record, payload in [
        (only_record("WMOB", 12340, signalling), signalling),
        (only_record("WRLM", 18179, littered), littered),
    ]:
        assert "left over" not in repr(record.fields)
        assert record.data == payload


def test_a_realm_name_is_limited_in_bytes():
    layout = wdb.LAYOUTS["WRLM", 18179]
    assert layout.decode(layout.encode({"name": "я" * 128}))["name"] == "я" * 128
    with pytest.raises(GxError, match="name holds 256 bytes of UTF-8, not 258"):
        layout.encode({"name": "я" * 129})
