"""One picture in every EGxTexFormat, from raw bytes, and then every EGxTexTarget."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image

import renderer as gx
from renderer.samples.shapes import Floats, card, emblem, rainbow, sphere, texel_centres
from renderer.sheets.sheet import Sheet, backdrop, flat

Format, Target = gx.EGxTexFormat, gx.EGxTexTarget
SIDE = 44  # small, so that what each format loses can be seen


def scene(client: gx.Client) -> gx.Scene:
    sheet = Sheet("EGxTexFormat and EGxTexTarget", 17, 6)
    bands = flat(backdrop(), filter=gx.EGxTexFilter.Nearest)
    for format, data in _encoded(emblem(SIDE)):
        material = flat(
            gx.Texture(format, (SIDE, SIDE), data), gx.EGxBlend.Alpha, filter=gx.EGxTexFilter.Nearest
        )
        since = format.row.oldest_known_support
        note = f"{format.byte_size(4, 4) // 2} bits" + (f", since {since}" if since else "")
        sheet.draws.add(sheet.card, material, sheet.cell(format.name, [note], bands))
    for target, note, mesh, stage in _targets():
        place = sheet.cell(target.client_name, [note])
        sheet.draws.add(mesh, gx.Material(stages=[stage]), place)
    return sheet.scene(client, samples=4)


def _encoded(rgba: Floats) -> Iterator[tuple[gx.EGxTexFormat, object]]:
    def packed(*fields: tuple[int, int]) -> np.ndarray:
        """Words of (channel, bits) fields, highest first."""
        words = np.zeros(rgba.shape[:2], np.uint32)
        for channel, bits in fields:
            words = words << bits | np.rint(rgba[..., channel] * (2**bits - 1)).astype(np.uint32)
        return words.astype(f"<u{sum(bits for _, bits in fields) // 8}")

    def blocks(name: str, pixels: Floats) -> np.ndarray:
        file = io.BytesIO()
        Image.fromarray(np.rint(pixels * 255).astype(np.uint8)).save(file, "DDS", pixel_format=name)
        return np.frombuffer(file.getvalue(), np.uint8, offset=128).reshape((SIDE // 4) ** 2, -1)

    alpha = packed((3, 8)) >> 4
    nibbles = (alpha[:, 1::2] << 4 | alpha[:, ::2]).reshape(SIDE // 4, 4, SIDE // 4, 2).swapaxes(1, 2)
    yield Format.Abgr8888, packed((3, 8), (2, 8), (1, 8), (0, 8))
    yield Format.Argb8888, packed((3, 8), (0, 8), (1, 8), (2, 8))
    yield Format.Argb4444, packed((3, 4), (0, 4), (1, 4), (2, 4))
    yield Format.Argb1555, packed((3, 1), (0, 5), (1, 5), (2, 5))
    yield Format.Rgb565, packed((0, 5), (1, 6), (2, 5))
    # Pillow clears only the texels whose alpha is exactly 0.
    yield Format.Dxt1, blocks("DXT1", np.dstack([rgba[..., :3], np.rint(rgba[..., 3])]))
    yield Format.Dxt3, np.hstack([nibbles.reshape(-1, 8), blocks("DXT5", rgba)[:, 8:]])
    yield Format.Dxt5, blocks("DXT5", rgba)
    yield Format.Uv88, (rgba[..., :2] * 254 - 127).astype(np.int8)
    yield Format.Gr1616F, rgba[..., :2].astype("<f2")
    yield Format.R32F, rgba[..., 0].astype("<f4")
    yield Format.D24X8, packed((3, 24), (0, 8))


def _targets() -> Iterator[tuple[gx.EGxTexTarget, str, gx.Mesh, gx.Stage]]:
    def stage(pixels: Floats, target: gx.EGxTexTarget, **options: Any) -> gx.Stage:
        return gx.Stage(gx.Texture.from_array(pixels, target=target), **options)

    ball = gx.Mesh.from_arrays(**sphere())
    twice, in_texels = np.diag([2, 2, 1, 1]), np.diag([100, 100, 1, 1])
    x, y = texel_centres(64)
    frame = np.clip((1 - np.maximum(abs(x), abs(y))) * 14, 0, 1) * np.where(x * y > 0, 1.0, 0.8)
    faces = rainbow(np.arange(6) / 6)[:, None, None] * frame[..., None]
    rings = rainbow(2 * np.hypot(np.hypot(x - 0.5, y + 0.8), x[0, :, None, None] - 0.4))
    centred = np.eye(4)
    centred[:3, 3] = 0.5
    yield Target.Tex2d, "wrapped twice", card(), stage(emblem(64), Target.Tex2d, wrap=True, matrix=twice)
    yield Target.CubeMap, "reflection texgen", ball, stage(faces, Target.CubeMap, texgen="Reflection")
    yield (
        Target.Rectangle,
        "coordinates in texels",
        card(),
        stage(emblem(100), Target.Rectangle, matrix=in_texels),
    )
    yield Target.NonPow2, "75 x 75", card(), stage(emblem(75), Target.NonPow2)
    yield Target.Volume, "object texgen", ball, stage(rings, Target.Volume, texgen="Object", matrix=centred)
