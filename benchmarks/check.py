"""`gxr check` from process start: on built patches of two sizes, and on any real ones that are named."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tests.support.blp_files import noisy_dxt_blp
from tests.support.m2_files import busy
from tests.support.mpq_files import write_mpq

CREATURES = 1000  # each with a skin, an .anim file and a texture of 256x256
CROWDS = 1500, 6000  # MD21 models in one folder, each of which looks there for files by id


def built(folder: Path) -> Iterator[tuple[str, Path]]:
    """The title and the path of each built patch."""

    def write(name: str, files: dict[str, bytes]) -> Path:
        for file, data in files.items():
            (path := folder / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        return folder / name

    picture = noisy_dxt_blp(1, 256, 256)
    files: dict[str, bytes] = {}
    for number in range(CREATURES):
        stem = f"Creature/C{number}/C{number}"
        files |= replace(busy(), textures=[(0, 0, f"{stem}.blp")] * 2).files(stem) | {f"{stem}.blp": picture}
    yield f"{CREATURES:,} creatures, loose", write("patch", files)
    yield f"{CREATURES:,} creatures, in an archive", write_mpq(folder / "patch-x.mpq", files)
    model = busy(274, chunked=True).files()["model.m2"]
    for count in CROWDS:
        models = {f"model_{number}.m2": model for number in range(count)}
        yield f"{count:,} MD21 models in one folder", write(str(count), models)


def main() -> None:
    print("| Patch | Seconds | CPU seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for title, path in [*built(Path(folder)), *((Path(each).name, Path(each)) for each in sys.argv[1:])]:
            # Writing a baseline makes the status 0 unless the check itself fails.
            options = "--write-baseline", str(Path(folder, "baseline.json"))
            command = [sys.executable, "-m", "renderer", "check", str(path), *options]
            start, used = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"| {title} | {time.perf_counter() - start:.1f} | {sum(os.times()[2:4]) - used:.1f} |")


if __name__ == "__main__":
    main()
