"""A player's place and facing, as a server's `.gps` command prints them."""

import math
import re
from dataclasses import dataclass
from typing import Self

from renderer import validate
from renderer.errors import GxError
from renderer.limits import MAX_COORDINATE
from renderer.scene.camera import Camera

EYE_HEIGHT = 2.0  # in yards, above the player's feet
_FOV, _NEAR, _FAR, _AHEAD = 60.0, 0.3, 20_000.0, 10.0

_NUMBER = r"[-+]?(?:[0-9]{1,40}(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]{1,3})?"
_LABELS = {"x": "X", "y": "Y", "z": "Z", "facing": "O|Orientation", "map_id": "Map"}


@dataclass(frozen=True)
class Gps:
    """Where a player's feet are, in yards. `facing` is in radians, from north (+X) toward west (+Y)."""

    x: float
    y: float
    z: float
    facing: float = 0.0
    map_id: int | None = None

    def __post_init__(self) -> None:
        for name in "x", "y", "z", "facing":
            value = validate.number(name, getattr(self, name), -MAX_COORDINATE, MAX_COORDINATE)
            validate.set_fields(self, **{name: value})
        if self.map_id is not None:
            validate.integer("map_id", self.map_id, 0)

    @classmethod
    def parse(cls, text: str) -> Self:
        """From what `.gps` prints, from `.go xyz X Y Z MAP FACING`, or from the bare numbers X Y Z FACING."""
        fields = {
            name: found[1]
            for name, label in _LABELS.items()
            if (
                found := re.search(
                    rf"\b(?:{label}):\s*({_NUMBER})", validate.instance("text", text, str), re.I
                )
            )
        }
        if not fields:
            words, names = text.replace(",", " ").lower().split(), ["x", "y", "z", "facing"]
            if words[:2] == [".go", "xyz"]:
                words, names = words[2:], ["x", "y", "z", "map_id", "facing"]
            if len(words) <= len(names) and all(re.fullmatch(_NUMBER, word) for word in words):
                fields = dict(zip(names, words, strict=False))
        map_id = fields.pop("map_id", None)
        if not fields.keys() >= {"x", "y", "z"} or not (map_id is None or map_id.isdecimal()):
            raise GxError(f"{text[:60]!r} is not a place; write X Y Z and the facing, or what .gps prints")
        return cls(
            **{name: float(word) for name, word in fields.items()}, map_id=int(map_id) if map_id else None
        )

    @classmethod
    def of(cls, camera: Camera, map_id: int | None = None) -> Self:
        """The player whose eye the camera is."""
        (x, y, z), (ahead_x, ahead_y, _) = validate.instance("camera", camera, Camera).eye, camera.target
        return cls(x, y, z - EYE_HEIGHT, math.atan2(ahead_y - y, ahead_x - x) % math.tau, map_id)

    def camera(self) -> Camera:
        """What that player sees, looking straight ahead."""
        x, y, z = self.x, self.y, self.z + EYE_HEIGHT
        target = x + _AHEAD * math.cos(self.facing), y + _AHEAD * math.sin(self.facing), z
        return Camera((x, y, z), target, fov=_FOV, near=_NEAR, far=_FAR)

    def __str__(self) -> str:
        place = f"X: {self.x:.1f} Y: {self.y:.1f} Z: {self.z:.1f} O: {self.facing:.2f}"
        return place if self.map_id is None else f"Map: {self.map_id} {place}"
