"""Seeded scenes that use all of the state at once."""

import numpy as np
from pyglm import glm

import renderer as gx
from tests.support import specification as spec
from tests.support.drawing import noise, place

CLEAR = (0.2, 0.4, 0.6, 0.8)


def pick(rng, options):
    return options[rng.integers(len(options))]


def client_bytes(rng, format, positions):
    """Vertices packed by the specification's sizes, with random values in all but the position."""
    columns = []
    for attribute in spec.VERTEX_FORMATS[format][1:]:
        size = spec.ATTRIBUTE_SIZES[attribute]
        if size == 4:
            columns.append(noise(rng, len(positions)))
        else:
            floats = (
                positions if attribute == "Position" else rng.uniform(-0.6, 1.4, (len(positions), size // 4))
            )
            columns.append(np.array(floats, "<f4").view(np.uint8))
    return np.hstack(columns).tobytes()


def mesh(rng):
    """Its corners lie on a binary grid, so that no two pipelines can round an edge differently."""
    primitive, count = pick(rng, ["Triangles", "TriangleStrip", "TriangleFan"]), rng.integers(3, 7)
    positions = rng.integers(-16, 17, (count, 3)) / (16, 16, 1e9)
    positions[:, 2] = 0
    format = pick(rng, list(spec.VERTEX_FORMATS))
    indices = pick(rng, [None, np.uint16, np.uint32])
    if indices:
        indices = rng.integers(0, count, 6).astype(indices)
    return gx.Mesh(format, client_bytes(rng, format, positions), indices, primitive)


def texture(rng, sides):
    width, height = pick(rng, sides), pick(rng, sides)
    levels = pick(rng, [1, 1, max(width, height).bit_length(), min(2, max(width, height).bit_length())])
    chain = [noise(rng, max(1, height >> n), max(1, width >> n)) for n in range(levels)]
    return gx.Texture("Abgr8888", (width, height), chain)


def material(rng, textures, client, *, stages=2, raster=True, filters=("Nearest", "Linear", None)):
    options = {"constant_alpha": rng.integers(256) / 255, "color": tuple(rng.integers(128, 256, 4) / 255)}
    if raster:
        options |= {
            "depth_write": rng.random() < 0.6,
            "depth_test": rng.random() < 0.9,
            "depth_func": pick(rng, ["LessEqual"] * 7 + ["Less", "Equal", "GreaterEqual"]),
            "cull": pick(rng, ["Off", "CounterClockwise", "Clockwise"]),
            "alpha_ref": pick(rng, [None, None, None, 0, 90]),
            "color_mask": (True, rng.random() < 0.97, True, rng.random() < 0.97),
        }
    layers = [
        gx.Stage(pick(rng, textures), int(rng.integers(8)), filter=pick(rng, filters), wrap=pick(rng, WRAPS))
        for _ in range(rng.integers(stages + 1))
    ]
    return gx.Material(pick(rng, spec.blends_of(client)), layers, **options)


WRAPS = ["Clamp", "Clamp", "Wrap", ("Wrap", "Clamp")]


def frame(seed, count, client="LEGION", *, sides=(4, 8, 16), materials=12, **options):
    """Flat draws at a few depths, so that many tie. Some repeat the draw before them."""
    rng = np.random.default_rng(seed)
    meshes, textures = [mesh(rng) for _ in range(8)], [texture(rng, sides) for _ in range(6)]
    looks = [material(rng, textures, client, **options) for _ in range(materials)]
    scale, draws = 1 / 2 if count < 100 else 1 / 8, []
    for _ in range(count):
        pair = draws[-1][:2] if draws and rng.random() < 0.2 else (pick(rng, meshes), pick(rng, looks))
        x, y = rng.integers(-64, 65, 2) / 64
        mirror = pick(rng, [1, 1, -1])
        draws.append((*pair, place(x, y, rng.integers(-3, 4) / 4, (scale * mirror, scale, 1))))
    return draws


def lights(rng):
    def light():
        where = "position" if rng.random() < 0.5 else "direction"
        return gx.Light(
            **{where: tuple(rng.uniform(-4, 4, 3))},
            ambient=tuple(rng.uniform(0, 0.15, 3)),
            diffuse=tuple(rng.uniform(0, 0.8, 3)),
            specular=tuple(rng.uniform(0, 0.8, 3)),
            attenuation=tuple(rng.uniform((0.5, 0, 0), (1, 0.2, 0.05))),
        )

    return [light() for _ in range(rng.integers(1, 5))]


def perspective(rng):
    eye = glm.vec3(*rng.uniform((-2, -2, 4), (2, 2, 6)))
    view = glm.lookAt(eye, glm.vec3(), glm.vec3(0, 1, 0))
    return {"view": np.array(view), "projection": np.array(glm.perspective(0.7, 1, 0.5, 30))}


def tumbled(rng, scale):
    """Turned, moved, and stretched unevenly; sometimes mirrored."""
    turn = glm.rotate(rng.uniform(0, 6), glm.vec3(*rng.normal(size=3)))
    stretch = rng.uniform(0.4, 1.6, 3) * scale * (1, 1, pick(rng, [1, 1, -1]))
    return place(*rng.uniform(-1.3, 1.3, 3)) @ np.array(turn) @ place(scale=stretch)
