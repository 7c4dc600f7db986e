"""`gxr explain --vectors`: one fragment's inputs and the pixel that they give, for testing other renderers.

People store these files. A change to what a field means, or a new input, needs a new VERSION.
"""

from __future__ import annotations  # or every `gxr explain` would load the device's code

import argparse
import json
from collections.abc import Iterator
from typing import Any

import numpy as np

import renderer as gx
from renderer.gx.m2_ids import SPECIALS, shaders_for
from renderer.gx.m2_shaders import PIXEL_SHADERS

FORMAT, VERSION = "gxrender-vectors", 1
TOLERANCE = 2  # of 255, in each channel. Drivers round at different steps, and Mod2x doubles the error.

Vector = dict[str, Any]

# Three samples. The first is dark enough that little is clamped, the second is bright enough that much is,
# and the third has the ends of the range.
COLORS = (150, 100, 200, 170), (230, 180, 70, 230), (255, 0, 128, 255)
DESTINATIONS = (60, 130, 90, 110), (200, 40, 240, 190), (0, 255, 255, 0)
TEXELS = (
    ((100, 140, 50, 80), (140, 60, 190, 150), (40, 200, 120, 60), (90, 30, 220, 200)),
    ((210, 120, 240, 190), (90, 230, 170, 210), (250, 80, 30, 140), (20, 160, 100, 120)),
    ((255, 255, 0, 0), (0, 128, 255, 255), (255, 0, 64, 255), (0, 0, 0, 255)),
)
CONSTANTS = {
    "texture_weights": (0.8, 0.4, 0.6, 1.0),
    "guild_background": (0.2, 0.9, 0.5),
    "guild_emblem": (1.0, 0.4, 0.1),
    "guild_border": (0.3, 0.6, 0.8),
    "constant_color": (0.9, 0.7, 1.0, 0.75),
}
FOG = {"start": 10, "end": 50, "color": (40, 90, 220)}
FOG_DEPTHS = 5, 35, 60


def run(args: argparse.Namespace) -> int:
    if args.words or args.only or args.es:
        raise gx.GxError("--vectors takes no names, and no option but --client")
    clients = list(gx.Client) if args.client is None else [args.client]
    with gx.Device.offscreen((1, 1)) as device:
        vectors = [
            each | {"expected": _drawn(device, each)} for client in clients for each in _inputs(client)
        ]
        head = {
            "format": FORMAT,
            "version": VERSION,
            "tolerance": TOLERANCE,
            "drawn_on": device.info["renderer"],
        }
    lines = ",\n".join(map(json.dumps, vectors))  # one vector a line, so that two files can be compared
    print(f'{json.dumps(head)[:-1]}, "vectors": [\n{lines}\n]}}')
    return 0


def _inputs(client: gx.Client) -> Iterator[Vector]:
    def vector(name: str, sample: int = 0, textures: int = 0, **inputs: Any) -> Vector:
        return {
            "name": f"{client.name}/{name}",
            "client": client.name,
            "color": COLORS[sample],
            "texels": TEXELS[sample][:textures],
            "tex_blends": [],
            "pixel_shader": None,
            "constants": {},
            "fog": None,
            "blend": "Opaque",
            "constant_alpha": 0.3,
            "destination": DESTINATIONS[sample],
        } | inputs

    samples = range(len(COLORS))
    for blend in (each.name for each in client.blends):
        for n in samples:
            yield vector(f"blend/{blend}/{n}", n, blend=blend)
        reference = gx.blend_state(blend, client).alpha_ref
        for alpha in (reference - 1, reference) if reference else (0,):
            yield vector(f"alphatest/{blend}/{alpha}", blend=blend, color=(*COLORS[0][:3], alpha))
        for depth in FOG_DEPTHS:
            yield vector(f"fog/{blend}/{depth}", 1, blend=blend, fog=FOG | {"depth": depth})
    for tex_blend in (each.name for each in gx.EGxTexBlend):
        for n in samples:
            yield vector(f"texblend/{tex_blend}/{n}", n, 1, tex_blends=[tex_blend])
        # After an Add, it shows whether the colour is clamped between stages.
        yield vector(f"texblend/{tex_blend}/second", 1, 2, tex_blends=["Add", tex_blend])
    ids = [(id, textures) for id in (*range(0x80), *SPECIALS) for textures in (1, 2)]
    in_client = {pair.pixel for id, textures in ids if (pair := shaders_for(id, textures, client))}
    for name, row in PIXEL_SHADERS.items():
        for n in samples if name in in_client else ():
            yield vector(f"m2pixel/{name}/{n}", n, row.textures, pixel_shader=name, constants=CONSTANTS)


def _drawn(device: gx.Device, vector: Vector) -> list[int]:
    textures = [gx.Texture.from_array(np.array([[texel]], np.uint8)) for texel in vector["texels"]]
    shader, fog = vector["pixel_shader"], vector["fog"]
    material = gx.Material(
        vector["blend"],
        [gx.Stage(*pair) for pair in zip(textures, vector["tex_blends"] or ["Mod"] * 4, strict=False)],
        constant_alpha=vector["constant_alpha"],
        shader=shader and gx.m2_shader(shader),
        constants=vector["constants"],
    )
    z = -fog["depth"] if fog else 0
    triangle = gx.Mesh.from_arrays(
        [(-1, -1, z), (3, -1, z), (-1, 3, z)], color=np.array(vector["color"], np.uint8)
    )
    device.client, device.projection = vector["client"], np.diag([1, 1, 0, 1])
    device.fog = fog and gx.Fog(fog["start"], fog["end"], [each / 255 for each in fog["color"]])
    device.clear([each / 255 for each in vector["destination"]])
    device.draw(triangle, material)
    return [int(each) for each in device.read()[0, 0]]
