"""An M2 model with its skin and textures, ready to draw."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from threading import get_ident
from typing import Any, Final, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

import renderer as gx
from renderer import records, validate
from renderer.arrays import Array, box_of
from renderer.caches import BoundedCache
from renderer.errors import naming, warn
from renderer.files.folder import holding_listings
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.formats.m2.names import attachment_name
from renderer.game.model.animation import Animation
from renderer.game.model.as_sky import SkyModelDraws
from renderer.game.model.assembly import Assembly
from renderer.game.model.attachments import Attached, AttachmentPoint, find_point
from renderer.game.model.contents import Contents, bone_tracks
from renderer.game.model.definition import Choices, Definition, ModelFiles
from renderer.game.model.dressing.appearance import Appearance
from renderer.game.model.dressing.displays import model_of
from renderer.game.model.dressing.dress import Dressing
from renderer.game.model.dressing.equipment import Item, as_items
from renderer.game.model.dressing.outfit import listed
from renderer.game.model.edit_options import BatchChanges, EmitterChanges, RibbonChanges, added
from renderer.game.model.edits import Edits
from renderer.game.model.effects.effects import Effects
from renderer.game.model.effects.survey import flying_speed
from renderer.game.model.geosets import chosen_after, geoset_ids
from renderer.game.model.instancing.instances import Instances
from renderer.game.model.instancing.single import SingleModel
from renderer.game.model.loading import client_of
from renderer.game.model.opening import assemble, worn_models
from renderer.game.model.sequences import MOUNT
from renderer.game.model.showcase import showcase
from renderer.game.model.skeleton import facing
from renderer.game.model.textures import Supplied, by_slot, opened
from renderer.gx.m2_materials import M2Blend
from renderer.scene_options import SceneFields

FRONT = gx.Camera((100.0, 0.0, 0.0))
_MAX_KEPT = 32
_SADDLE = 0  # the attachment point of a rider


class Model(validate.ReadOnly):
    """An M2 model, made by `Model.open`. It never changes: each `with_` method gives a new one.

    Wherever an animation is asked for, give its name or the number of its sequence. None is the first Stand.

    | Attribute | Meaning |
    |---|---|
    | `path`, `version` | Its file, and the version of that file's format |
    | `client` | The client whose rules it follows |
    | `mesh` | All its vertices, at rest |
    | `animations` | The name of each sequence |
    | `attachment_points`, `attached` | The names of its points, and the models that hang on them |
    | `texture_types` | The types of the textures that the game supplies to it |
    | `geosets`, `all_geosets` | The ids of those that are shown, and of all that it has |
    | `display`, `displays` | Its display id or None, and all the ids that use its file |
    | `scale`, `opacity`, `particle_colors` | What the tables give that display |
    | `appearance`, `appearance_choices` | A character's choices or None, and the values that each can take |
    | `items`, `sheathed` | What it wears and holds, and whether its weapons are put away |
    """

    @validate.made_by("Model.open")
    def __init__(self, assembly: Assembly, attached: Iterable[Attached] = ()) -> None:
        """Of two models that are `attached` to one point, the later is kept."""
        definition = assembly.definition
        m2, outfit = definition.m2, definition.outfit
        self._assembly, self._contents = assembly, Contents(definition, assembly)
        self._search, self._choices = definition.search, definition.choices
        self.attached: Final[tuple[Attached, ...]] = tuple(
            {each.point.id: each for each in attached}.values()
        )
        self._sequences = definition.sequences.holding(each.point.id for each in self.attached)
        self._loaded_effects: dict[int, Effects] = {}
        self._singles = BoundedCache[tuple[int, int], SingleModel](_MAX_KEPT)  # for `add_to`, by thread
        self._framings = BoundedCache[object, Any](_MAX_KEPT)  # for `scene`
        self.path: Final = Path(str(definition.search.file))
        self.version: Final = m2.version
        self.client: Final = _client_for(assembly)
        self.mesh: Final[gx.Mesh] = assembly.drawn.skinned.mesh
        self.animations: Final[tuple[str, ...]] = definition.sequences.names
        self.texture_types: Final = frozenset(slot.type for slot in m2.textures) - {0}
        self.geosets: Final = definition.geosets
        self.all_geosets: Final = definition.geoset_ids
        self.appearance: Final = Appearance(**outfit.appearance) if outfit.appearance else None
        self.appearance_choices: Final = dict(outfit.appearance_choices)
        self.items: Final = definition.choices.dressing.items
        self.sheathed: Final = definition.choices.dressing.sheathed
        self.particle_colors: Final = outfit.particle_colors
        self.display: Final = outfit.display
        self.displays: Final = outfit.displays
        self.scale: Final = outfit.scale
        self.opacity: Final = outfit.opacity
        self.attachment_points: Final = tuple(map(attachment_name, m2.attachments["id"].tolist()))
        self._is_made = True

    @classmethod
    @holding_listings()
    def open(
        cls,
        source: SourceLike | None = None,
        *,
        data: DataLike = (),
        display: int | None = None,
        appearance: Appearance | None = None,
        textures: Supplied | None = None,
        geosets: Iterable[int] = (),
        items: Iterable[Item | int] = (),
        sheathed: bool = False,
    ) -> Self:
        """Read a model from disk or from `data`, and dress it as the game's tables say.

        `display` is a creature's display id, which needs no `source`; 0 leaves the creature tables out.
        `appearance` is a character's choices, and `items` are as in `with_items`. `textures`, as in
        `with_textures`, and `geosets` outrank the tables.
        """
        data = gx.Files.of(data)
        search = Search.of(model_of(display, data) if source is None else source, data)
        given, files = opened(textures or {}, search.data, search.note), ModelFiles.open(search)
        with naming(search.file):
            slots = by_slot(files.m2, given, any_type=True)
        dressing = Dressing(display, appearance, as_items(items), bool(sheathed))
        definition = Definition(files, Choices(dressing, slots, geoset_ids(geosets)))
        model = cls(assemble(definition), worn_models(definition))
        for unused in sorted({key for key in given if isinstance(key, int)} - model.texture_types):
            warn("unused-texture", f"it has no texture of type {unused}", search.file, unused)
        return model

    @property
    def batches(self) -> tuple[records.Batch, ...]:
        """Its draws, whether shown or not."""
        return self._contents.batches

    @property
    def textures(self) -> tuple[records.TextureSlot, ...]:
        """The texture slots that its batches and effects name by number."""
        return self._contents.textures

    @property
    def sequences(self) -> tuple[records.Sequence, ...]:
        """A record for each of `animations`."""
        return self._assembly.definition.sequences.records

    @property
    def bones(self) -> tuple[records.Bone, ...]:
        """Its skeleton."""
        return self._contents.bones

    @property
    def attachments(self) -> tuple[records.Attachment, ...]:
        """A record for each of `attachment_points`."""
        return self._contents.attachments

    @property
    def cameras(self) -> tuple[records.Camera, ...]:
        """Those that `scene(camera=N)` looks through."""
        return self._contents.cameras

    @property
    def emitters(self) -> tuple[records.Emitter, ...]:
        """Its sources of particles."""
        return self._contents.emitters

    @property
    def ribbons(self) -> tuple[records.Ribbon, ...]:
        """The strips that its bones leave behind."""
        return self._contents.ribbons

    @property
    def missing_files(self) -> tuple[records.MissingFile, ...]:
        """The files that it needs as it is dressed, and that were not found."""
        return self._contents.missing_files

    def bone_tracks(self, animation: int | str | None = None) -> tuple[records.BoneTracks, ...]:
        """The keys of each bone in an animation."""
        return bone_tracks(self._keys_of(animation))

    def batch_values(self, animation: int | str | None = None, time: float = 0.0) -> records.BatchValues:
        """The colour and the texture matrices of each batch at a time."""
        return self._contents.batch_values(self._keys_of(animation), validate.number("time", time))

    def with_display(self, display: int) -> Self:
        """The same model as another of its `displays`. All else that was chosen or attached stays."""
        return self._dressed(display=display)

    def with_appearance(self, appearance: Appearance) -> Self:
        """The same character with the choices that `appearance` makes. Its earlier choices stay."""
        chosen = validate.instance("appearance", appearance, Appearance)._chosen()
        return self._dressed(appearance=replace(self._choices.dressing.appearance or Appearance(), **chosen))

    def with_items(self, items: Iterable[Item | int], *, sheathed: bool | None = None) -> Self:
        """The same model with these in place of its `items`. A plain number is an item id."""
        return self._dressed(
            items=as_items(items), sheathed=self.sheathed if sheathed is None else bool(sheathed)
        )

    def with_textures(self, textures: Supplied) -> Self:
        """The same model with other textures. A key is a type, a slot such as "slot2", or a file name."""
        given = opened(textures, self._search.data, self._search.note)
        with naming(self.path):
            slots = by_slot(self._assembly.definition.files.m2, given)
        return self._with_choices(textures={**self._choices.textures, **slots})

    def with_geosets(self, show: Iterable[int] = (), *, hide: Iterable[int] = ()) -> Self:
        """The same model with other geosets. Each of `show` takes the place of the others of its group."""
        shown, hidden, choices = geoset_ids(show), geoset_ids(hide), self._choices
        if unknown := (shown | hidden) - self.all_geosets:
            known = listed(self.all_geosets, most=200)
            raise gx.GxError(f"there is no geoset {listed(unknown)}; it has {known}", self.path)
        return self._with_choices(
            geosets=chosen_after(choices.geosets, shown),
            hidden_geosets=choices.hidden_geosets - shown | hidden,
        )

    def with_batch(self, number: int, **changes: Unpack[BatchChanges]) -> Self:
        """The same model with one of its `batches` changed, which draws as if its file said so."""
        return self._with_edits(batches={number: changes})

    def with_emitter(self, number: int, **changes: Unpack[EmitterChanges]) -> Self:
        """The same model with one of its `emitters` changed. A value holds through every animation."""
        return self._with_edits(emitters={number: changes})

    def with_ribbon(self, number: int, **changes: Unpack[RibbonChanges]) -> Self:
        """The same model with one of its `ribbons` changed."""
        return self._with_edits(ribbons={number: changes})

    def with_attached(self, model: Model, point: int | str, *, animation: int | str | None = None) -> Self:
        """The same model with another on an attachment point, in place of any that hung there."""
        number = validate.instance("model", model, Model)._animation_number(animation)
        return self._with_attached(
            Attached(model, self._point(point), animation=None if animation is None else number)
        )

    def with_rider(self, rider: Model) -> Self:
        """The same model as a mount. The rider sits, keeps its own size, and sheathes its weapons."""
        if validate.instance("rider", rider, Model).items and not rider.sheathed:
            rider = rider._dressed(sheathed=True)
        if _SADDLE not in [point.id for point in self.attachments]:
            raise gx.GxError(
                f"it cannot be ridden: it has no seat, which is attachment point {_SADDLE}", self.path
            )
        ids = rider._sequences.ids
        sitting = ids.index(MOUNT) if MOUNT in ids else None
        return self._with_attached(Attached(rider, self._point(_SADDLE), animation=sitting, keeps_size=True))

    def _with_attached(self, attached: Attached) -> Self:
        return type(self)(self._assembly, (*self.attached, attached))

    def _with_stand_ins(self) -> Self:
        """The same model with grey shapes for the glows, particles and ribbons that lack their textures."""
        return self._with_choices(stand_ins=True)

    def _with_edits(self, **edits: Edits) -> Self:
        """The same model with more edits to its "batches", "emitters" or "ribbons"."""
        definition = self._assembly.definition
        with naming(self.path):
            changes: dict[str, Any] = {kind: added(definition, kind, each) for kind, each in edits.items()}
        return self._with_choices(**changes)

    def _with_choices(self, *, stand_ins: bool = False, **changes: Any) -> Self:
        """The same model in the same outfit, with some of its `Choices` changed."""
        own = self._assembly.definition
        definition = Definition(own.files, replace(own.choices, **changes), own.outfit)
        other = type(self)(assemble(definition, self._assembly, stand_ins=stand_ins), self.attached)
        if changes.keys() == {"batches"}:
            other._loaded_effects = self._loaded_effects
        return other

    def _dressed(self, **changes: Any) -> Self:
        """The same model dressed anew from the tables. What the user attached outranks what it then wears."""
        own = self._assembly.definition
        definition = Definition(
            own.files, replace(own.choices, dressing=own.choices.dressing._replace(**changes))
        )
        by_user = (each for each in self.attached if not each.worn)
        return type(self)(
            assemble(definition, self._assembly), (*worn_models(definition, self.attached), *by_user)
        )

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
        self, animation: int | str | None = None, time: ArrayLike = 0.0, camera: gx.Camera = FRONT
    ) -> NDArray[np.float32]:
        """(bones, 4, 4): each bone's skinning matrix. Billboards face the camera.

        An array of times gives a pose for each.
        """
        towards = facing(validate.instance("camera", camera, gx.Camera).view)
        times = validate.array("time", time) if np.ndim(time) else validate.number("time", time)
        return self._keys_of(animation).bones(times, towards)

    def bounds(self, animation: int | str | None = None) -> NDArray[np.float64]:
        """(2, 3): the low and high corner of a box that holds all that it draws throughout an animation."""
        instances = Instances()
        instances.add(self, animation=animation)
        return box_of(instances.points(0.0))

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
        or grow at 0 starts when most of it is visible. With no `animation`, a model whose Stand shows
        nothing plays the first animation that shows something. The model leaves the trail that it would
        at `speed`, in yards a second; by default only a missile does. A `still` scene with no `time` is
        for one picture, so a model that roams is framed where it is then, and not along its whole way.
        Given a `camera`, a `time` and an `animation`, it is quickest, since nothing is left to choose.
        """
        return showcase(self, animation, size, angle, camera, turntable, time, speed, still, fields)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with empty caches."""
        return vars(self) | {"_singles": BoundedCache(_MAX_KEPT), "_framings": BoundedCache(_MAX_KEPT)}

    def __repr__(self) -> str:
        return f"<Model {self.path.name!r}, version {self.version}, {len(self.animations)} animations>"

    def _point(self, point: int | str) -> AttachmentPoint:
        with naming(self.path):
            return find_point(self._assembly.m2, point)

    @property
    def _scaling(self) -> Array:
        """`scale` as a matrix."""
        return np.diag(np.array([self.scale] * 3 + [1], np.float32))

    def _animation(self, number: int) -> Animation:
        """The keys of a sequence."""
        return self._sequences[number]

    def _keys_of(self, animation: int | str | None) -> Animation:
        """The same, for an animation as a user names it."""
        return self._sequences[self._sequences.number(animation)]

    def _effects(self, sequence: int) -> Effects:
        """The particles and ribbons of a sequence."""
        if sequence not in self._loaded_effects:
            self._loaded_effects[sequence] = Effects(self._assembly.effects, self._animation(sequence))
        return self._loaded_effects[sequence]

    def _flying_speed(self, sequence: int) -> float:
        return flying_speed(self._effects(sequence), self.path.name, self.animations)

    def _as_sky(self, *, additive: bool = False) -> SkyModelDraws:
        return SkyModelDraws(self, additive=additive)

    def _dependents(self) -> list[Model]:
        """The models that are drawn because this one is."""
        return [
            *(each.model for each in self.attached),
            *filter(None, self._assembly.effects.models.values()),
        ]

    def _animation_number(self, animation: int | str | None) -> int:
        """The number of the sequence that a name or number stands for."""
        return self._sequences.number(animation)


def _client_for(assembly: Assembly) -> gx.Client:
    """Version 272 lasted from Cataclysm into Legion, and converted models keep Legion's blend mode."""
    blends = {each.mode for each in assembly.drawn.batches} | assembly.effects.blends
    return gx.Client.LEGION if M2Blend.BlendAdd in blends else client_of(assembly.m2)
