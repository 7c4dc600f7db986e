"""One picture under every EGxBlend."""

import renderer as gx
from renderer.samples.shapes import emblem
from renderer.sheets.preview import every_blend


def scene(client: gx.Client) -> gx.Scene:
    return every_blend([gx.Stage(gx.Texture.from_array(emblem()))], client, side=144, columns=7)
