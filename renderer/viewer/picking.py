"""A click: the draw under the pointer is selected, and the pixel's pick and probe are put into words."""

from collections.abc import Iterator, Sequence

import renderer as gx
from renderer.loading import loading_for
from renderer.sheets.hits import hit_outcome, hit_steps, pick_rows
from renderer.viewer.overlay import Panel, Row
from renderer.viewer.state import Viewer

FRAGMENTS_LISTED = 8


def pick(viewer: Viewer, device: gx.Device, x: int, y: int, *, behind: bool = False) -> None:
    """Select the draw that shows at a pixel, or with `behind` go back a fragment from the last click's."""
    canvas = gx.Texture(gx.EGxTexFormat.Abgr8888, viewer.size)
    with device.render_to(canvas), loading_for(0):
        picked = gx.pick(device, viewer.shown(), x, y, viewer.time)  # first, since it lists only a few draws
        with device.probing(x, y) as hits:
            gx.draw_scene(device, viewer.shown(), viewer.time)
    draws = viewer.listed
    # A draw has no number where it is the backdrop's, the water's, a label's or a screen effect's.
    found = [(hit, _number_of(viewer, hit.draw)) for hit in hits if hit.failed != "cull"]
    if behind and found and viewer.fragment is not None:
        chosen = (viewer.fragment - 1) % len(found)
    else:
        own = [place for place, (_, number) in enumerate(found) if number is not None]
        chosen = max(own or range(len(found)), key=lambda place: (_shows(found[place][0]), place), default=0)
    hit, number = found[chosen] if found else (None, None)
    viewer.overrides.select(draws, number, _element(hit) if hit else None)
    corner = (1, 1) if y < viewer.size[1] / 2 else (0, 0)  # away from what was clicked
    viewer.outlined, viewer.fragment = True, chosen
    rows = ("Pixel", f"{x}, {y}"), *(pick_rows(picked) if picked else ()), *_rows(found, chosen)
    viewer.probe = Panel(rows, corner)


def _shows(hit: gx.Hit) -> tuple[bool, bool]:
    """The clear corner of a particle passes every test, but is not what the user sees there."""
    return hit.before[:3] != hit.after[:3], hit.passed


def _element(hit: gx.Hit) -> int:
    """The place of the fragment's triangle among the mesh's indices."""
    return hit.draw.first + 3 * hit.primitive * (hit.draw.mesh.primitive is gx.EGxPrim.Triangles)


def _number_of(viewer: Viewer, drawn: gx.Draw) -> int | None:
    """Which of the scene's own draws it is."""
    draws = viewer.listed
    for number in draws.covering(drawn.mesh, drawn.first):
        alike = _place(draws[number]) == _place(drawn)
        if alike and viewer.overrides.material(draws, number) == drawn.material:
            return number
    return None


def _place(draw: gx.Draw) -> list[bytes]:
    """What tells a draw from other instances in the same frame."""
    return [array.tobytes() for array in (draw.transform, draw.data) if array is not None]


def _rows(found: Sequence[tuple[gx.Hit, int | None]], chosen: int) -> Iterator[Row]:
    """A row for each fragment near the chosen one, in the order drawn, and under that one its steps."""
    if not found:
        yield "", "no draw covers it, so it has the background's colour"
    start = max(0, min(chosen - FRAGMENTS_LISTED // 2, len(found) - FRAGMENTS_LISTED))
    if start:
        yield "...", f"{start} before these"
    for place, (hit, number) in enumerate(found[start : start + FRAGMENTS_LISTED], start):
        yield "Other" if number is None else f"Draw {number + 1}", hit_outcome(hit)
        if place == chosen:
            yield from ((f"  {label}", text) for label, text in hit_steps(hit))
    if (more := len(found) - start - FRAGMENTS_LISTED) > 0:
        yield "...", f"{more} after these"
