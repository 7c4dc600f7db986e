"""Spruces and reeds: crossed cards, cut out by the alpha key."""

import numpy as np
from PIL import Image, ImageDraw

import renderer as gx
from renderer.samples.lake.land import CAMP, FIRE, Land
from renderer.samples.shapes import Floats
from renderer.sheets.card import CORNERS

# The plants that the picture is composed around: x, y and height.
_SPRUCES = [(-11, 2, 9.5), (-14.5, 0, 11.5), (-8.5, 3.2, 6), (-17, 5, 13), (-12.5, 6, 8)]
_REEDS = [(8.3, -14.2, 1.5), (8.9, -13.7, 1.2), (7.9, -13.6, 1.0), (9.9, -14.4, 1.7), (5.6, -14.6, 0.9)]
_TAPERED = np.array([(-0.05, 1), (1.05, 1), (0.46, 0), (0.54, 0)])  # half the pixels of a square card


def add_to(draws: gx.DrawList, land: Land) -> None:
    random = np.random.default_rng(3)
    r, angle = 18 + 300 * random.random(5500) ** 1.2, random.uniform(0, 2 * np.pi, 5500)
    x, y = r * np.cos(angle), r * np.sin(angle)
    trees = np.stack([x, y, random.uniform(4.5, 10, len(x)) * (1 + r / 700)], 1)
    trees = np.vstack(
        [_SPRUCES, trees[(land.height(x, y) > 0.6) & (np.hypot(x - CAMP[0], y - CAMP[1]) > 14)]]
    )
    trees = trees[np.argsort(np.hypot(*trees.T[:2]))]  # the nearest first, so that depth rejects the rest
    draws.add(_cards(trees, _TAPERED, 0.5, land, random), _keyed("spruces", _spruce(random)))

    random = np.random.default_rng(4)
    x, y = random.normal((-11, -2), (7, 4), (650, 2)).T
    ground = land.height(x, y)
    grass = (ground > 0.45) & (np.hypot(x - FIRE[0], y - FIRE[1]) > 2.6)
    tufts = np.stack([x, y, np.where(grass, 0.42, 1.3) * random.uniform(0.6, 1.15, len(x))], 1)
    tufts = np.vstack([_REEDS, tufts[grass | (abs(ground + 0.25) < 0.1)]])
    draws.add(_cards(tufts, CORNERS, 0.85, land, random), _keyed("reeds", _reeds(random)))


def _keyed(name: str, picture: Image.Image) -> gx.Material:
    stage = gx.Stage(gx.Texture.from_array(np.asarray(picture)), "Mod2x", filter="LinearMipNearest")
    # Wrath's own reference, 224, would leave nothing of a distant tree.
    return gx.Material(gx.EGxBlend.AlphaKey, [stage], cull=gx.EGxCull.Off, alpha_ref=110, name=name)


def _cards(plants: Floats, outline: Floats, width: float, land: Land, random: np.random.Generator) -> gx.Mesh:
    """Two cards for each (x, y, height), with the normals of a cone. `outline` is their corners' u and v."""
    x, y, height = (column[:, None, None] for column in plants.T)
    turn = random.uniform(0, np.pi, x.shape) + np.array([[0], [np.pi / 2]])
    across, up = outline[:, 0] - 0.5, 1 - outline[:, 1]
    out_x, out_y = np.cos(turn) * across, np.sin(turn) * across
    z = land.height(x, y) + height * (up - 0.03) + 0 * turn
    position = np.stack([x + out_x * width * height, y + out_y * width * height, z], -1)
    normal = np.stack([out_x + 0.2, out_y, np.full_like(out_x, 0.3)], -1)
    tint = random.uniform(0.38, 0.6, (*x.shape, 1)) * random.uniform((0.85, 0.95, 0.85), 1.15, (*x.shape, 3))
    color = np.broadcast_to(tint * (0.8 + 0.35 * up[:, None]), position.shape)
    return gx.Mesh.from_arrays(
        position.reshape(-1, 3),
        normal=normal.reshape(-1, 3),
        color=color.reshape(-1, 3),
        tc=np.tile(outline, (2 * len(x), 1)),
        indices=4 * np.arange(2 * len(x))[:, None] + np.array([0, 1, 2, 2, 1, 3]),
    )


def _spruce(random: np.random.Generator) -> Image.Image:
    picture = Image.new("RGBA", (256, 512), (30, 58, 40, 0))  # the needles' colour, for the mips' sake
    pen = ImageDraw.Draw(picture)
    pen.polygon([(128, 4), (122, 512), (134, 512)], (52, 38, 30, 255))
    for down in np.linspace(0.97, 0.02, 170):
        reach = (6 + 116 * down) * random.choice([-1, 1]) * random.uniform(0.1, 1) ** 0.5
        root, light = 10 + 430 * down, random.uniform(0.6, 1.1)
        for out in np.linspace(0, 1, int(abs(reach) / 2.5) + 2):  # a bough sags, then turns up at its tip
            x, y = 128 + reach * out, root + abs(reach) * (0.75 * out - 0.42 * out**2)
            red, green, blue = (
                int(light * (base + out * tip)) for base, tip in ((20, 42), (44, 48), (36, 14))
            )
            hang = random.uniform(0.4, 1) * (7 + 18 * down) * (1.15 - out)
            pen.line([(x, y - 2), (x + reach * 0.04, y + hang)], (red, green, blue, 255), 3)
    return picture


def _reeds(random: np.random.Generator) -> Image.Image:
    picture = Image.new("RGBA", (256, 256), (78, 102, 40, 0))
    pen, along = ImageDraw.Draw(picture), np.linspace(0, 1, 8)
    for side, lean, tall, light in random.uniform((-1, -30, 110, 0.55), (1, 30, 250, 1.35), (34, 4)):
        x, y, half = 128 + 45 * side + (50 * side + lean) * along**2, 256 - tall * along, 1.7 * (1 - along**2)
        outline = np.concatenate([np.stack([x - half, y], 1), np.stack([x + half, y], 1)[::-1]])
        pen.polygon(outline.ravel().tolist(), (int(78 * light), int(102 * light), int(40 * light), 255))
    return picture
