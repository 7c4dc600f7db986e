"""Seeded damage to the files that the tests build. The only outcomes allowed are a result and a GxError.

    python -m tests.support.damage [CASES] [FORMAT...]

It runs under a cap on memory and on each case's time, prints what became of the cases, and fails on the first
that ends any other way.
"""

import random
import signal
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import renderer as gx
from renderer import wdb
from renderer.files import table_export
from renderer.formats.casc.encoding import Encoding
from renderer.formats.casc.root import Root
from renderer.formats.minimap_list import MinimapList
from renderer.formats.mpq.patches import apply_patches
from renderer.formats.table import read_table
from renderer.formats.table_columns import whole_table
from renderer.game.sky.day_night import DayNight
from tests.support import (
    adt_files,
    blp_files,
    casc_files,
    creature_files,
    db2_files,
    dbc_files,
    light_files,
    m2_effects,
    m2_files,
    m2_skeletons,
    mpq_files,
    wdb_files,
    wmo_files,
)

SPARE_MEMORY = 1 << 30
SECONDS_A_CASE = 10
OLD_FILE = bytes(range(80))
CAMERA_PATHS = [
    b"t,x,y,z,o\n0,1,2,3,0\n1.5,9e2,2,3,6 # on\n4,-5,0,0,3\n",
    b"0 0 0 9 5 0 0\r\n2 10 0 9 5 1 0\r\n",
]
HUGE = [
    0xFFFFFFFF,
    0x80000000,
    0x7FFFFFFF,
    0x10000000,
    0x00FFFFFF,
    0x10000,
    0xFFFF,
    16384,
    0,
    0x7FC00000,
    0x7F800000,
]


def damaged(rng, data):
    data = bytearray(data)
    kind = rng.choice(["cut", "flip", "flip", "huge", "huge"])
    if kind == "cut":
        return data[: rng.randrange(len(data))]
    for _ in range(rng.choice([1, 1, 2, 8])):
        at = rng.randrange(rng.choice([len(data), min(len(data), 330)]))  # headers hold most of the counts
        if kind == "flip":
            data[at] ^= rng.choice([1 << rng.randrange(8), rng.randrange(1, 256)])
        else:
            data[at & ~3 : (at & ~3) + 4] = rng.choice(HUGE).to_bytes(4, "little")
    return data


def use_texture(path, device):
    texture = gx.Texture.open(path)
    for level in range(texture.levels):
        texture.to_array(level)


def use_cache(path, device):
    try:
        cache = wdb.read(path)
        assert cache.to_bytes() == path.read_bytes()
    except gx.GxError:
        cache = wdb.read(path, salvage=True)
    wdb.write_json(cache, path.with_suffix(".json"))
    wdb.write_csv(cache, path.with_suffix(".csv"))


def use_model(path, device):
    model = gx.Model.open(path)
    for animation in range(min(len(model.animations), 3)) or [None]:
        gx.photograph(device, model.scene(animation, size=device.size), 0.3)
    gx.write_gltf(model, path.with_suffix(".glb"), animations=model.animations[:2])
    world = gx.World()  # with enough placements that it bakes and culls
    world.add(model, np.tile(np.eye(4), (5, 1, 1)), offsets=np.arange(5) / 7)
    gx.photograph(device, world.scene(size=device.size), 0.3)


def use_archive(path, device):
    game = gx.Files(path)
    for name in {*game.names(), "a/plain", "a/hidden", "unit", "patched"}:
        if name in game:
            game.read(name)


def use_patch(path, device):
    apply_patches(OLD_FILE, [path.read_bytes()])


def use_table(path, device):
    whole = whole_table(path.stem, path.read_bytes())
    table_export.write_json(whole, path.with_suffix(".json"))
    table_export.write_csv(whole, path.with_suffix(".csv"))
    table = read_table(path.stem, path.read_bytes())
    table.get(1), table.texts("model")


def use_minimap_list(path, device):
    listed = MinimapList()
    listed.read(path.read_bytes())
    listed.add("A", {(1, 2): "a.blp"})
    MinimapList().read(listed.to_bytes())


def use_db2(path, device):
    read_table(path.stem, path.read_bytes()).get(1)


def use_install(path, device):
    game = gx.Files(path.parent, path.with_name("keys.txt"), path.with_name("names.csv"))
    for source in 1, 2, 3, "a/b.txt", *game.names():
        game.read(source)


def use_casc_table(path, device):
    """Inside an install, a root's or an encoding table's checksums keep damage from reaching its parser."""
    data = path.read_bytes()

    def read(offset, size):
        return data[offset : offset + size]

    if path.name == "root":
        root = Root(read, len(data))
        root.content_keys(1, "enUS"), root.id_of("a")
    else:
        Encoding(read).encoded_keys(bytes(16))


def use_terrain(path, device):
    gx.photograph(device, gx.Terrain.open(path).scene(size=device.size, samples=0), 0.3)


def use_map_from_the_ground(path, device):
    scene = gx.Terrain.open(path).scene(gx.Gps(-20, -20, 0, 4).camera(), view_distance=300)
    gx.photograph(device, scene)


def use_camera_path(path, device):
    way = gx.CameraPath.open(path)
    for time in np.linspace(way.start, way.end, 9):
        way.camera(time)


def use_building(path, device):
    building = gx.Building.open(path)
    gx.write_gltf(building, path.with_suffix(".glb"))
    for options in ({}, {"group": 0, "doodad_set": max(len(building.doodad_sets) - 1, 0)}):
        gx.photograph(device, building.scene(size=device.size, **options), 0.3)


def use_light_tables(path, device):
    lights = DayNight(path.parent, 0)
    for underwater in (False, True):
        lights.at((10, 0, 0), 7.5, underwater=underwater)


def _maps():
    tile = adt_files.adt()[".adt"]
    listed = (adt_files.wdt([(32, 32)], 0x84, file_ids=ids) for ids in (None, {(32, 32): (1, 2, 3)}))
    return [({"a.wdt": data, "a_32_32.adt": tile}, "a.wdt") for data in listed]


def _surroundings(*suffixes):
    worlds = [adt_files.lawn(old=old) for old in (False, True)]
    return [(files, name) for files in worlds for name in files if name.endswith(suffixes)]


def _buildings():
    doodad = m2_files.M2File().files()
    return [
        (files | doodad, name) for files in wmo_files.samples() for name in files if name.endswith(".wmo")
    ]


def _light_tables():
    zones = [light_files.light([1] * 5), light_files.light([2] * 5, (0, 0, 0), (5, 50))]
    bands = {band: [(hour, 0x204080) for hour in range(0, 24, 2)] for band in range(18)}
    tables = light_files.light_tables(zones, [light_files.params(bands=bands, skybox=1)] * 2, [["a.mdx", 0]])
    return [({"a": b""} | tables, name) for name in tables]


def _installs():
    given = {"keys.txt": casc_files.KEY_LIST.encode(), "names.csv": b"2;a/c.txt\r\n3;a/d.txt\r\n"}
    installs = [files | given for files in casc_files.samples()]
    # Most indexes are empty, and the data file has the most to damage.
    return [
        (files, name)
        for files in installs
        for name in [*(name for name in files if len(files[name]) != 40), *["Data/data/data.001"] * 8]
    ]


def _casc_tables():
    keys = np.zeros((2, 16), np.uint8)
    blocks = [(flags, 2, [1, 5], keys, [0, 1]) for flags in (0, casc_files.NO_NAMES)]
    roots = [({"root": casc_files.root(blocks, layout)}, "root") for layout in casc_files.LAYOUTS]
    return [*roots, ({"encoding": casc_files.encoding(keys, keys)[0]}, "encoding")]


def _patches():
    patches = (
        mpq_files.patch(OLD_FILE, OLD_FILE[40:] + end, kind)
        for end in (b"", b"new")
        for kind in ("BSD0", "COPY")
    )
    return [({"a.ptch": patch.data}, "a.ptch") for patch in patches]


def _models(*suffixes, samples=m2_files.samples):
    return [(files, name) for files in samples() for name in files if name.endswith(suffixes)]


# For each format: its valid cases, as (files, the one to damage), and what a user does with the first file.
FORMATS = {
    "blp": (lambda: [({"a.blp": data}, "a.blp") for data in blp_files.samples()], use_texture),
    "wdb": (lambda: [({"a.wdb": data}, "a.wdb") for data in wdb_files.samples()], use_cache),
    "mpq": (lambda: [({"a.mpq": data}, "a.mpq") for data in mpq_files.samples()], use_archive),
    "ptch": (_patches, use_patch),
    "dbc": (
        lambda: [({"LightSkybox.dbc": data}, "LightSkybox.dbc") for data in dbc_files.samples()],
        use_table,
    ),
    "trs": (lambda: [({"a.trs": b"dir: A\r\nA\\map01_02.blp\ta.blp\r\n" * 3}, "a.trs")], use_minimap_list),
    "db2": (lambda: [({"a.db2": data}, "a.db2") for data in db2_files.samples()], use_db2),
    "casc": (_installs, use_install),
    "casc-tables": (_casc_tables, use_casc_table),
    "adt": (lambda: [(files, name) for files in adt_files.samples() for name in files], use_terrain),
    "wmo": (_buildings, use_building),
    "wdt": (_maps, lambda path, device: gx.Terrain.open(path).tiles),
    "wdl": (lambda: _surroundings(".wdl"), use_map_from_the_ground),
    "clutter": (lambda: _surroundings(".dbc"), use_map_from_the_ground),
    "path": (lambda: [({"a.csv": data}, "a.csv") for data in CAMERA_PATHS], use_camera_path),
    "light": (_light_tables, use_light_tables),
    "m2": (lambda: _models(".m2"), use_model),
    "skel": (lambda: _models(".skel", ".anim", samples=lambda: [m2_skeletons.family()]), use_model),
    "dressing": (lambda: _models(".dbc", samples=creature_files.samples), use_model),
    "skin": (lambda: _models(".skin", ".anim"), use_model),
    "effects": (lambda: _models("model.m2", samples=m2_effects.samples), use_model),
}


def run(format, cases, device):
    make, use = FORMATS[format]
    valid, outcomes = make(), Counter()
    for case in range(cases):
        rng = random.Random(f"{format} {case}")
        files, victim = rng.choice(valid)
        with tempfile.TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(damaged(rng, data) if name == victim else data)
            signal.alarm(SECONDS_A_CASE)  # whose default action also ends a hang inside C
            try:
                use(Path(folder, next(iter(files))), device)
                outcomes["results"] += 1
            except gx.GxError:
                outcomes["errors"] += 1
            except Exception as error:
                error.add_note(f"in case {case} of {format}")
                raise
    signal.alarm(0)
    return outcomes


def main():
    import resource  # Windows lacks it, and other tests import this module

    cases, *formats = sys.argv[1:] or [10_000]
    warnings.simplefilter("error")  # numpy's complaints about NaN would reach a user's terminal
    warnings.simplefilter("ignore", gx.GxWarning)
    with gx.Device.offscreen((16, 16)) as device:
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_MEMORY,) * 2)
        for format in formats or FORMATS:
            outcomes = run(format, int(cases), device)
            print(format, outcomes["results"], "results,", outcomes["errors"], "errors", flush=True)


if __name__ == "__main__":
    main()
