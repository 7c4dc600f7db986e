"""Drawing both versions of one thing, and laying the pictures side by side with their difference."""

import argparse
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from PIL import Image, ImageDraw

import renderer as gx
from renderer.cli import options, sources
from renderer.cli.diff.rooms import groups_to_see
from renderer.errors import collecting_warnings, warn
from renderer.files.file import File
from renderer.files.search import Search
from renderer.kinds import BUILDING, TERRAIN, TEXTURE, Kind, drawable_kind_of
from renderer.sheets.text import font
from renderer.thumbnails import picture_of

T = TypeVar("T")

SIZE = (512, 512)
HEADING, GAP, MIN_PANEL_SIDE = 26, 4, 256  # in pixels
PAGE_COLOR, TEXT_COLOR, MARK_COLOR = (21, 23, 28), (221, 221, 221), (255, 40, 160)
FULL_MARK = 32  # a pixel that differs by this much, of 255, is marked at full strength


class Version(NamedTuple):
    """One side of a comparison: a file, and the options with that side's data."""

    file: File
    args: argparse.Namespace

    def using(self, **values: Any) -> "Version":
        return Version(self.file, options.changed(self.args, **values))


class Comparison(NamedTuple):
    """Two pictures of one size, as RGB or RGBA. A version that lacks the thing has none."""

    old: np.ndarray | None
    new: np.ndarray | None
    errors: np.ndarray  # for each pixel, its largest difference; 0 within the tolerance
    view: str = ""  # such as "from behind"; empty for the usual view
    files: tuple[Path, ...] = ()  # the files on disk that the pictures were made from

    @property
    def share(self) -> float:
        """The share of the pixels that differ."""
        return np.count_nonzero(self.errors) / self.errors.size

    @property
    def summary(self) -> str:
        if self.old is None or self.new is None:
            return "removed" if self.new is None else "added"
        view = f" ({self.view})" if self.view else ""
        return f"{_percent(self.share)} of the picture differs{view}"


def compare(old: Version | None, new: Version | None, causes: Sequence[str] = ()) -> Comparison:
    """The first view in which they differ, or else the usual one. `causes` are changed files."""
    latest = new or old
    assert latest
    kind = drawable_kind_of(latest.file)
    if old and new and (other := drawable_kind_of(old.file)) is not kind:
        raise gx.GxError(f"this is {kind.name}, and cannot be compared with {other.name}", new.file)
    if kind is TEXTURE:
        return _compare_textures(old, new, latest.args.tolerance)
    scenes = _scenes(kind, old, new)
    usual = _drawn(scenes, old, new, args=latest.args)
    if usual.share or not (old and new and scenes[1]):
        return usual
    with collecting_warnings(lambda _: None):  # the usual view has given them
        for view, values in _other_views(kind, old, new, scenes[1].camera_in_use(), causes).items():
            before, after = old.using(**values), new.using(**values)
            if (comparison := _drawn(_scenes(kind, before, after), before, after, args=new.args)).share:
                return comparison._replace(view=view)
    return usual


def sheet(comparison: Comparison) -> np.ndarray:
    """Old, new and their difference under their headings, as RGB."""
    old, new, errors, *_ = comparison
    height, width = errors.shape
    zoom = max(1, MIN_PANEL_SIDE // max(width, height))
    panels = [None if each is None else _over_checks(each) for each in (old, new)]
    grey = next(each for each in panels[::-1] if each is not None).mean(axis=2, keepdims=True) * 0.4
    strength = np.where(errors > 0, 0.45 + 0.55 * np.minimum(errors / FULL_MARK, 1), 0)[..., None]
    panels.append((grey + (MARK_COLOR - grey) * strength).astype(np.uint8))
    titles = [title + ": absent" * (each is None) for title, each in (("Old", old), ("New", new))]
    titles.append(f"Difference: {_percent(comparison.share)}" if comparison.share else "No difference")
    pitch = max(width * zoom, MIN_PANEL_SIDE // 2) + GAP
    page = Image.new("RGB", (3 * pitch - GAP, HEADING + height * zoom), PAGE_COLOR)
    for column, (title, panel) in enumerate(zip(titles, panels, strict=True)):
        ImageDraw.Draw(page).text((column * pitch + 6, 5), title, TEXT_COLOR, font(14))
        if panel is not None:
            page.paste(Image.fromarray(panel.repeat(zoom, 0).repeat(zoom, 1)), (column * pitch, HEADING))
    return np.asarray(page)


def _percent(share: float) -> str:
    """A share that is more than none never reads as 0."""
    return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def _other_views(
    kind: Kind, old: Version, new: Version, usual: gx.Camera, causes: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """The options for each view of what the usual one hides. There are none if the user has chosen a view."""
    args = new.args
    if args.angle or args.minimap or _camera_is_chosen(args):
        return {}
    if kind is TERRAIN and new.file.name.lower().endswith(".adt"):
        square, doodads = (min(args.size),) * 2, args.doodads is not False
        return {"from above": {"minimap": True, "doodads": doodads, "size": square, "fov": None}}
    azimuth, elevation = usual.angles
    views: dict[str, dict[str, Any]] = {"from behind": {"angle": (azimuth + 180, elevation)}}
    if kind is BUILDING:
        before, after = (gx.Building.open(each.file, data=each.args.data) for each in (old, new))
        views |= {f"in group {group}": {"group": group} for group in groups_to_see(before, after, causes)}
    return views


def _camera_is_chosen(args: argparse.Namespace) -> bool:
    return any(each is not None for each in (args.eye, args.target, args.gps, args.camera, args.group))


def _both(opened: Callable[[Version], T], old: Version | None, new: Version | None) -> list[T | None]:
    """The two versions, opened. One that was broken and is mended counts as absent."""
    after = opened(new) if new else None
    try:
        return [opened(old) if old else None, after]
    except gx.GxError as error:
        if after is None:
            raise
        warn("old-version-broken", f"its old version cannot be drawn: {error.text}", error.file)
        return [None, after]


def _scenes(kind: Kind, old: Version | None, new: Version | None) -> list[gx.Scene | None]:
    """The scenes of the two, with one camera."""
    before, after = _both(lambda each: sources.scene_of_file(each.file, each.args), old, new)
    if not (new and before and after):
        return [before, after]
    first, camera = before.camera_in_use(), after.camera_in_use()
    if first == camera:
        return [before, after]
    if kind is TERRAIN or _camera_is_chosen(new.args):
        camera = replace(
            camera, far=max(camera.depth_range[1], first.depth_range[1] + math.dist(first.eye, camera.eye))
        )
    else:
        points = np.concatenate([scene.points(new.args.time or 0.0) for scene in (before, after)])
        camera = gx.Camera.framing(
            points, *camera.angles, fov=camera.fov, aspect=after.size[0] / after.size[1]
        )
    lights = before.lights if before.sky else after.lights  # a model's lights follow its camera
    return [replace(before, camera=camera, lights=lights), replace(after, camera=camera)]


def _drawn(scenes: list[gx.Scene | None], *versions: Version | None, args: argparse.Namespace) -> Comparison:
    old, new = (
        picture_of(scene, version.file, args.time or 0.0, False, args.samples) if scene and version else None
        for scene, version in zip(scenes, versions, strict=True)
    )
    files = tuple(path for scene in scenes if scene for path in scene.files)
    return Comparison(old, new, _errors(old, new, args.tolerance), files=files)


def _compare_textures(old: Version | None, new: Version | None, tolerance: int) -> Comparison:
    """Texel by texel, with alpha and the colour beneath it. The smaller is enlarged to fit the other."""
    files = {each.file: Search.of(each.file, each.args.data).file for each in (old, new) if each}
    images = _both(lambda each: Image.fromarray(gx.Texture.open(files[each.file]).to_array()), old, new)
    sizes = [image.size for image in images if image]
    size = max(width for width, _ in sizes), max(height for _, height in sizes)
    before, after = (
        np.asarray(each.resize(size, Image.Resampling.NEAREST)) if each else None for each in images
    )
    view = "{}x{} and {}x{}".format(*sizes[0], *sizes[-1]) if sizes[0] != sizes[-1] else ""
    paths = tuple(file.holder for file in files.values() if file.holder)
    return Comparison(before, after, _errors(before, after, tolerance), view, paths)


def _errors(old: np.ndarray | None, new: np.ndarray | None, tolerance: int) -> np.ndarray:
    if old is None or new is None:
        return np.ones(next(each for each in (old, new) if each is not None).shape[:2], np.uint8)
    errors: np.ndarray = (np.maximum(old, new) - np.minimum(old, new)).max(axis=2)
    return np.where(errors > tolerance, errors, 0)


def _over_checks(pixels: np.ndarray) -> np.ndarray:
    if pixels.shape[2] == 3:
        return pixels
    rows, columns = np.ogrid[: pixels.shape[0], : pixels.shape[1]]
    checks = Image.fromarray((96 + 48 * ((rows // 8 + columns // 8) % 2)).astype(np.uint8)).convert("RGBA")
    return np.asarray(Image.alpha_composite(checks, Image.fromarray(pixels)))[..., :3]
