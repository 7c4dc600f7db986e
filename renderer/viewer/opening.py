"""From a name to a Scene, with no options. `gxr view` brings its own opener, which has them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.files.disk import StrPath
from renderer.sheets.preview import preview

Source = gx.Scene | Callable[[], gx.Scene] | StrPath
Opener = Callable[[str, gx.Client | None], gx.Scene]  # a client of None is the source's own


def open_source(name: str, client: gx.Client | None) -> gx.Scene:
    """The scene of a sample, or of a file of any kind that `gx.load` reads."""
    flat_client = gx.Client.LEGION if client is None else client
    if name.lower() in samples.NAMES:
        return samples.sample(name, flat_client)
    path = Path(name)
    loaded = gx.load(path)
    if not isinstance(loaded, gx.Texture):
        scene: gx.Scene = loaded.scene(client=client)
        return scene
    stage = gx.Stage(loaded, filter=gx.EGxTexFilter.LinearMipLinear)
    return replace(preview([stage], gx.EGxBlend.Alpha, flat_client), title=path.name, files=[path])
