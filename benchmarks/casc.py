"""Opening a built CASC install of retail's size: the CPU time and the memory of a process of its own."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.adt_files import plain_texture
from tests.support.casc_files import Stored, write_install

ENTRIES, LISTED, TEXTURES, ROUNDS = 3_000_000, 2_000_000, 1000, 5
# The peak is read from /proc, since the one that getrusage gives includes the parent's before the exec.
PROGRAM = """
import re, time, renderer as gx
{}
print(time.process_time(), int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""
JOBS = {
    "Only importing": "gx.Files()",
    "A file by id": "gx.Files('WoW').read(1)",
    "The same, if the root is one frame in the oldest layout": "gx.Files('Old').read(1)",
    "A file by its name's hash": "gx.Files('WoW').read('hashed/1.blp')",
    f"{TEXTURES:,} files by id": f"game = gx.Files('WoW'); [game.read(n + 1) for n in range({TEXTURES})]",
    "A file by its name in a listfile": "gx.Files('WoW', 'names.csv').read('listed/2.blp')",
    "The names in one folder": "assert gx.Files('WoW', 'names.csv').names('listed')",
}


def write_inputs(folder: Path) -> None:
    stored = [
        Stored(id, plain_texture(id % 256, id // 256, 0), "hashed/1.blp" * (id == 1))
        for id in range(1, TEXTURES + 1)
    ]
    write_install(folder / "WoW", stored, filler=ENTRIES - TEXTURES)
    write_install(folder / "Old", stored, filler=ENTRIES - TEXTURES, layout="bare", root_frame=1 << 30)
    with (folder / "names.csv").open("w", encoding="utf-8") as listfile:
        listfile.writelines(f"{each.id};listed/{each.id}.blp\n" for each in stored)
        for n in range(LISTED - TEXTURES):
            listfile.write(
                f"{10_000_000 + n};world/expansion{n % 11:02}/doodads/set{n // 50}/doodad_of_a_set_{n}.m2\n"
            )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(Path(name))
        print("| From the start of Python | CPU, s | Peak memory, MB |\n|---|---|---|")
        for label, job in JOBS.items():
            command = [sys.executable, "-c", PROGRAM.format(job)]
            runs = [subprocess.check_output(command, cwd=name).split() for _ in range(ROUNDS)]
            seconds, megabytes = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
            print(f"| {label} | {seconds:.2f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
