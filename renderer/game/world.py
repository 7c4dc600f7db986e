"""Placed things, kept from frame to frame."""

from __future__ import annotations

import pathlib
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, Unpack, overload

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import validate
from renderer.game.model.instancing.instances import Instances
from renderer.game.model.instancing.placements import Path, PlacementOptions, Placements, Transforms, as_stack
from renderer.game.model.lights import studio_lights
from renderer.game.scenery import Placed, Scenery
from renderer.game.sky.sky import Sky, sky_fields
from renderer.scene.frame import Frame, FrameSource
from renderer.scene.layer import GROUND, LIQUID, PHASES
from renderer.scene.scene import FallbackLights, FromSky
from renderer.scene_options import SceneOptions, scene_with

if TYPE_CHECKING:
    from renderer.game.sky.daylight import Daylight
    from renderer.game.terrain.placed_terrains import PlacedTerrains
    from renderer.game.terrain.tile_object import TileObject

S = TypeVar("S", bound=Scenery)
P = TypeVar("P", bound=Placed, covariant=True)

_OPEN_LOOP = 10.0  # the seconds of a scene in which something moves that has no loop of its own
# What can be hidden, with the `source` of its layers. Doodads and buildings are instances, and have none.
_HIDEABLE = {"ground": GROUND, "liquids": LIQUID, "doodads": None, "buildings": None}


class Placeable(Protocol[P]):
    """What `World.add` takes besides a Model: a Building or a Terrain."""

    def _place_in(self, world: World, transform: NDArray[np.float64], /) -> P: ...


class World(validate.FixedAttributes):
    """Models, buildings and terrain in their places. Its scene culls, poses and sorts them as a whole."""

    def __init__(self) -> None:
        self._instances = Instances()
        self._placed: dict[Placed, None] = {}
        self._scenery: list[Scenery] = []
        self._shared: dict[object, Any] = {}
        self._hidden = frozenset[str]()
        self._terrains: PlacedTerrains | None = None  # the first terrain that is added sets it

    @overload
    def add(
        self,
        thing: gx.Model,
        transforms: Transforms | Path | None = None,
        **options: Unpack[PlacementOptions],
    ) -> Placements: ...

    @overload
    def add(
        self,
        thing: Placeable[P],
        transforms: None = None,
        *,
        doodad_set: int | str | Iterable[int | str] = ...,
        portals: bool = ...,
        in_terrain: bool = ...,
        tiles: Iterable[Sequence[int]] | None = ...,
        zones: bool = ...,
    ) -> P: ...

    @overload
    def add(
        self,
        thing: Placeable[Placed],
        transforms: Transforms,
        *,
        doodad_set: int | str | Iterable[int | str] = ...,
        portals: bool = ...,
        in_terrain: bool = ...,
        tiles: Iterable[Sequence[int]] | None = ...,
        zones: bool = ...,
    ) -> Any: ...

    def add(self, thing: Any, transforms: Any = None, **options: Any) -> Any:
        """Place a Model, Building or Terrain at one transform, or at each of (n, 4, 4).

        A model gives `Placements`. Its options are `animation` and `once`, as in `Placements.play`, and the
        first values of the arrays; its transforms may be a function of time. A building or terrain gives its
        placement, or a list of them for (n, 4, 4).
        """
        if isinstance(thing, gx.Model):
            validate.refuse_other_keywords("World.add for a Model", options, PlacementOptions.__annotations__)
            return self._instances.add(thing, transforms, **options)
        if not hasattr(thing, "_place_in"):
            raise validate.wrong("what is added to a World", "a Model, a Building or a Terrain", thing)
        if options:
            known = validate.keywords_of(thing._place_in)
            validate.refuse_other_keywords(f"World.add for a {type(thing).__name__}", options, known)

        placed = [thing._place_in(self, transform, **options) for transform in as_stack(transforms)]
        self._placed.update(dict.fromkeys(placed))
        self._scenery += [each for each in placed if isinstance(each, Scenery)]
        return placed if np.ndim(transforms) == 3 else placed[0]

    def remove(self, placed: Placements | Placed | TileObject | Sequence[Placed | TileObject]) -> None:
        """Take out what `add` gave, with all that belongs to it, or a doodad or building of a tile."""
        if isinstance(placed, list | tuple):
            for each in placed:
                self.remove(each)
        elif self._terrains and self._terrains.has(placed):
            placed.visible = False
        elif isinstance(placed, Placements) and self._instances.has(placed):
            self._instances.remove(placed)
        elif isinstance(placed, Placed) and placed in self._placed:
            del self._placed[placed]
            self._scenery = [each for each in self._scenery if each is not placed]
            placed._leave()
        else:
            wanted = "something that `add` gave and that is still here"
            raise validate.wrong("what is removed", wanted, placed)

    def scene(self, camera: gx.Camera | None = None, **options: Unpack[SceneOptions]) -> gx.Scene:
        """A scene that draws the world as it is at each frame. With no camera it shows everything.

        With scenery, an `hour` or a `sky` it is outdoors, at noon by default. Else it has the studio lights.
        """
        moving = self._placed or self._instances.has_paths
        sky = Sky()._changed(needs_scenery=True) if self._placed else None
        scene = gx.Scene(
            WorldDraws("draws", sky, self),
            camera,
            world=self,
            sky=sky,
            **sky_fields(sky, self),
            bounds=self.points,
            duration=max(_OPEN_LOOP if moving else 0.0, self._instances.longest_loop()),
        )
        scene = scene_with(scene, options)
        camera = scene.camera_in_use()
        if "lights" not in options and (scene.sky is None or scene.sky._needs_scenery):
            scene.lights = FallbackLights(studio_lights(camera))
        return scene

    def points(self, time: float = 0.0) -> NDArray[np.float64]:
        """(n, 3) points whose hull holds all that is placed, for `Camera.framing`."""
        return np.concatenate([self._instances.points(time), *(each._points() for each in self._placed)])

    def tile_objects(self, tile: Sequence[int]) -> list[TileObject]:
        """The buildings and doodads of the tile with this column and row. It need not be loaded."""
        if self._terrains is None:
            raise gx.GxError("the world has no tiles")
        return self._terrains.tile_objects(tile)

    @property
    def edited(self) -> list[TileObject]:
        """The doodads and buildings of tiles that have been moved, tinted or removed."""
        return list(self._terrains.objects.edited.values()) if self._terrains else []

    @property
    def hidden(self) -> frozenset[str]:
        """The kinds of scenery that are left out: any of "ground", "liquids", "doodads" and "buildings"."""
        return self._hidden

    @hidden.setter
    def hidden(self, kinds: Iterable[str]) -> None:
        given = [kinds] if isinstance(kinds, str) or not isinstance(kinds, Iterable) else list(kinds)
        for kind in given:
            if not isinstance(kind, str) or kind not in _HIDEABLE:
                raise validate.wrong("what is hidden", f"one of {', '.join(_HIDEABLE)}", kind)
        self._hidden = frozenset(given)
        for scenery in self._shared.values():
            scenery._hide(self._hidden)

    def cast_ray(self, start: validate.Floats, direction: validate.Floats) -> gx.Pick | None:
        """Where a ray first meets the visible side of the ground, or None. It goes through holes."""
        return self._terrains.cast_ray(start, direction) if self._terrains else None

    def _reload(self, changed: set[pathlib.Path]) -> bool:
        """For the viewer, whose world is one map. False means that the world must be made again."""
        return len(self._placed) == 1 and next(iter(self._placed))._reload(changed)

    def _shared_scenery(self, kind: Callable[[World], S]) -> S:
        """The one `kind(world)` of this world, such as the one that has all its buildings."""
        if kind not in self._shared:
            made = kind(self)  # which may ask for another kind, and that one must come first
            made._hide(self._hidden)
            self._shared[kind] = made
        shared: S = self._shared[kind]
        return shared

    # Its part in the steps of a frame. What is shared comes last, since terrain adds buildings as it loads.

    def _locate(self, frame: Frame) -> None:
        frame.location.in_scenery, frame.hidden = bool(self._placed), self._hidden
        for scenery in self._scenery:
            scenery._locate(frame)
        for scenery in reversed(self._shared.values()):  # each can add to those that it has asked for
            scenery._locate(frame)
        if "liquids" in self._hidden:
            frame.location.liquid_type, frame.location.liquid_depth = 0, 0.0

    def _sky_for(self, sky: Sky | None) -> Sky | None:
        if self._placed:
            return sky or _DEFAULT_SKY
        return None if sky and sky._needs_scenery else sky

    def _fogs(self, frame: Frame, daylight: Daylight, fogs: gx.FogInfo) -> gx.FogInfo:
        for scenery in (*self._scenery, *self._shared.values()):
            fogs = scenery._fogs(frame, daylight, fogs)
        return fogs

    def _layers(self, frame: Frame) -> list[gx.Layer]:
        layers = [layer for each in (*self._scenery, *self._shared.values()) for layer in each._layers(frame)]
        if hidden := [_HIDEABLE[kind] for kind in self._hidden if _HIDEABLE[kind]]:
            layers = [layer for layer in layers if layer.source not in hidden]
        layers += self._instances.layers(frame)
        layers += [layer for each in self._scenery for layer in each._late_layers(frame)]
        return [layer for phase in PHASES for layer in layers if layer.phase == phase]

    def _client(self) -> gx.Client | None:
        """Models alone are drawn as the newest of their clients would draw them."""
        return None if self._placed else self._instances.newest_client()


_DEFAULT_SKY = Sky()


class WorldDraws(FromSky, FrameSource):
    """The `draws` of a world's scene. They need the sky too, for the colours of liquids and lit windows."""

    def layers(self, frame: Frame) -> Sequence[gx.Layer]:
        return self.world._layers(frame) if self.world else ()

    def __call__(self, *time_and_camera: Any) -> Any:
        return gx.Scene(self, world=self.world, sky=self.sky, fog=self).layers_at(*time_and_camera)
