"""An M2 model with its skin and textures, ready to draw."""

from collections.abc import Iterable, Sequence
from copy import copy
from difflib import get_close_matches
from pathlib import Path
from threading import get_ident
from typing import Any, Final, Self, Unpack

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import validate
from renderer.caches import BoundedCache
from renderer.errors import naming
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.names import attachment_name, sequence_names
from renderer.game.model.animation import Animation
from renderer.game.model.as_sky import SkyModelDraws
from renderer.game.model.assembly import Assembly, Choices
from renderer.game.model.attachments import Attached, AttachmentPoint, find_point
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.displays import model_of
from renderer.game.model.effects.effects import Effects
from renderer.game.model.effects.survey import flying_speed
from renderer.game.model.instancing.instances import Instances
from renderer.game.model.instancing.single import SingleModel
from renderer.game.model.loading import client_of
from renderer.game.model.opening import open_model
from renderer.game.model.showcase import showcase
from renderer.game.model.skeleton import Skeleton, facing
from renderer.game.model.textures import Supplied, opened
from renderer.gx.m2_materials import M2Blend
from renderer.scene_options import SceneFields

ClientLike = gx.Client | int | str | None  # None: the model's own
FRONT = gx.Camera((100.0, 0.0, 0.0))
_MAX_KEPT = 32


class Model(validate.ReadOnly):
    """Made by `Model.open`. An animation is a name, or the number of a sequence; None is the first Stand."""

    def __init__(self, assembly: Assembly, search: Search) -> None:
        m2, outfit = assembly.m2, assembly.outfit
        self._search = search
        self._skeleton = Skeleton(m2.bones, m2.depths)
        self._loaded: dict[int, Animation] = {}
        self._singles = BoundedCache[tuple[int, int], SingleModel](_MAX_KEPT)  # for `add_to`, by thread
        self._framings = BoundedCache[object, Any](_MAX_KEPT)  # for `scene`
        self._take(assembly)
        self.path, self.version = Path(str(search.file)), m2.version
        self.animations = tuple(sequence_names(sequence.id for sequence in m2.sequences))
        self.texture_types = frozenset(slot.type for slot in m2.textures) - {0}
        self.geosets: Final = assembly.geosets
        self.particle_colors: Final = outfit.particle_colors
        self.display: Final = outfit.display
        self.displays: Final = outfit.displays
        self.scale: Final = outfit.scale
        self.opacity: Final = outfit.opacity
        self.attachment_points = tuple(map(attachment_name, m2.attachments["id"].tolist()))
        self.attached: Final[tuple[Attached, ...]] = ()
        self._is_made = True

    @classmethod
    def open(
        cls,
        source: "SourceLike | None" = None,
        *,
        data: DataLike = (),
        display: int | None = None,
        appearance: Appearance | None = None,
        textures: Supplied | None = None,
        geosets: Iterable[int] = (),
    ) -> Self:
        """Read a model from disk or from `data`, and dress it as the game's tables say.

        `display` is a creature's display id, which needs no `source`; 0 leaves the creature tables out.
        `appearance` is a character's choices. `textures`, by type, and `geosets` outrank the tables.
        """
        data = gx.Files.of(data)
        search = Search.of(model_of(display, data) if source is None else source, data)
        given = opened(textures or {}, search.data, search.note)
        if not isinstance(geosets, Iterable):
            raise validate.wrong("geosets", "a list of ids", geosets)
        chosen = frozenset(validate.integer("a geoset", id, 0) for id in geosets)
        return open_model(cls, search, Choices(display, appearance, given, chosen))

    def with_display(self, display: int) -> Self:
        """The same model as another of its `displays`. All else that was chosen or attached stays."""
        other = open_model(type(self), self._search, self._assembly.choices._replace(display=display))
        for each in self.attached:
            other = other if each.worn else other.with_attached(each.model, each.point.id)
        return other

    def with_textures(self, textures: Supplied) -> Self:
        """The same model with other textures of some types. The two share their mesh and animations."""
        other = copy(self)
        other._take(self._assembly.with_textures(opened(textures, self._search.data)))
        return other

    def _with_stand_ins(self) -> Self:
        """The same model with grey shapes for the glows, particles and ribbons that lack their textures."""
        other = copy(self)
        other._take(self._assembly.with_stand_ins())
        return other

    def with_attached(self, model: "Model", point: int | str) -> Self:
        """The same model with another on an attachment point, in place of any that hung there."""
        other, attached = copy(self), Attached(validate.instance("model", model, Model), self._point(point))
        kept = (each for each in self.attached if each.point.id != attached.point.id)
        validate.set_fields(other, attached=(*kept, attached))
        return other

    def attachment(
        self,
        point: int | str,
        animation: int | str | None = None,
        time: float = 0.0,
        camera: gx.Camera = FRONT,
    ) -> NDArray[np.float32]:
        """(4, 4): the transform of what hangs on a point, for this model at the origin and at its `scale`."""
        pose = self.pose(animation, time, camera)
        matrix: NDArray[np.float32] = self._scaling @ self._point(point).matrix(pose)
        return matrix

    def duration(self, animation: int | str | None = None) -> float:
        """The seconds after which the animation and its effects repeat; 0 if nothing moves."""
        return self._effects(self._animation_number(animation)).loop

    def pose(
        self, animation: int | str | None = None, time: float = 0.0, camera: gx.Camera = FRONT
    ) -> NDArray[np.float32]:
        """(bones, 4, 4): where each bone takes the vertices that follow it. Billboards face the camera."""
        towards = facing(validate.instance("camera", camera, gx.Camera).view)
        playing = self._animation(self._animation_number(animation))
        return playing.bones(validate.number("time", time), towards)

    def bounds(self, animation: int | str | None = None) -> NDArray[np.float64]:
        """(2, 3): the low and high corner of a box that holds all that it draws throughout an animation."""
        instances = Instances()
        instances.add(self, animation=animation)
        points = instances.points(0.0)
        return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else np.zeros((2, 3))

    def add_to(
        self,
        draws: gx.DrawList,
        transform: validate.MatrixLike = None,
        *,
        animation: int | str | None = None,
        time: float = 0.0,
        camera: gx.Camera = FRONT,
    ) -> range:
        """Append the model's draws and return their numbers. Billboards and sorting follow the camera."""
        first = len(validate.instance("draws", draws, gx.DrawList))
        key = get_ident(), self._animation_number(animation)
        # It draws a copy of the model, so that the two do not keep each other alive.
        single = self._singles.get(key) or self._singles.put(key, SingleModel(copy(self), key[1]))
        ordered = single.standalone(
            validate.number("time", time),
            validate.instance("camera", camera, gx.Camera),
            validate.IDENTITY if transform is None else validate.matrix("transform", transform),
        )
        for draw in ordered:
            draws.add(*draw)
        return range(first, len(draws))

    def scene(
        self,
        animation: int | str | None = None,
        *,
        size: Sequence[int] | None = None,
        angle: Sequence[float] | None = None,
        camera: gx.Camera | int | None = None,
        turntable: bool = False,
        time: float | None = None,
        speed: float | None = None,
        still: bool = False,
        **fields: Unpack[SceneFields],
    ) -> gx.Scene:
        """The model, framed and lit. `angle` is azimuth and elevation; `camera=N` picks one of its own.

        Its own cameras and lights stand as they do at `time`. With no `time`, a model that has yet to fade in
        or grow at 0 starts its loop where it is fullest. With no `animation`, a model whose Stand shows
        nothing plays the first animation that shows something. The model leaves the trail that it would
        at `speed`, in yards a second; by default only a missile does. A `still` scene with no `time` is
        for one picture, so a model that roams is framed where it is then, and not along its whole way.
        """
        return showcase(self, animation, size, angle, camera, turntable, time, speed, still, fields)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with none of what was kept for drawing this one."""
        return vars(self) | {"_singles": BoundedCache(_MAX_KEPT), "_framings": BoundedCache(_MAX_KEPT)}

    def __repr__(self) -> str:
        return f"<Model {self.path.name!r}, version {self.version}, {len(self.animations)} animations>"

    @property
    def mesh(self) -> gx.Mesh:
        """All its vertices, at rest."""
        return self._assembly.drawn.skinned.mesh

    @property
    def client(self) -> gx.Client:
        """The client whose rules it follows."""
        return self._client

    def _take(self, assembly: Assembly) -> None:
        self._assembly = assembly
        self._loaded_effects: dict[int, Effects] = {}
        # Version 272 lasted from Cataclysm into Legion, and converted models keep the newer blend mode.
        newer = any(each.blend is gx.EGxBlend.BlendAdd for each in assembly.drawn.batches)
        newer = newer or M2Blend.BlendAdd in assembly.effects.blends
        self._client = gx.Client.LEGION if newer else client_of(assembly.m2)

    def _point(self, point: int | str) -> AttachmentPoint:
        with naming(self.path):
            return find_point(self._assembly.m2, point)

    @property
    def _scaling(self) -> Array:
        """`scale` as a matrix."""
        return np.diag(np.array([self.scale] * 3 + [1], np.float32))

    def _animation(self, number: int) -> Animation:
        """The keys of a sequence."""
        if number not in self._loaded:
            self._loaded[number] = Animation(self._assembly.m2, self._skeleton, number, self._search)
        return self._loaded[number]

    def _effects(self, sequence: int) -> Effects:
        """The particles and ribbons of a sequence."""
        if sequence not in self._loaded_effects:
            self._loaded_effects[sequence] = Effects(self._assembly.effects, self._animation(sequence))
        return self._loaded_effects[sequence]

    def _flying_speed(self, sequence: int) -> float:
        return flying_speed(self._effects(sequence), self.path.name, self.animations)

    def _as_sky(self, *, additive: bool = False) -> SkyModelDraws:
        return SkyModelDraws(self, additive=additive)

    def _dependents(self) -> list["Model"]:
        """The models that are drawn because this one is."""
        return [
            *(each.model for each in self.attached),
            *filter(None, self._assembly.effects.models.values()),
        ]

    def _animation_number(self, animation: int | str | None) -> int:
        """The number of the sequence that a name or number stands for."""
        if animation is None:
            return self.animations.index("Stand") if "Stand" in self.animations else 0
        wanted = str(animation).strip().lower()
        for number, name in enumerate(self.animations):
            if wanted in (name.lower(), str(number)):
                return number
        near = get_close_matches(wanted.title(), self.animations, 3)
        some = dict.fromkeys([*near, *self.animations[:12]])
        rest = f" and {more} more that `gxr info` lists" if (more := len(self.animations) - len(some)) else ""
        raise gx.GxError(
            f"there is no animation {animation!r}; it has {', '.join(some) or 'none'}{rest}", self.path
        )
