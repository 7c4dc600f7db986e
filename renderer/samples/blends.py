"""One picture under every EGxBlend."""

import renderer as gx
from renderer.samples.preview import every_blend
from renderer.samples.shapes import emblem


def scene(client: gx.Client) -> gx.Scene:
    return every_blend([gx.Stage(gx.Texture.from_array(emblem()))], client, side=144, columns=7)
