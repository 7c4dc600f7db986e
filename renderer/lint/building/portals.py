"""A building's portals, through which the client sees from one group into the next."""

import numpy as np

from renderer.arrays import rows_in_spans
from renderer.formats.wmo.root import Root
from renderer.lint.building.group import GroupUse
from renderer.lint.inspection import Inspection
from renderer.lint.records import owners

OFF_PLANE = 1.0  # yards


def check_portals(inspection: Inspection, root: Root, uses: dict[int, GroupUse]) -> None:
    """`uses` has the groups that were read, by number."""
    _check_polygons(inspection, root)
    rows, references = root.portal_references, inspection.records("portal reference")
    faults = [
        references.index(rows["portal"], len(root.portals), "portal"),
        references.optional_index(rows["beyond"], len(root.groups), "group"),
    ]
    references.forbid("odd-value", abs(rows["side"]) != 1, "its side is {}, not 1 or -1", rows["side"])
    if any(faults):
        return
    owner, claims = np.full(len(rows), -1), np.zeros(len(rows), int)
    for number, use in uses.items():
        owner[use.portals] = number
        claims[use.portals] += 1
    references.forbid("odd-value", claims > 1, "{} groups claim it; each needs references of its own", claims)
    links = list(zip(rows["portal"].tolist(), owner.tolist(), rows["beyond"].tolist(), strict=True))
    sides = dict(zip(links, rows["side"].tolist(), strict=True))
    # The group beyond must have a reference that leads back, from the other side.
    back = np.array([sides.get((portal, beyond, own), 0) for portal, own, beyond in links], int)
    known = (owner >= 0) & np.isin(rows["beyond"], list(uses))
    message = "it leads from group {} to group {}, which has no reference back through the same portal"
    references.forbid("one-way-portal", known & (back == 0), message, owner, rows["beyond"])
    message = "groups {} and {} both claim the same side of its portal"
    references.forbid("one-way-portal", known & (back == rows["side"]), message, owner, rows["beyond"])


def _check_polygons(inspection: Inspection, root: Root) -> None:
    """A plane that is NaN is ordinary; the client replaces it."""
    rows, portals = root.portals, inspection.records("portal")
    inspection.records("portal vertex").finite(root.portal_vertices, "position")
    portals.forbid("odd-value", rows["count"] < 3, "it has {} vertices", rows["count"])
    if portals.span(rows["first"], rows["count"], len(root.portal_vertices), "vertices"):
        return
    lengths = np.linalg.norm(rows["plane"][:, :3], axis=1)
    portals.forbid("odd-value", abs(lengths - 1) > 0.1, "its plane's normal has length {:.3g}", lengths)
    own = owners(rows["count"])
    corners, planes = root.portal_vertices[rows_in_spans(rows["first"], rows["count"])], rows["plane"][own]
    distances = abs((corners * planes[:, :3]).sum(axis=1) + planes[:, 3])
    message = "one of its vertices lies {:.3g} yards off its plane"
    portals.picked(own).forbid("odd-value", distances > OFF_PLANE, message, distances)
