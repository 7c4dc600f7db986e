"""From a name to a Scene, with no options. `gxr view` brings its own opener, which has them."""

from collections.abc import Callable
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.files.disk import StrPath

Source = gx.Scene | Callable[[], gx.Scene] | StrPath
Opener = Callable[[str, gx.Client | None], gx.Scene]  # a client of None is the source's own


def open_source(name: str, client: gx.Client | None) -> gx.Scene:
    """The scene of a sample, or of a file of any kind that `gx.load` reads."""
    if name.lower() in samples.NAMES:
        return samples.sample(name, gx.Client.LEGION if client is None else client)
    scene: gx.Scene = gx.load(Path(name)).scene(client=client)
    return scene
