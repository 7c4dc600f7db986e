"""`Texture.open(...).to_array()` against Pillow's BLP plugin, on files with a full mip chain.

python -m benchmarks.blp_decoding [--sides 256 512]
"""

import argparse
import tempfile
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import renderer as gx
from tests.support.blp_files import noisy_dxt_blp, noisy_palette_blp

# What builds each kind of file, and how many times as fast as the plugin it is meant to be read.
KINDS: dict[str, Callable[[int, int], bytes]] = {
    "DXT1": partial(noisy_dxt_blp, 1, alpha_depth=0),
    "DXT3": partial(noisy_dxt_blp, 3),
    "DXT5": partial(noisy_dxt_blp, 5),
    **{f"palette, alpha {n}": partial(noisy_palette_blp, alpha_depth=n) for n in (0, 1, 4, 8)},
}


def ours(path: Path) -> np.ndarray:
    return gx.Texture.open(path).to_array()


def pillows(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(image)


def milliseconds(read: Callable[[Path], np.ndarray], path: Path, runs: int) -> float:
    return min(timeit.repeat(partial(read, path), number=1, repeat=runs)) * 1000


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[256, 512], help="of the square textures")
    sides = parser.parse_args(argv).sides
    print("| File | Side | gxrender, ms | Pillow's plugin, ms | Times as fast |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "texture.blp")
        for name, build in KINDS.items():
            for side in sides:
                path.write_bytes(build(side, side))
                fast, slow = milliseconds(ours, path, 30), milliseconds(pillows, path, 3)
                print(f"| {name} | {side} | {fast:.3f} | {slow:.1f} | {slow / fast:.0f} |")


if __name__ == "__main__":
    main()
