"""What is known of one picture. `draw_scene` fills it in step by step, and hands it down."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import EllipsisType
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from renderer.scene.camera import Camera
from renderer.scene.constants import NO_CONSTANTS, Constants
from renderer.scene.draw_list import DrawList
from renderer.scene.fog import Fog
from renderer.scene.layer import Layer
from renderer.scene.light import Light

if TYPE_CHECKING:  # a frame only carries these, from one part of the game to another
    from renderer.game.model.model import Model
    from renderer.game.sky.day_night import DayNight
    from renderer.game.sky.sky_draws import SkyState

BACKGROUND = (0.11, 0.12, 0.15, 1.0)
CLUTTER_DISTANCE = 70.0  # in yards: the client's `groundEffectDist`, at its default


@dataclass
class Location:
    """Where the camera is. A world's terrain and buildings fill it in."""

    in_scenery: bool = False  # whether the world has any terrain or buildings
    day_night: "DayNight | None" = None  # the map's lights
    interior: bool = False  # whether the camera is indoors
    outdoors_seen: bool = True  # False in a room with no way out in view: the ground is then not drawn
    sky_seen: bool = True  # False in one from which no sky can be seen either
    skybox: "Model | None" = None  # a building's, which takes the place of the sky
    liquid_type: int = 0  # of the liquid that the camera is in; 0 in air
    liquid_depth: float = 0.0  # how far the camera is below its surface
    under_water: bool = False  # whether that liquid is the scene's own Water
    ground: Sequence[float] | None = None  # the terrain's nearest point
    ground_distance: float = 0.0  # from the eye to that point
    tile: tuple[int, int] | None = None  # the column and row of the tile that it is over
    height_above_ground: float = math.inf  # below 0 under the terrain, and infinite over a hole or none
    in_building: bool = False  # whether the camera is in a room, which can be open to the sky
    room_id: int | None = None  # that room's id in the table of instances, if it is drawn
    sight: float = math.inf  # how far from the eye, on the level, a map's doodads are drawn

    def note_ground(self, eye: Sequence[float], point: Sequence[float]) -> None:
        """Offer a point of the ground. The one nearest to the eye is kept."""
        if (distance := math.dist(eye, point)) < self.ground_distance or self.ground is None:
            self.ground, self.ground_distance = point, distance


class Lighting(NamedTuple):
    """The light and fog of one picture."""

    lights: Sequence[Light] | None = None
    fog: Fog | None = None
    interior_fog: Fog | EllipsisType | None = ...  # of what stands indoors; `...` where that is `fog` too
    background: Sequence[float] = BACKGROUND
    sky: "SkyState | None" = None


@dataclass
class Frame:
    """One picture of a scene."""

    time: float
    camera: Camera
    size: tuple[int, int] | None = None  # None if it is not known, and the sides then cull nothing
    software: bool = False  # whether the driver rasterises on the CPU, where pixels cost more than draws
    doodad_distance: float = 1.0  # as in `Scene`
    view_distance: float | None = None  # likewise
    clutter_distance: float = CLUTTER_DISTANCE  # likewise
    may_reflect: bool = False  # whether water may have the scene drawn again, mirrored
    max_buffer_rows: float = math.inf  # the driver's limit for a Buffer
    is_mirrored: bool = False  # whether this is the picture's reflection in water
    picks: Literal["all", "solid", None] = None  # in the pass that picks, what it can find
    hidden: frozenset[str] = frozenset()  # the kinds of scenery that the world leaves out
    is_narrowed: bool = False  # whether `planes` hold no more than the surroundings of one pixel
    location: Location = field(default_factory=Location)
    lighting: Lighting = field(default_factory=Lighting)
    constants: Constants = NO_CONSTANTS  # for the shaders of all the instances, such as how dark the night is

    @cached_property
    def planes(self) -> NDArray[np.float64]:
        """The camera's frustum."""
        return self.camera.frustum()

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1] if self.size else 1.0

    def mirrored(self, camera: Camera) -> Self:
        """The same frame for the camera's image in water. Light and fog stay those of the real camera."""
        return replace(self, camera=camera, is_mirrored=True)

    def narrowed(self, x: int, y: int) -> Self:
        """The same frame, in which all that lies away from this pixel is culled."""
        (width, height), narrow = self.size or (1, 1), replace(self, is_narrowed=True)
        across, up, _, w = self.camera.projection(self.aspect) @ self.camera.precise_view
        # In pixels from the top left, times w. The planes are a pixel away on each side.
        column, row = (w + across) * width / 2, (w - up) * height / 2
        sides = np.array([column - (x - 1) * w, (x + 2) * w - column, row - (y - 1) * w, (y + 2) * w - row])
        narrow.planes = np.vstack([self.planes[:2], sides / np.linalg.norm(sides[:, :3], axis=1)[:, None]])
        return narrow


class FrameSource(ABC):
    """A value for `Scene.draws` that is given the whole Frame, and not only the time and the camera."""

    @abstractmethod
    def layers(self, frame: Frame) -> Sequence[Layer]:
        """The draws that the frame's camera can see, in the order of drawing."""

    @abstractmethod
    def __call__(self, time: float, camera: Camera) -> DrawList | Sequence[Layer]:
        """The same, for a caller that treats it as any other function of the time and the camera."""
