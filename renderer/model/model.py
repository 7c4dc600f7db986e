"""An M2 model with its skin and textures, ready to draw."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from difflib import get_close_matches
from functools import partial
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import checks
from renderer.errors import naming, warn
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.files.textures import shared_texture
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.names import attachment_name, sequence_names
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.model import cameras, framing, lights
from renderer.model.animation import Animation
from renderer.model.assembly import Assembly, Choices, assemble, worn_files
from renderer.model.attachments import Attached, AttachmentPoint, find_point, swept
from renderer.model.draw_order import OrderedDraw
from renderer.model.dressing.appearance import Appearance
from renderer.model.dressing.displays import model_of
from renderer.model.effects import lone
from renderer.model.effects.effects import Effects
from renderer.model.effects.survey import FROM_THE_SIDE, flight, flying_speed, with_effects
from renderer.model.loading import client_of
from renderer.model.search import missing_anim
from renderer.model.skeleton import Skeleton, facing
from renderer.model.textures import Opener, Supplied, opened

ClientLike = gx.Client | int | str | None  # None: the model's own
FRONT = gx.Camera((100.0, 0.0, 0.0))
SCENE_SIZE = (1024, 768)  # the shape that login scenes were painted for


class Model:
    """Made by `Model.open`. An animation is a name, or the number of a sequence; None is the first Stand."""

    def __init__(self, assembly: Assembly, search: Search) -> None:
        m2, outfit = assembly.m2, assembly.outfit
        self._m2, self._search = m2, search
        self._skeleton = Skeleton(m2.bones, m2.depths)
        self._loaded: dict[int, Animation] = {}
        self._take(assembly)
        self.path, self.version = Path(str(search.file)), m2.version
        # Version 272 lasted from Cataclysm into Legion, and converted models keep the newer blend mode.
        newer = any(surface.blend is gx.EGxBlend.BlendAdd for surface in self.figure.surfaces)
        self.client = gx.Client.LEGION if newer else client_of(m2)
        self.animations = tuple(sequence_names(sequence.id for sequence in m2.sequences))
        self.texture_types = frozenset(slot.type for slot in m2.textures) - {0}
        self.geosets, self.particle_colors = assembly.geosets, outfit.particle_colors
        self.display, self.displays = outfit.display, outfit.displays
        self.scale, self.opacity = outfit.scale, outfit.opacity
        self.attachment_points = tuple(map(attachment_name, m2.attachments["id"].tolist()))
        self.attached: tuple[Attached, ...] = ()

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
        open_texture: Opener = shared_texture,
    ) -> Self:
        """Read a model from disk or from `data`, and dress it as the game's tables say.

        `display` is a creature's display id, which needs no `source`; 0 leaves the creature tables out.
        `appearance` is a character's choices. `textures`, by type, and `geosets` outrank the tables.
        """
        data = gx.Files.of(data)
        search = Search.of(model_of(display, data) if source is None else source, data)
        given = opened(textures or {}, lambda file: open_texture(search.note(file)), search.data)
        chosen = frozenset(checks.integer("a geoset", id, 0) for id in geosets)
        return cls._assembled(search, Choices(display, appearance, given, chosen), open_texture)

    @classmethod
    def _assembled(cls, search: Search, choices: Choices, opener: Opener) -> Self:
        assembly, notes = assemble(search, choices, opener)
        particle_model = partial(cls._of_particles, search, opener, notes)
        model = cls(assembly._replace(effects=assembly.effects.with_models(particle_model)), search)
        for point, file, skin in worn_files(assembly, search, notes):
            item = cls.open(search.at(file), display=0, textures=skin, open_texture=opener)
            model.attached += (Attached(item, model._point(point), worn=True),)
        for note in notes:
            warn(f"{search.file}: {note}", stacklevel=3)
        return model

    @classmethod
    def _of_particles(cls, search: Search, opener: Opener, notes: list[str], name: str) -> Self | None:
        """A model that an emitter names. Any that it names in turn are not read, so no chain is endless."""
        number = name.removesuffix(".m2")
        if not (file := search.by_id(int(number), ".m2") if number.isdecimal() else search.find(name)):
            notes.append(f"its particles need {name}, which is not found; --data DIR names a tree to look in")
            return None
        assembly, own = assemble(
            beside := search.at(search.note(file)), Choices(0, None, {}, frozenset()), opener
        )
        notes += [f"in {file.base_name}, {note}" for note in own]
        return cls(assembly, beside)

    def with_display(self, display: int) -> Self:
        """The same model as another of its `displays`. All else that was chosen or attached stays."""
        other = self._assembled(
            self._search, self._assembly.choices._replace(display=display), shared_texture
        )
        for each in self.attached:
            other = other if each.worn else other.with_attached(each.model, each.point.id)
        return other

    def with_textures(self, textures: Supplied) -> Self:
        """The same model with other textures of some types. The two share their mesh and animations."""
        other = copy(self)
        other._take(self._assembly.with_textures(opened(textures, shared_texture, self._search.data)))
        return other

    def with_attached(self, model: "Model", point: int | str) -> Self:
        """The same model with another on an attachment point, in place of any that hung there."""
        other, attached = copy(self), Attached(checks.instance("model", model, Model), self._point(point))
        other.attached = (*(each for each in self.attached if each.point.id != attached.point.id), attached)
        return other

    def attachment(
        self,
        point: int | str,
        animation: int | str | None = None,
        time: float = 0.0,
        camera: gx.Camera = FRONT,
    ) -> NDArray[np.float32]:
        """(4, 4): the transform of what hangs on a point, for this model at the origin and at its `scale`."""
        matrix: NDArray[np.float32] = self._scaling @ self._point(point).matrix(
            self.pose(animation, time, camera)
        )
        return matrix

    def duration(self, animation: int | str | None = None) -> float:
        """The seconds after which the animation and its effects repeat; 0 if nothing moves."""
        return self.effects(self.animation_number(animation)).loop

    def pose(
        self, animation: int | str | None = None, time: float = 0.0, camera: gx.Camera = FRONT
    ) -> NDArray[np.float32]:
        """(bones, 4, 4): where each bone takes the vertices that follow it. Billboards face the camera."""
        towards = facing(checks.instance("camera", camera, gx.Camera).view)
        return self.loaded_animation(self.animation_number(animation)).bones(
            checks.number("time", time), towards
        )

    def add_to(
        self,
        draws: gx.DrawList,
        transform: checks.MatrixLike = None,
        *,
        animation: int | str | None = None,
        time: float = 0.0,
        camera: gx.Camera = FRONT,
    ) -> range:
        """Append the model's draws and return their numbers. Billboards and sorting follow the camera."""
        first = len(checks.instance("draws", draws, gx.DrawList))
        ordered = self._ordered(
            self.animation_number(animation),
            checks.number("time", time),
            checks.instance("camera", camera, gx.Camera),
            checks.IDENTITY if transform is None else checks.matrix("transform", transform),
        )
        for _, draw in sorted(ordered, key=itemgetter(0)):
            draws.add(*draw)
        return range(first, len(draws))

    def scene(
        self,
        animation: int | str | None = None,
        *,
        size: Sequence[int] | None = None,
        angle: Sequence[float] | None = None,
        camera: int | None = None,
        turntable: bool = False,
        time: float | None = None,
        client: ClientLike = None,
        speed: float | None = None,
    ) -> gx.Scene:
        """The model framed and lit. `angle` is azimuth and elevation; `camera` picks one of its own.

        Its own cameras and lights stand as they do at `time`. With no `time`, a model that has yet to fade in
        or grow at 0 starts its loop where it is fullest. With no `animation`, a model whose Stand shows
        nothing plays the first animation that shows something. The model leaves the trail that it would
        at `speed`, in yards a second; by default only a missile does.
        """
        asked = partial(
            Model.scene, animation=animation, size=size, angle=angle, camera=camera, time=time, client=client
        )
        m2, number = self._m2, self.animation_number(animation)
        playing, is_scene = self.loaded_animation(number), cameras.is_scene(m2)
        if size is None:
            size = SCENE_SIZE if is_scene else gx.Scene.size
        width, height = checks.integers("the size", size, 2, 1, MAX_TEXTURE_SIDE)
        angle = None if angle is None else checks.numbers("angle", angle, 2)
        moment, start = 0.0 if time is None else checks.number("time", time), 0.0
        if speed is None:
            speed = flying_speed(self.effects(number), self.path.name, self.animations)
            angle = angle or (FROM_THE_SIDE if speed and camera is None else None)
        speed = checks.number("speed", speed, -1e6, 1e6)
        if camera is None and not is_scene:
            number, survey = self._survey(animation, angle, time, speed)
            points = self._with_attached_points(number, survey, moment)
            playing = self.loaded_animation(number)
            eye = framing.camera_for(points, survey.angle, width / height, turntable)
            start = survey.fullest if time is None else 0.0
        else:
            eye = cameras.own_camera(
                m2, checks.integer("camera", camera or 0, 0), playing, moment, width / height, self.scale
            )
            if angle:
                eye = eye.orbited(angle[0] - eye.angles[0], angle[1] - eye.angles[1])
        own = is_scene and len(m2.lights)
        clips = self._clips(number, start, speed)
        return gx.Scene(
            clips[number].draws if clips else partial(self._draws, number, start, speed),
            eye,
            client=self.client if client is None else gx.Client.of(client),
            lights=lights.own_lights(m2, playing, moment, eye) if own else lights.studio_lights(eye),
            duration=self.effects(number).loop
            or max((model.duration() for model, *_ in self.attached), default=0.0),
            size=(width, height),
            title=self.path.name,
            clips=list(clips.values()),
            files=self._paths(),
            variant=f"Display {self.display}" if self.display else "",
            variants={f"Display {id}": partial(self._variant, id, asked) for id in self.displays},
        )

    def __repr__(self) -> str:
        return f"<Model {self.path.name!r}, version {self.version}, {len(self.animations)} animations>"

    def _variant(self, display: int, scene: Callable[["Model"], gx.Scene]) -> gx.Scene:
        return scene(self.with_display(display))

    def _survey(
        self, animation: int | str | None, angle: framing.Angle | None, time: float | None, speed: float
    ) -> tuple[int, framing.Survey]:
        """The sequence to show, and what it shows."""
        number = self.animation_number(animation)
        survey = self._survey_of(number, angle, time or 0.0, speed)
        if len(survey.points) or not (self.figure.surfaces or self._assembly.effects.slots):
            return number, survey
        for other in self._clips(number, 0.0) if animation is None else ():
            found = self._survey_of(other, angle, time or 0.0, speed, thorough=False)
            if len(found.points):
                return other, found
        if time is None and not len(self._m2.particles) + len(self._m2.ribbons):
            where = (
                "any of its animations" if animation is None else f"its animation {self.animations[number]}"
            )
            message = (
                f"{self.path}: nothing shows in {where}: every batch is transparent or scaled to nothing"
            )
            warnings.warn(message, gx.GxWarning, stacklevel=3)
        return number, survey

    def _survey_of(
        self, number: int, angle: framing.Angle | None, time: float, speed: float, thorough: bool = True
    ) -> framing.Survey:
        survey = framing.survey(self.figure, self.loaded_animation(number), angle, time, thorough=thorough)
        return with_effects(survey, self.effects(number), speed, time)

    def _clips(self, playing: int, start: float, speed: float = 0.0) -> dict[int, gx.Clip]:
        """Those whose keys are at hand."""
        return {
            n: gx.Clip(
                name,
                self.effects(n).loop if n == playing and self.effects(n) else each.duration / 1000,
                partial(self._draws, n, start if n == playing else 0.0, speed),
            )
            for n, (name, each) in enumerate(zip(self.animations, self._m2.sequences, strict=True))
            if n == playing or not missing_anim(self._m2, self._search, n)
        }

    def _draws(self, number: int, start: float, speed: float, time: float, camera: gx.Camera) -> gx.DrawList:
        past = (lambda times: flight(speed, times - start - time)) if speed else None
        ordered = self._ordered(number, start + time, camera, checks.IDENTITY, past=past)
        return gx.DrawList(draw for _, draw in sorted(ordered, key=itemgetter(0)))

    def _ordered(
        self,
        number: int,
        time: float,
        camera: gx.Camera,
        transform: Array,
        opacity: float = 1.0,
        past: lone.Past | None = None,
    ) -> Iterator[OrderedDraw]:
        """Its own draws and those of all that hangs on it, to be sorted as one."""
        playing, transform, opacity = (
            self.loaded_animation(number),
            transform @ self._scaling,
            opacity * self.opacity,
        )
        pose = playing.bones(time, facing(camera.view @ transform))
        bones = pose if playing.leaves_rest else None
        yield from self.figure.draws(bones, playing.paint(time), camera, transform, opacity)
        if effects := self.effects(number):
            scaled = (lambda times: past(times) @ self._scaling) if past else None
            yield from lone.ordered_draws(
                effects, lone.place(effects, transform, time, opacity, scaled), camera
            )
        for model, point, _ in self.attached:
            if playing.attachments_shown(time)[point.number]:
                place = transform @ point.matrix(pose)
                yield from model._ordered(model.animation_number(None), time, camera, place, opacity)

    def _with_attached_points(self, number: int, survey: framing.Survey, time: float) -> Array:
        """The survey's points and those of the attached models, at the model's scale."""
        clouds, towards = [survey.points], facing(gx.Camera.framing([], *survey.angle).view)
        for model, point, _ in self.attached:
            own = model.animation_number(None)
            seen = model._survey_of(own, survey.angle, time, 0.0, thorough=False)
            points = model._with_attached_points(own, seen, time)
            clouds += swept(point, points, self.loaded_animation(number), towards, time)
        scaled: Array = np.concatenate(clouds) * self.scale
        return scaled

    def _paths(self) -> tuple[Path, ...]:
        attached = (path for model, *_ in self.attached for path in model._paths())
        return tuple(dict.fromkeys([*self._search.paths, *attached]))

    def _take(self, assembly: Assembly) -> None:
        self._assembly, self.figure, self.mesh = assembly, assembly.figure, assembly.figure.shape.mesh
        self._effects: dict[int, Effects] = {}

    def _point(self, point: int | str) -> AttachmentPoint:
        with naming(self.path):
            return find_point(self._m2, point)

    @property
    def _scaling(self) -> Array:
        return np.diag(np.array([self.scale] * 3 + [1], np.float32))

    def loaded_animation(self, number: int) -> Animation:
        """The keys of a sequence, for the code that draws models."""
        if number not in self._loaded:
            self._loaded[number] = Animation(self._m2, self._skeleton, number, self._search)
        return self._loaded[number]

    def effects(self, sequence: int) -> Effects:
        """The particles and ribbons of a sequence, for the code that draws models."""
        if sequence not in self._effects:
            self._effects[sequence] = Effects(self._assembly.effects, self.loaded_animation(sequence))
        return self._effects[sequence]

    def animation_number(self, animation: int | str | None) -> int:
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
            f"{self.path}: there is no animation {animation!r}; it has {', '.join(some) or 'none'}{rest}"
        )
