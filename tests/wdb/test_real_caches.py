"""Files that real clients wrote."""

from renderer import wdb
from tests.support.environment import real_files


def caches(build):
    return [wdb.read(path) for path, expected in real_files(".wdb").items() if f"build={build} " in expected]


def fields(build, signature, key):
    return next(cache[key].fields for cache in caches(build) if cache.signature == signature and key in cache)


def test_each_file_matches_the_index_and_writes_back():
    index = real_files(".wdb")
    assert index
    for path, expected in index.items():
        cache = wdb.read(path)
        found = f"{cache.signature} build={cache.build} locale={cache.locale or '-'} records={len(cache)}"
        assert found == expected, path
        assert cache.to_bytes() == path.read_bytes(), path


def test_each_file_with_a_layout_is_rebuilt_from_its_fields_and_the_default_header():
    originals = caches(5875) + caches(12340)
    assert originals
    for cache in originals:
        built = wdb.Cache(
            cache.signature, cache.build, cache.locale, cache_version=cache.header.cache_version
        )
        for record in cache:
            built.append(record.key, record.fields)
        assert built.to_bytes() == cache.to_bytes(), cache


def test_well_known_records_have_their_values():
    hearthstone = fields(5875, "WIDB", 6948)
    assert (hearthstone["names"][0], hearthstone["max_owned"]) == ("Hearthstone", 1)
    assert hearthstone["allowed_classes"] == -1
    assert hearthstone["spells"][0]["category_cooldown"] == 60 * 60 * 1000
    sword = fields(5875, "WIDB", 25)
    assert (sword["damage"][0], sword["swing_time"]) == ({"min": 1, "max": 3, "school": 0}, 1900)
    assert fields(5875, "WMOB", 883)["type"] == 8  # a deer is a critter
    assert fields(12340, "WNDB", 16685)["inventory_type"] == 6  # a belt goes on the waist


def test_a_quest_repeats_its_key():
    quests = [
        record for cache in caches(5875) + caches(12340) if cache.signature == "WQST" for record in cache
    ]
    assert {record.fields["id"] - record.key for record in quests} == {0}
