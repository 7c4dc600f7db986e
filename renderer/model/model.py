"""An M2 model with its skin and textures, ready to draw."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer import checks
from renderer.errors import naming
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.files.textures import shared_texture
from renderer.formats.m2.model import M2
from renderer.formats.m2.names import sequence_names
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.model import cameras, framing, lights
from renderer.model.animation import Animation
from renderer.model.batch_material import BatchMaterial
from renderer.model.draw_order import Figure
from renderer.model.geosets import shown
from renderer.model.loading import client_of, open_m2, open_view
from renderer.model.search import missing_anim
from renderer.model.skeleton import Skeleton, facing
from renderer.model.skinned_mesh import SkinnedMesh
from renderer.model.textures import Opener, Supplied, load

ClientLike = gx.Client | int | str | None  # None: the model's own
FRONT = gx.Camera((100.0, 0.0, 0.0))
SCENE_SIZE = (1024, 768)  # the shape that login scenes were painted for


class Model:
    """Made by `Model.open`. An animation is a name, or the number of a sequence; None is the first Stand."""

    def __init__(self, m2: M2, figure: Figure, search: Search) -> None:
        self._m2, self._figure, self._search = m2, figure, search
        self._skeleton = Skeleton(m2.bones, m2.depths)
        self._loaded: dict[int, Animation] = {}
        self.path, self.version = Path(str(search.file)), m2.version
        # Version 272 lasted from Cataclysm into Legion, and converted models keep the newer blend mode.
        newer = any(surface.blend is gx.EGxBlend.BlendAdd for surface in figure.surfaces)
        self.client = gx.Client.LEGION if newer else client_of(m2)
        self.mesh = figure.shape.mesh
        self.animations = tuple(sequence_names(sequence.id for sequence in m2.sequences))
        self.texture_types = frozenset(slot.type for slot in m2.textures) - {0}

    @classmethod
    def open(
        cls,
        source: SourceLike,
        *,
        data: DataLike = (),
        textures: Supplied | None = None,
        geosets: Iterable[int] = (),
        open_texture: Opener = shared_texture,
    ) -> Self:
        """`data` is further trees to look for files in; `textures` those that the game supplies, by type."""
        search = Search.of(source, data)
        path = search.file
        m2, notes = open_m2(search)
        view = open_view(m2, search)
        with naming(path):
            if view is None:
                raise gx.GxError(f"its triangles are in {path.stem}00.skin, which is not beside it")
            ids = {section.id for section in view.sections}
            chosen = {checks.integer("a geoset", id, 0) for id in geosets}
            visible = shown(m2, ids, chosen)
            surfaces = [
                BatchMaterial(m2, batch)
                for batch in view.batches
                if view.sections[batch.section].id in visible and view.sections[batch.section].length
            ]
        notes += _omissions(m2, surfaces, chosen - ids)
        slots = sorted({slot for surface in surfaces for slot in surface.slots})
        found, absences = load(m2, slots, textures or {}, search, open_texture)
        surfaces = [surface for surface in surfaces if surface.set_textures(found)]
        with naming(path):
            shape = SkinnedMesh(m2, view, sorted({surface.batch.section for surface in surfaces}))
        model = cls(m2, Figure(shape, surfaces), search)
        for note in absences + notes:
            warnings.warn(f"{path}: {note}", gx.GxWarning, stacklevel=2)
        return model

    def duration(self, animation: int | str | None = None) -> float:
        """The length of one loop in seconds; 0 if nothing moves."""
        return self._animation(self.animation_number(animation)).duration

    def pose(
        self, animation: int | str | None = None, time: float = 0.0, camera: gx.Camera = FRONT
    ) -> NDArray[np.float32]:
        """(bones, 4, 4): where each bone takes the vertices that follow it. Billboards face the camera."""
        towards = facing(checks.instance("camera", camera, gx.Camera).view)
        return self._animation(self.animation_number(animation)).bones(checks.number("time", time), towards)

    def add_to(
        self,
        draws: gx.DrawList,
        transform: checks.MatrixLike = None,
        *,
        animation: int | str | None = None,
        time: float = 0.0,
        camera: gx.Camera = FRONT,
        client: ClientLike = None,
    ) -> range:
        """Append the model's draws and return their numbers. Billboards and sorting follow the camera."""
        first = len(checks.instance("draws", draws, gx.DrawList))
        self._figure.add_to(
            draws,
            self._animation(self.animation_number(animation)),
            checks.number("time", time),
            checks.instance("camera", camera, gx.Camera),
            checks.IDENTITY if transform is None else checks.matrix("transform", transform),
            self._client(client),
        )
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
    ) -> gx.Scene:
        """The model framed and lit. `angle` is azimuth and elevation; `camera` picks one of its own.

        Its own cameras and lights stand as they do at `time`. With no `time`, a model that has yet to fade in
        or grow at 0 starts its loop where it is fullest. With no `animation`, a model whose Stand shows
        nothing plays the first animation that shows something.
        """
        m2, number = self._m2, self.animation_number(animation)
        playing, is_scene = self._animation(number), cameras.is_scene(m2)
        if size is None:
            size = SCENE_SIZE if is_scene else gx.Scene.size
        width, height = checks.integers("the size", size, 2, 1, MAX_TEXTURE_SIDE)
        angle = None if angle is None else checks.numbers("angle", angle, 2)
        moment, start = 0.0 if time is None else checks.number("time", time), 0.0
        if camera is None and not is_scene:
            number, (points, angle, fullest) = self._survey(animation, angle, time)
            playing = self._animation(number)
            eye = framing.camera_for(points, angle, width / height, turntable)
            start = fullest if time is None else 0.0
        else:
            eye = cameras.own_camera(
                m2, checks.integer("camera", camera or 0, 0), playing, moment, width / height
            )
            if angle:
                eye = eye.orbited(angle[0] - eye.angles[0], angle[1] - eye.angles[1])
        own = is_scene and len(m2.lights)
        client = self._client(client)
        clips = self._clips(number, start, client)
        return gx.Scene(
            clips[number].draws if clips else partial(self._draws, number, start, client),
            eye,
            client=client,
            lights=lights.own_lights(m2, playing, moment, eye) if own else lights.studio_lights(eye),
            duration=playing.duration,
            size=(width, height),
            title=self.path.name,
            clips=list(clips.values()),
            files=self._search.paths,
        )

    def __repr__(self) -> str:
        return f"<Model {self.path.name!r}, version {self.version}, {len(self.animations)} animations>"

    def _client(self, client: ClientLike) -> gx.Client:
        return self.client if client is None else gx.Client.of(client)

    def _survey(
        self, animation: int | str | None, angle: framing.Angle | None, time: float | None
    ) -> tuple[int, framing.Survey]:
        """The sequence to show, and what it shows."""
        figure, number = self._figure, self.animation_number(animation)
        survey = framing.survey(figure, self._animation(number), angle, time or 0.0)
        if len(survey.points) or not figure.surfaces:
            return number, survey
        for other in self._clips(number, 0.0, self.client) if animation is None else ():
            found = framing.survey(figure, self._animation(other), angle, time or 0.0, thorough=False)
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

    def _clips(self, playing: int, start: float, client: gx.Client) -> dict[int, gx.Clip]:
        """Those whose keys are at hand."""
        return {
            n: gx.Clip(
                name, each.duration / 1000, partial(self._draws, n, start if n == playing else 0.0, client)
            )
            for n, (name, each) in enumerate(zip(self.animations, self._m2.sequences, strict=True))
            if n == playing or not missing_anim(self._m2, self._search, n)
        }

    def _draws(
        self, number: int, start: float, client: gx.Client, time: float, camera: gx.Camera
    ) -> gx.DrawList:
        draws = gx.DrawList()
        self._figure.add_to(draws, self._animation(number), start + time, camera, checks.IDENTITY, client)
        return draws

    def _animation(self, number: int) -> Animation:
        if number not in self._loaded:
            self._loaded[number] = Animation(self._m2, self._skeleton, number, self._search)
        return self._loaded[number]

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


def _omissions(m2: M2, surfaces: list[BatchMaterial], unknown_geosets: set[int]) -> Iterator[str]:
    if not surfaces:
        yield "it has no triangles to draw"
    if unknown_geosets:
        yield f"it has no geoset {', '.join(map(str, sorted(unknown_geosets)))}"
    if lacking := sorted({surface.combiner.lacking for surface in surfaces} - {""}):
        yield f"a simpler combiner is drawn in place of {', '.join(lacking)}"
    if emitters := [
        name for name, count in (("particles", m2.particles), ("ribbons", m2.ribbons)) if len(count)
    ]:
        yield f"its {' and '.join(emitters)} are not drawn"
