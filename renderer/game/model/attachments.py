"""The points of a model that other models hang on: a hand, the head, a saddle."""

import re
from typing import NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array, finite
from renderer.formats.m2.model import M2
from renderer.formats.m2.names import attachment_name
from renderer.game.model.dressing.items import Worn


class AttachmentPoint(NamedTuple):
    """A place on a model, such as a hand, that follows one of its bones."""

    name: str
    id: int
    number: int  # its index among the model's points
    bone: int  # -1: none
    position: Array

    def matrix(self, pose: Array) -> Array:
        """The transform from an attached model's space to its holder's, without the holder's scale."""
        matrix = np.eye(4, dtype=np.float32)
        matrix[:3, 3] = self.position
        return pose[self.bone] @ matrix if self.bone >= 0 else matrix


class Attached(NamedTuple):
    """A model on a point of another."""

    model: "gx.Model"
    point: AttachmentPoint
    worn: Worn | None = None  # the entry of the holder's outfit that brought it, if one did
    animation: int | None = None  # the number of the sequence that it plays; None is its default
    keeps_size: bool = False  # as a rider does. Otherwise it takes its holder's scale as well as its own.

    def scale_on(self, holder: "gx.Model") -> float:
        """Its scale in the space of its holder, before the holder's own scale."""
        return self.model.scale / holder.scale if self.keeps_size else self.model.scale


def attachment_points(m2: M2) -> list[AttachmentPoint]:
    """All the points of a model, by rising id."""
    records = m2.attachments
    bones = np.where(records["bone"] < len(m2.bones), records["bone"].clip(-1), -1).tolist()
    positions = finite(records["position"])
    return [
        AttachmentPoint(attachment_name(id), id, number, bones[number], positions[number])
        for number, id in enumerate(records["id"].tolist())
    ]


def find_point(m2: M2, wanted: int | str) -> AttachmentPoint:
    """The point with a name or an id. `HandRight`, `hand-right` and `right_hand` are the same."""
    points, words = attachment_points(m2), re.split(r"(?<=[a-z])[-_ ]+", str(wanted).strip().lower())
    spellings = {"".join(words), "".join(reversed(words))}
    for point in points:
        if spellings & {point.name.lower(), str(point.id)}:
            return point
    names = ", ".join(point.name for point in points) or "none"
    raise gx.GxError(f"there is no attachment point {wanted!r}; it has {names}")
