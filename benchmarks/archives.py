"""Reading MPQ archives beside StormLib, and opening a client-sized set of them beside one loose file."""

import compileall
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

import renderer as gx
from tests.support.blp_files import noisy_dxt_blp
from tests.support.mpq_files import ENCRYPTED, Entry, write_mpq
from tests.support.storm import Storm

ROUNDS = 5
CLIENT = {
    **dict.fromkeys(["common", "common-2", "expansion", "lichking"], 100_000),
    **dict.fromkeys(["enUS/locale-enUS", "patch"], 30_000),
    **dict.fromkeys(["patch-2", "patch-3", "enUS/patch-enUS", "enUS/patch-enUS-2"], 10_000),
}
TEXTURE = "Textures/Wanted.blp"


def seconds(*jobs: Callable[[], object], clock: Callable[[], float] = time.process_time) -> list[float]:
    """The median time of each job. They take turns, so that a busy machine slows them alike."""

    def once(job: Callable[[], object]) -> float:
        start = clock()
        job()
        return clock() - start

    rounds = [[once(job) for job in jobs] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def name_of(archive: int, number: int) -> str:
    return f"World/Zone{archive}/PassiveDoodads/Set{number // 20:05}/Doodad_{number:06}.blp"


def reading(folder: Path, label: str, count: int, size: int, method: str, flags: int = 0) -> None:
    """Open an archive and read each file. The data shrinks to about half, as the game's does."""
    rng = np.random.default_rng(1)
    blocks = rng.integers(0, 64, (512, 8), np.uint8)
    files = {name_of(0, n): blocks[rng.integers(0, 512, size // 8)].tobytes() for n in range(count)}
    path = write_mpq(folder / "read.mpq", files, method=method, flags=flags)

    def ours() -> None:
        path.touch()  # so that nothing is kept from the round before
        read_all(gx.Files(path).read, files)

    def theirs() -> None:
        with Storm(path) as storm:
            read_all(storm.read, files)

    mine, storm = seconds(ours, theirs)
    print(f"| {label} | {mine * 1000:.1f} | {storm * 1000:.1f} | {mine / storm:.2f} |")


def read_all(read: Callable[[str], object], names: Iterable[str]) -> None:
    for name in names:
        read(name)


def opening(folder: Path) -> None:
    texture = noisy_dxt_blp(1, 256, 256)
    (folder / "loose.blp").write_bytes(texture)
    for archive, (name, count) in enumerate(CLIENT.items()):
        files = {name_of(archive, n): Entry(b"x", "plain") for n in range(count)}
        wanted = {TEXTURE: Entry(texture)} if name == "enUS/locale-enUS" else {}  # the last that is asked
        write_mpq(folder / "Data" / f"{name}.MPQ", files | wanted)

    def info(*words: str) -> Callable[[], object]:
        command = [sys.executable, "-m", "renderer", "info", *words]
        return lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    def children() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    compileall.compile_dir(Path(gx.__file__).parent, quiet=1)  # as pip does on installing
    loose, client = seconds(info("loose.blp"), info(TEXTURE, "--data", "."), clock=children)
    print(
        f"\n`gxr info`: {loose * 1000:.0f} ms on a loose file, {client * 1000:.0f} ms in the client", end=""
    )
    print(f" ({client / loose:.2f} times)")
    start = time.process_time()
    print(f"names(): {len(gx.Files(folder).names()):,} in {time.process_time() - start:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print("| Files | gxrender, ms | StormLib, ms | Times StormLib |\n|---|---|---|---|")
        reading(folder, "zlib, 5,000 of 2 KiB", 5000, 2 << 10, "zlib")
        reading(folder, "zlib, 1,000 of 16 KiB", 1000, 16 << 10, "zlib")
        reading(folder, "zlib, 300 of 64 KiB", 300, 64 << 10, "zlib")
        reading(folder, "zlib, 4 of 4 MiB", 4, 4 << 20, "zlib")
        reading(folder, "zlib and encrypted, 100 of 64 KiB", 100, 64 << 10, "zlib", ENCRYPTED)
        reading(folder, "zlib and encrypted, 2 of 4 MiB", 2, 4 << 20, "zlib", ENCRYPTED)
        reading(folder, "bzip2, 50 of 64 KiB", 50, 64 << 10, "bzip2")
        reading(folder, "PKWARE, 10 of 64 KiB", 10, 64 << 10, "pkware")
        opening(folder)


if __name__ == "__main__":
    main()
