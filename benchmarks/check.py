"""`gxr check` on a patch of a few thousand built files, loose and as an archive, from process start."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.support.blp_files import noisy_dxt_blp
from tests.support.m2_files import busy
from tests.support.mpq_files import write_mpq

MODELS = 1000  # each with a skin, an .anim file and a texture of 256x256


def main() -> None:
    picture = noisy_dxt_blp(1, 256, 256)
    files: dict[str, bytes] = {}
    for number in range(MODELS):
        stem = f"Creature/C{number}/C{number}"
        files |= replace(busy(), textures=[(0, 0, f"{stem}.blp")] * 2).files(stem) | {f"{stem}.blp": picture}
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            (path := Path(folder, "patch", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        write_mpq(Path(folder, "patch.mpq"), files)
        print(f"| {len(files):,} files | Seconds | CPU seconds |\n|---|---|---|")
        for source in "patch", "patch.mpq":
            command = [sys.executable, "-m", "renderer", "check", str(Path(folder, source))]
            start, used = time.perf_counter(), sum(os.times()[2:4])
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            print(f"| {source} | {time.perf_counter() - start:.1f} | {sum(os.times()[2:4]) - used:.1f} |")


if __name__ == "__main__":
    main()
