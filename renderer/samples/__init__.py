"""Built-in scenes, made in code with the public API alone."""

import importlib

import renderer as gx

# Each is a module of this package with `scene(client) -> Scene`.
NAMES = ("blends", "combiners", "shaders", "formats", "textures", "lake")


def sample(name: str, client: gx.Client | int | str = gx.Client.LEGION) -> gx.Scene:
    if name.lower() not in NAMES:
        raise gx.GxError(f"{name!r} is not a sample; choose from {', '.join(NAMES)}")
    scene: gx.Scene = importlib.import_module(f"{__name__}.{name.lower()}").scene(gx.Client.of(client))
    return scene
