"""The Gx device: the one object that turns values into pixels."""

from __future__ import annotations

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from threading import get_ident
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.gl.batching.planner import Planner
from renderer.gl.context import glenum
from renderer.gl.context.session import OwnSession, Session
from renderer.gl.programs.uniforms import FrameSettings
from renderer.gl.resources import framebuffers
from renderer.gl.resources.framebuffers import Framebuffer, RenderTarget
from renderer.gl.resources.store import Resources
from renderer.gl.resources.textures import LAYOUTS
from renderer.gl.settings import Setting, Settings, checked_constants, checked_rectangle, or_none
from renderer.gl.state import Counters
from renderer.gx.client import Client
from renderer.gx.texture import EGxTexFormat
from renderer.limits import MAX_LIGHTS
from renderer.scene import edits
from renderer.scene.draw_list import DEFAULT_MATERIAL, DrawList
from renderer.scene.fog import Fog
from renderer.scene.light import Light
from renderer.scene.material import Material
from renderer.scene.mesh import Mesh
from renderer.scene.texture import Texture

if TYPE_CHECKING:
    from renderer.gl.probe import Probe
    from renderer.gl.surfaces import SurfacePass
    from renderer.scene.hit import Hit

# Waiting draws keep their meshes, textures and bones alive, so their number and bytes are bounded.
MAX_WAITING_DRAWS = 1 << 16
MAX_WAITING_BYTES = 32 << 20


class Device(validate.FixedAttributes):
    """Draws with OpenGL. It is made by `Device.offscreen` or `Device.attach`, and used on that thread.

    Assign to a setting to change the draws that follow. Rectangles are x, y, width, height from the top left.

    | Setting | Meaning |
    |---|---|
    | `client` | The client whose tables apply |
    | `view`, `projection` | 4x4 matrices: from the world to the eye, and from there to clip space |
    | `lights`, `fog` | Up to four Lights, and one Fog; None turns either off |
    | `clip_plane` | (a, b, c, d) in the world, or None. Points with ax + by + cz + d below 0 are cut off. |
    | `viewport`, `scissor` | A rectangle, or None for the whole framebuffer |
    | `wireframe` | Whether triangles are drawn as lines |
    | `time` | In seconds, for shaders |
    | `constants` | Values that take the place of shaders' constants of the same names |
    """

    client = Setting(lambda name, value: Client.of(value))
    view = Setting(lambda name, value: validate.matrix(name, value, precise=True))
    projection = Setting(validate.matrix)
    lights = Setting(or_none(lambda name, value: validate.instances(name, value, Light, MAX_LIGHTS)))
    fog = Setting(or_none(lambda name, value: validate.instance(name, value, Fog)))
    clip_plane = Setting(or_none(lambda name, value: validate.numbers(name, value, 4)))
    viewport = Setting(or_none(checked_rectangle))
    scissor = Setting(or_none(checked_rectangle))
    wireframe = Setting(lambda name, value: bool(value))
    time = Setting(validate.number)
    constants = Setting(checked_constants)

    @validate.made_by("Device.offscreen or Device.attach")
    def __init__(self, session: Session, client: Client) -> None:
        self._session = session
        self._frame = FrameSettings(client)
        self._texture_target: RenderTarget | None = None  # inside `render_to`
        self._probe: Probe | SurfacePass | None = None  # inside `probing` or `_surfaces`
        self._waits = isinstance(session, OwnSession)  # a host can look at its framebuffer at any moment
        self._forget_waiting()
        weakref.finalize(self, session.abandon)

    @classmethod
    def offscreen(
        cls,
        size: Sequence[int] = (512, 512),
        *,
        client: Client | int | str = Client.LEGION,
        samples: int = 0,
        max_samples: int | None = None,
        adapter: int | str | None = None,
    ) -> Self:
        """A device with its own context and a framebuffer of (width, height). It needs no display.

        `max_samples` takes the place of `samples`, and gives fewer on a driver that has not that many.
        `adapter` is an EGL device's number or a part of its name. By default it is GXR_ADAPTER, or else the
        first that is hardware.
        """
        sides, client = validate.size("the size", size), Client.of(client)
        if samples and max_samples is not None:
            raise GxError("max_samples takes the place of samples; give only one of the two")
        wanted = _samples(samples if max_samples is None else max_samples)
        return cls(OwnSession(sides, wanted, adapter, fewer=max_samples is not None), client)

    @classmethod
    def attach(cls, *, client: Client | int | str = Client.LEGION) -> Self:
        """A device that draws into the current context's bound framebuffer, and leaves its state as found."""
        from renderer.gl.context.host_session import HostSession

        client = Client.of(client)
        return cls(HostSession(), client)

    # Drawing

    def clear(self, color: validate.Floats | None = (0.0, 0.0, 0.0, 0.0), depth: float | None = 1.0) -> None:
        """Fill colour and depth, inside the scissor if there is one. None leaves either alone."""
        rgba = None if color is None else validate.rgba("the clear colour", color)
        depth = None if depth is None else validate.number("the clear depth", depth, 0, 1)
        with self._bound() as resources:
            framebuffers.clear(resources.context, resources.state, rgba, depth)

    def draw(
        self,
        mesh: Mesh,
        material: Material = DEFAULT_MATERIAL,
        transform: validate.MatrixLike = None,
        first: int = 0,
        length: int | None = None,
        bones: ArrayLike | None = None,
        data: ArrayLike | None = None,
    ) -> None:
        """One draw, with the arguments of `DrawList.add`. It waits to be merged with those that follow."""
        try:
            known = mesh in self._meshes and material in self._materials
        except TypeError:
            known = False
        if not known or edits.latest != self._edits_seen or get_ident() != self._session.thread:
            self._admit(mesh, material)
        number = self._waiting.add(mesh, material, transform, first, length, bones, data)
        if bones is not None:
            self._held_bytes += 4 * np.size(bones)
        if number == MAX_WAITING_DRAWS or self._held_bytes > MAX_WAITING_BYTES or not self._waits:
            self.flush()

    def submit(self, draws: DrawList) -> None:
        """All the list's draws, in order."""
        validate.instance("draws", draws, DrawList)
        with self._bound() as resources:
            self._catch_up()
            self._draw_list(resources, draws)

    def flush(self) -> None:
        """Hand the waiting draws to GL. Everything that could show them does this first."""
        self._session.check()
        if self._waiting:
            with self._bound():
                pass

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Hold the context for the whole block, in which the host must make no GL call of its own.

        On an attached device, this lets draws merge and saves the host's state once, not for each call.
        """
        with self._session.entered():
            before, self._waits = self._waits, True
            try:
                yield
            finally:
                self._waits = before
                self.flush()

    # Textures to draw into

    @contextmanager
    def render_to(self, texture: Texture, *, samples: int = 0) -> Iterator[None]:
        """Draws inside the block land in a texture that was made with no data; D24X8 takes their depth."""
        _check_drawable(texture)
        depth = texture.format is EGxTexFormat.D24X8
        color = LAYOUTS[EGxTexFormat.Abgr8888 if depth else texture.format].internal
        wanted = RenderTarget(0, (texture.width, texture.height), _samples(samples), color)
        with self.batch():
            with self._bound() as resources:
                self._catch_up()
                # Drawing beside the texture and copying at the end lets the draws sample its old pixels.
                derived = resources.texture(texture).derived
                framebuffer = derived.get(wanted)
                if not isinstance(framebuffer, Framebuffer):
                    framebuffer = derived[wanted] = Framebuffer(resources.context, resources.state, wanted)
            with self._drawing_into(framebuffer.target):
                yield
                self.capture(texture)

    def capture(self, texture: Texture) -> None:
        """Copy what has been drawn so far into a texture of the same size with no data; D24X8 takes depth."""
        _check_drawable(texture)
        with self._bound() as resources:
            if texture.size != self._target.size:
                raise GxError(f"{texture!r} cannot take a framebuffer of another size, {self._target.size}")
            copy = resources.texture(texture)
            copy.upload()
            resources.reader.bind(self._target, depth=texture.format is EGxTexFormat.D24X8)
            copy.copy_framebuffer()

    # Results

    def read(self, rectangle: Sequence[int] | None = None) -> NDArray[Any]:
        """(height, width, RGBA), top row first: uint8, or float32 while drawing into a float texture.

        `rectangle` is x, y, width and height from the top left; by default it is the whole framebuffer.
        """
        return self._read(rectangle, depth=False)

    def read_depth(self, rectangle: Sequence[int] | None = None) -> NDArray[np.float32]:
        """(height, width), top row first, from 0 at the near plane to 1 at the far one."""
        return self._read(rectangle, depth=True)

    @contextmanager
    def probing(self, x: int, y: int) -> Iterator[list[Hit]]:
        """The list gains each fragment that the block's draws have at this pixel of the framebuffer."""
        from renderer.gl.probe import Probe

        with self.batch():
            with self._bound() as resources:
                (width, height), outer = self._target.size, self._probe
                if self._target.samples:
                    raise GxError("a probe needs a framebuffer with no multisampling")
                pixel = validate.integer("x", x, 0, width - 1), validate.integer("y", y, 0, height - 1)
                probe = self._probe = Probe(resources, self._target, *pixel)
            try:
                yield probe.hits
                self.flush()
            finally:
                self._probe = outer
                probe.release()

    @property
    def counters(self) -> Counters:
        """The work done since the device was made, or since `reset_counters`."""
        self.flush()
        return replace(self._session.resources.state.counters)

    def reset_counters(self) -> None:
        """Set all the counters to 0."""
        self.flush()
        self._session.resources.state.counters = Counters()

    # The device itself

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) of the framebuffer that draws land in now."""
        self._session.check()
        with nullcontext() if self._session.depth else self._session.entered():
            return self._target.size

    @property
    def software(self) -> bool:
        """Whether the driver rasterises on the CPU."""
        return self._session.resources.context.software

    @property
    def max_buffer_rows(self) -> int:
        """The most rows that a `Buffer` can have here. OpenGL 3.3 promises 65,536."""
        return int(self._session.resources.context.limits["GL_MAX_TEXTURE_BUFFER_SIZE"])

    @property
    def info(self) -> dict[str, object]:
        """The driver's name and limits."""
        from renderer.gl.merging.groups import MergeCaps

        context = self._session.resources.context
        return context.info | {"merging": MergeCaps.of(context, RenderTarget(0, (1, 1))).description}

    @contextmanager
    def preserved(self, **settings: Unpack[Settings]) -> Iterator[None]:
        """When the block ends, the client and every setting are as they were. Any given hold inside it."""
        before = self._frame
        try:
            self._change({**settings})
            yield
        finally:
            try:
                self.flush()
            finally:  # a waiting draw can still fail, as when its shader does not compile
                self._frame = before

    def close(self) -> None:
        """Free everything that the device holds in GL. Closing twice does no harm."""
        if self._session.depth:
            raise GxError("a device cannot be closed inside its own batch or render_to block")
        self._session.close()
        self._forget_waiting()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> Any:
        raise GxError(
            "a device cannot be pickled or copied; send the values, and make a device where they go"
        )

    @contextmanager
    def _bound(self) -> Iterator[Resources]:
        """The context is current, the waiting draws are made, and the framebuffer is bound."""
        with self._session.entered() as resources:
            resources.state.set_region(self._target.name, self._target.size, self._frame)
            if self._waiting:
                self._draw_waiting(resources)
            yield resources

    @contextmanager
    def _drawing_into(self, target: RenderTarget) -> Iterator[None]:
        """Draws inside the block land in this framebuffer, at first with no viewport or scissor."""
        self.flush()
        outer, viewport, scissor = self._texture_target, self.viewport, self.scissor
        self._texture_target, self.viewport, self.scissor = target, None, None
        try:
            yield
        finally:
            try:
                self.flush()
            finally:
                self._texture_target, self.viewport, self.scissor = outer, viewport, scissor

    @contextmanager
    def _beside(self, size: tuple[int, int], *, floats: bool = False) -> Iterator[Resources]:
        """Draws inside the block land in a new framebuffer: of floats, or with this one's multisampling."""
        with self.batch():
            with self._bound() as resources:
                wanted = RenderTarget(0, size, self._target.samples)
                wanted = wanted._replace(samples=0, color=glenum.RGBA32F) if floats else wanted
                framebuffer = Framebuffer(resources.context, resources.state, wanted)
            try:
                with self._drawing_into(framebuffer.target):
                    yield resources
            finally:
                framebuffer.release()

    @contextmanager
    def _surfaces(self, size: tuple[int, int], *, solid: bool) -> Iterator[None]:
        """Draws inside the block are made in the pass that picks. `read` gives what it has written."""
        from renderer.gl.surfaces import SurfacePass

        with self._beside(size, floats=True) as resources:
            outer, self._probe = self._probe, SurfacePass(resources, solid=solid)
            try:
                yield
            finally:
                self._probe = outer

    @property
    def _target(self) -> RenderTarget:
        return self._texture_target or self._session.target

    def _read(self, rectangle: Sequence[int] | None, *, depth: bool) -> NDArray[Any]:
        checked = None if rectangle is None else checked_rectangle("the rectangle", rectangle)
        with self._bound() as resources:
            return resources.reader.read(self._target, checked, depth=depth)

    def _change(self, settings: dict[str, Any]) -> None:
        for name, value in settings.items():
            if not isinstance(setting := vars(Device).get(name), Setting):
                raise validate.no_such_setting(self, name)
            settings[name] = setting.check(name, value)
        self.flush()
        self._frame = self._frame._replace(**settings)

    def _catch_up(self) -> None:
        """Upload what has been updated, after the waiting draws have been made with what it was."""
        resources = self._session.resources
        if edits.latest != resources.edits_seen:
            latest, edited = resources.edited()
            if edited:
                with self._bound():
                    resources.refresh(edited)
            resources.edits_seen = latest  # only now, so that an error above loses no update
        self._edits_seen = resources.edits_seen

    def _admit(self, mesh: Mesh, material: Material) -> None:
        """Check the values and note them as they are, so that a draw raises its own errors and later updates
        do not reach it. GL is not called, since making the context current is costly on a real driver."""
        self._session.check()
        self._catch_up()
        resources = self._session.resources
        if validate.instance("mesh", mesh, Mesh) not in self._meshes:
            resources.mesh(mesh)
            self._meshes.add(mesh)
            self._held_bytes += mesh._geometry.vertices.nbytes
        if validate.instance("material", material, Material) not in self._materials:
            sampled = resources.material(material, self._frame.client).samplings.values()
            self._materials.add(material)
            new = {each.texture for each in sampled if not each.texture.name} - self._new_textures
            self._new_textures |= new
            self._held_bytes += sum(4 * texture.size[0] * texture.size[1] for texture in new)

    def _draw_waiting(self, resources: Resources) -> None:
        draws = self._waiting
        self._forget_waiting()
        self._draw_list(resources, draws)

    def _draw_list(self, resources: Resources, draws: DrawList) -> None:
        (self._probe or resources.extra(Planner)).draw(draws, self._frame, self._target)

    def _forget_waiting(self) -> None:
        self._waiting = DrawList()
        self._meshes: set[Mesh] = set()
        self._materials: set[Material] = set()
        self._new_textures: set[object] = set()
        self._edits_seen, self._held_bytes = -1, 0


def _samples(samples: int) -> int:
    return 0 if validate.integer("samples", samples, 0) == 1 else samples


def _check_drawable(texture: Texture) -> None:
    if validate.instance("texture", texture, Texture).levels:
        raise GxError("only a texture made with no data can be drawn into: Texture(format, size)")
