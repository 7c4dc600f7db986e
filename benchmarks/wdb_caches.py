"""Microseconds for each record of a WDB cache, at sizes up to 100,000. Level rows mean linear time."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from renderer import wdb

SIZES = (1_000, 10_000, 100_000)
# The commonest record, and the widest.
FIELDS: dict[str, dict[str, object]] = {
    "WMOB": {"subtitle": "Стражник", "display_ids": [903], "health_multiplier": 1.35},
    "WIDB": {"description": "锋利", "stats": [{"type": 4, "value": 9}] * 3, "damage": [{"max": 7.1}]},
}


def build(signature: str, size: int) -> wdb.Cache:
    cache = wdb.Cache(signature, 12340)
    for key in range(1, size + 1):
        cache[key] = {"names": [f"Name {key}"], **FIELDS[signature]}
    return cache


def look_up(cache: wdb.Cache) -> None:
    for record in cache:
        cache[record.key]


def remove(cache: wdb.Cache) -> None:
    for record in cache:
        del cache[record.key]


def gxr(*words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "renderer", *words], check=True, stdout=subprocess.DEVNULL)


def measure(signature: str, size: int, folder: Path, repeats: int) -> dict[str, float]:
    path, table, tree = folder / "cache.wdb", folder / "cache.csv", folder / "cache.json"
    jobs: dict[str, Callable[[], object]] = {
        "build from fields, write": lambda: build(signature, size).write(path),
        "read": lambda: wdb.read(path),
        "read, to_bytes": lambda: wdb.read(path).to_bytes(),
        "read, look up each": lambda: look_up(wdb.read(path)),
        "read, remove each": lambda: remove(wdb.read(path)),
        "read, decode each": lambda: [record.fields for record in wdb.read(path)],
        "read, write_json": lambda: wdb.write_json(wdb.read(path), tree),
        "read, write_csv": lambda: wdb.write_csv(wdb.read(path), table),
        "gxr info": lambda: gxr("info", path),
        "gxr convert to JSON": lambda: gxr("convert", path, "-o", tree),
        "gxr convert to CSV": lambda: gxr("convert", path, "-o", table),
    }
    return {name: min(seconds(job) for _ in range(repeats)) / size * 1e6 for name, job in jobs.items()}


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()  # not timeit, which turns off the garbage collector that users pay for
    job()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=SIZES, help="record counts")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each job; the best counts")
    args = parser.parse_args()
    print("Microseconds a record, build 12340. The gxr rows include starting Python.")
    for signature in FIELDS:
        with tempfile.TemporaryDirectory() as folder:
            results = [measure(signature, size, Path(folder), args.repeats) for size in args.sizes]
        print(f"\n{wdb.KINDS[signature].file_name:26}" + "".join(f"{size:10,}" for size in args.sizes))
        for name in results[0]:
            print(f"{name:26}" + "".join(f"{result[name]:10.1f}" for result in results))


if __name__ == "__main__":
    main()
