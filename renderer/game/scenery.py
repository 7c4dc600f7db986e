"""How a building or terrain takes part in a World's frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

import renderer as gx

if TYPE_CHECKING:
    from renderer.game.sky.day_night import DayNight
    from renderer.game.sky.daylight import Daylight


@dataclass
class Frame:
    """What is known of one picture. The world fills it in the order of `Scenery`'s methods."""

    time: float
    camera: gx.Camera
    hour: float

    # `Scenery.locate` sets these.
    day_night: "DayNight | None" = None  # the map's lights; None: the built-in day
    interior: bool = False  # whether the camera is indoors
    floor: float = math.inf  # how far below the camera its room's floor is; the nearest building counts
    drop: float = math.inf  # likewise of the terrain, which keeps the camera out of any room beneath
    outdoors_seen: bool = True  # False in a room with no way out in view: the ground is then not drawn
    sky_seen: bool = True  # False in one from which no sky can be seen either
    liquid_type: int = 0  # of the liquid that the camera is in; 0 in air
    liquid_depth: float = 0.0  # how far the camera is below its surface
    skybox: "gx.Model | None" = None  # a building's, which takes the place of the sky
    ground: Sequence[float] | None = None  # the terrain's nearest point; see `note_ground`
    sight: float = math.inf  # how far one can see before the loaded tiles end

    # The world then sets these, and `Scenery.change_fog` may replace the fog.
    daylight: "Daylight" = field(init=False)
    fogs: gx.FogInfo = field(init=False)

    def note_ground(self, point: Sequence[float]) -> None:
        """Name a point of the ground. Far from the nearest, fog draws back and the light is that point's."""
        if self.ground is None or math.dist(point, self.camera.eye) < math.dist(self.ground, self.camera.eye):
            self.ground = point

    def fog(self, interior: bool) -> gx.Fog | None:
        """The fog on what stands indoors, or outdoors. The outdoor one is the scene's."""
        return self.fogs.choose(interior=interior, underwater=self.liquid_type > 0)


class SceneryLayers(NamedTuple):
    """What scenery draws in one frame. A layer takes the scene's light and fog unless it has its own."""

    opaque: Sequence["gx.Layer"] = ()
    liquids: Sequence["gx.Layer"] = ()
    # Each comes with its distance from the eye, by which it is sorted among the models' blended draws.
    blended: Sequence[tuple[float, "gx.Layer"]] = ()


class Scenery:
    """A building or terrain in its place in a world. A subclass overrides the methods that it needs.

    For each frame the world calls `locate` on all scenery, then `change_fog`, then `layers`, each in the
    order of adding, and only then culls the models. So `layers` is the place to set its doodads' `visible`.
    Any of them may add to the world and remove from it: scenery added then still gets the call under way.
    """

    def locate(self, frame: Frame) -> None:
        """Say in the frame where the camera is. It may be called more than once for a picture."""

    def change_fog(self, frame: Frame) -> None:
        """Replace `frame.fogs`, where this scenery has fog of its own for the camera's place."""

    def layers(self, frame: Frame) -> SceneryLayers:
        """The draws that the frame's camera can see."""
        return SceneryLayers()

    def points(self) -> NDArray[np.floating[Any]]:
        """(n, 3) points in the world whose hull holds it, for framing a camera."""
        return np.empty((0, 3))

    def leave(self) -> None:
        """Called by `World.remove`: remove what this scenery added to the world."""


@runtime_checkable
class Placeable(Protocol):
    """What `World.add` takes besides a Model: a Building or a Terrain."""

    def place_in(
        self, world: "gx.World", transform: NDArray[np.float64], /, *_: Any, **options: Any
    ) -> Scenery:
        """Make one placement, and add its doodads to the world. `options` are those given to `World.add`."""
