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
    path = Path(name)
    if path.suffix.lower() == ".m2":
        return gx.Model.open(path).scene(client=client)
    client = gx.Client.LEGION if client is None else client
    if name.lower() in samples.NAMES:
        return samples.sample(name, client)
    stage = gx.Stage(gx.Texture.open(path), filter=gx.EGxTexFilter.LinearMipLinear)
    return replace(preview([stage], gx.EGxBlend.Alpha, client), title=path.name, files=[path])
