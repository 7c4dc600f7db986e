"""Why a picture shows nothing. The cause is found by drawing it again with one obstacle taken away."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.errors import warn

Change = Callable[[gx.Material], gx.Material]

# Each change is added to those before it. The first that makes something show names the cause.
CAUSES: tuple[tuple[Change, str], ...] = (
    (
        lambda material: replace(material, cull=gx.EGxCull.Off),
        "only the backs of its triangles face the camera",
    ),
    (
        lambda material: replace(material, alpha_ref=0),
        "its alpha is below the client's alpha key everywhere",
    ),
    (
        lambda material: replace(material, blend=gx.EGxBlend.Opaque),
        "its colours and textures are transparent, or change nothing in their blend modes",
    ),
)


def warn_if_blank(source: object, pixels: NDArray[np.uint8], scene: gx.Scene, time: float) -> None:
    """Give a GxWarning with the cause if `pixels`, the scene's picture at `time`, hold none of its draws."""
    if scene.backdrop:  # a picture with a backdrop is never blank
        return
    middle = pixels[len(pixels) // 2]  # nearly every picture shows something in this row
    if (middle != middle[0]).any() or (pixels != middle[0]).any() or _shows(scene, time):
        return
    warn("blank-picture", f"the picture is blank: {_cause(scene, time)}", source)


def _cause(scene: gx.Scene, time: float) -> str:
    layers = scene.layers_at(time, scene.camera_in_use())
    if not any(len(layer.draws) for layer in layers):
        return f"nothing is drawn at {time:g} s; every part is transparent then, or lacks its texture"
    for change, cause in CAUSES:
        layers = [replace(layer, draws=layer.draws.with_materials(change)) for layer in layers]
        if _shows(replace(scene, draws=layers), time):
            return cause
    return f"at {time:g} s nothing that is in front of the camera is as large as a pixel"


def _shows(scene: gx.Scene, time: float) -> bool:
    """Whether the draws change any background: one colour all over can also be black on black."""
    return bool(gx.render(scene, time=time, transparent=True)[..., 3].any())
