"""For your own tests: compare a render with a stored picture."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer.files.disk import StrPath
from renderer.files.pictures import write_image

UPDATE_VARIABLE = "GXR_UPDATE_PICTURES"
AMPLIFICATION = 16


class PictureMismatch(gx.GxError, AssertionError):
    """A failed comparison, which test runners report as a failure and not as an error."""


def assert_matches(
    actual: "gx.Scene | ArrayLike | StrPath",
    expected: StrPath,
    *,
    tolerance: int = 2,
    outliers: float = 0.0,
    update: bool | None = None,
) -> None:
    """Fail unless a scene or an array of pixels is within `tolerance` (of 255) of the picture in a file.

    `actual` may also be the path of a picture, or of a model, building or tile, whose scene is then drawn.
    `outliers` is the share of pixels that may be further off, for edges that drivers round differently.
    On failure NAME.actual.png and NAME.diff.png are written beside the file. With `update`, or with
    GXR_UPDATE_PICTURES=1, a picture that is missing or does not match is replaced instead.
    """
    __tracebackhide__ = True
    path = Path(expected)
    pixels = _pixels(actual)
    evidence = {kind: path.with_name(f"{path.stem}.{kind}.png") for kind in ("actual", "diff")}
    for stale in evidence.values():
        stale.unlink(missing_ok=True)
    problem, error = _compare(pixels, path, tolerance, outliers)
    if not problem:
        return
    if os.environ.get(UPDATE_VARIABLE, "0") not in ("", "0") if update is None else update:
        write_image(path, pixels)
        return
    write_image(evidence["actual"], pixels)
    if error is not None:
        # A difference in alpha alone would not show in colour, so it is drawn as grey.
        shown = np.maximum(error[..., :3], error[..., 3:]) * AMPLIFICATION
        write_image(evidence["diff"], shown.clip(0, 255).astype(np.uint8))
    written = " and ".join(file.name for file in evidence.values() if file.exists())
    raise PictureMismatch(
        f"{path}: {problem}. See {written}; set {UPDATE_VARIABLE}=1 to accept the new picture"
    )


def _pixels(actual: "gx.Scene | ArrayLike | StrPath") -> NDArray[np.uint8]:
    if isinstance(actual, str | os.PathLike):
        opened = gx.load(actual)
        return opened.to_array() if isinstance(opened, gx.Texture) else _pixels(opened.scene())
    return gx.Texture.from_array(gx.render(actual) if isinstance(actual, gx.Scene) else actual).to_array()


def _compare(
    pixels: NDArray[np.uint8], path: Path, tolerance: int, outliers: float
) -> tuple[str, NDArray[np.int16] | None]:
    if not path.exists():
        return "there is no stored picture", None
    stored = gx.Texture.open(path).to_array()
    if stored.shape != pixels.shape:
        sizes = ["{1}x{0}".format(*picture.shape) for picture in (stored, pixels)]
        return f"the stored picture is {sizes[0]} and the new one {sizes[1]}", None
    error = abs(pixels.astype(np.int16) - stored)
    off = (error > tolerance).any(axis=2)
    if off.mean() <= outliers:
        return "", None
    return (
        f"{off.sum()} of {off.size} pixels differ by more than {tolerance}, the worst by {error.max()}",
        error,
    )
