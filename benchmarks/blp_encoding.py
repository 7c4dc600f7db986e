"""The quality and speed of writing BLP, on real textures, against quicktex and Pillow's DDS writer.

python -m benchmarks.blp_encoding FOLDER... [--count 300]
"""

import argparse
import io
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from quicktex import RawTexture
from quicktex.s3tc.bc1 import BC1Encoder

import renderer as gx
from renderer.formats.blp import read_blp
from renderer.formats.blp_writing import loadable_size, write_blp
from renderer.formats.picture import Picture
from renderer.formats.pixels import decode

DDS_HEADER_BYTES = 128
MIN_SIDE = 128
EXACT_ERROR = 0.01  # an exact result counts as this mean squared error, which is 68 dB


def ours(pixels: np.ndarray) -> bytes:
    return write_blp(Picture.of(pixels))


def quicktex(pixels: np.ndarray) -> bytes:
    return bytes(BC1Encoder(5).encode(RawTexture.frombytes(pixels.tobytes(), *pixels.shape[1::-1])).tobytes())


def pillow(pixels: np.ndarray) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), "DDS", pixel_format="DXT1")
    return file.getvalue()[DDS_HEADER_BYTES:]


def measure(encode: Callable[[np.ndarray], bytes], pictures: list[np.ndarray]) -> str:
    """The mean PSNR of the colour that shows, and the millions of the pictures' pixels in a second of CPU."""
    encode(pictures[0])
    seconds, ratios = 0.0, []
    for pixels in pictures:
        start = time.process_time()
        data = encode(pixels)
        seconds += time.process_time() - start
        height, width = pixels.shape[:2]
        back = (
            read_blp(data).pixels() if encode is ours else decode(gx.EGxTexFormat.Dxt1, width, height, data)
        )
        error = np.square(back.astype(float) - pixels)[pixels[..., 3] > 0, :3].mean()
        ratios.append(10 * np.log10(255**2 / max(error, EXACT_ERROR)))
    return f"{np.mean(ratios):.1f} dB, {sum(each.size / 4 for each in pictures) / seconds / 1e6:.0f}"


def groups_of(paths: list[Path]) -> dict[str, list[np.ndarray]]:
    groups = defaultdict(list)
    for texture in map(gx.Texture.open, paths):
        if min(texture.size) < MIN_SIDE or loadable_size(*texture.size) != texture.size:
            continue
        pixels = texture.to_array()
        opaque = pixels | np.array([0, 0, 0, 255], np.uint8)
        if texture.format.row.block_side == 1:
            groups["Opaque, from palette files"].append(opaque)
            continue
        groups["Opaque, from DXT files"].append(opaque)
        groups["The same at half size"].append(np.asarray(Image.fromarray(opaque).reduce(2)))
        if pixels[..., 3].min() < 128 <= pixels[..., 3].max():
            groups["With their alpha"].append(pixels)
            groups["As cut-outs"].append(opaque * (pixels[..., 3:] >= 128))
    return groups


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--count", type=int, default=300, help="of the files to draw from them")
    args = parser.parse_args(argv)
    paths = sorted(path for top in args.folders for path in top.rglob("*") if path.suffix.lower() == ".blp")
    print("| Pictures | Count | gxrender | quicktex, level 5 | Pillow |\n|---|---|---|---|---|")
    for name, pictures in groups_of(random.Random(0).sample(paths, min(args.count, len(paths)))).items():
        is_opaque = pictures[0][..., 3].min() == 255
        rivals = [measure(encode, pictures) if is_opaque else "" for encode in (quicktex, pillow)]
        print(f"| {name} | {len(pictures)} | {measure(ours, pictures)} | {' | '.join(rivals)} |")


if __name__ == "__main__":
    main()
