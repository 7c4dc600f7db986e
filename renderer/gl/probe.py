"""Noting each fragment at one pixel, while a device draws.

The probed draws go to framebuffers of their own, so the picture is drawn as it always is.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from renderer.gl.batching.planner import Planner
from renderer.gl.context import glenum
from renderer.gl.merging import FEWEST_DRAWS
from renderer.gl.programs.keys import Probing
from renderer.gl.programs.uniforms import STAGE_REPORTS, FrameSettings, Report, from_bottom
from renderer.gl.resources import framebuffers
from renderer.gl.resources.framebuffers import Framebuffer, RenderTarget
from renderer.gl.resources.store import Resources
from renderer.gl.translate import alpha_ref_in_force, raster_state
from renderer.gx.enums import GL
from renderer.scene.draw_list import DrawList
from renderer.scene.hit import Hit, Shaded, StageValues, Test, Values

_UNWRITTEN = -(2.0**100)
_LAST_PRIMITIVE = 2**31 - 1


class Probe:
    """Gathers in `hits` the fragments at one pixel of one framebuffer."""

    def __init__(self, resources: Resources, target: RenderTarget, x: int, y: int) -> None:
        self.hits: list[Hit] = []
        self._resources, self._gl, self._target = resources, resources.context.gl, target
        self._pixel, self._draws_seen = (x, y, 1, 1), 0
        self._query = resources.extra(_samples_query)
        both = target, RenderTarget(0, target.size, color=glenum.RGBA32F, depth=0)
        self._framebuffers = [Framebuffer(resources.context, resources.state, each) for each in both]
        self._twin, self._values = (each.target for each in self._framebuffers)

    def draw(self, draws: DrawList, frame: FrameSettings, target: RenderTarget) -> None:
        """Note the fragments of these draws, and then make the draws."""
        hits: list[Hit] = []
        if target.name == self._target.name:
            x, y, width, height = frame.scissor or self._pixel
            if 0 <= self._pixel[0] - x < width and 0 <= self._pixel[1] - y < height:
                self._frame = frame._replace(scissor=self._pixel)
                hits = self._hits(draws)
                self._resources.state.set_region(target.name, target.size, frame)
            self._draws_seen += len(draws)
        self._resources.extra(Planner).draw(draws, frame, target)
        passed = [place for place, hit in enumerate(hits) if hit.passed]
        if passed and len(draws) >= FEWEST_DRAWS and draws._catalog.has_fixed_function:
            # Merged draws can round differently from single ones, so the result is read from the picture.
            last, pixel = passed[-1], self._read(target, depth=False)
            hits[last] = replace(hits[last], after=pixel)
            hits[last + 1 :] = [replace(hit, before=pixel, after=pixel) for hit in hits[last + 1 :]]
        self.hits += hits

    def release(self) -> None:
        for each in self._framebuffers:
            each.release()

    def _hits(self, draws: DrawList) -> list[Hit]:
        state, target, frame = self._resources.state, self._target, self._frame
        state.set_region(self._twin.name, target.size, frame)
        self._gl.BindFramebuffer(glenum.READ_FRAMEBUFFER, target.name)
        x, y, _, _ = from_bottom(self._pixel, target.size)
        self._gl.BlitFramebuffer(
            *(x, y, x + 1, y + 1) * 2, glenum.COLOR_BUFFER_BIT | glenum.DEPTH_BUFFER_BIT, glenum.NEAREST
        )
        return [
            self._hit(one, self._draws_seen + number, *fragment)
            for number in self._covering(draws, 0, len(draws))
            for one in [draws.take([number])]
            for fragment in self._fragments(one)
        ]

    def _covering(self, draws: DrawList, start: int, stop: int) -> Iterator[int]:
        """The numbers of the draws that cover the pixel, found by halving."""
        if start == stop or self._ask(draws.take(np.arange(start, stop)), Report.FRAGMENT) is None:
            return
        if stop - start == 1:
            yield start
        else:
            yield from self._covering(draws, start, (start + stop) // 2)
            yield from self._covering(draws, (start + stop) // 2, stop)

    def _fragments(self, one: DrawList) -> list[tuple[int, float, bool]]:
        """Each one's primitive, depth and whether it faces the eye. The last to be drawn is found first."""
        found, last = [], _LAST_PRIMITIVE
        while last >= 0 and (values := self._ask(one, Report.FRAGMENT, 0, last)):
            primitive = round(values[0]) << 16 | round(values[1])
            found.append((primitive, values[2], values[3] > 0))
            last = primitive - 1
        return found[::-1]

    def _hit(self, one: DrawList, number: int, primitive: int, depth: float, front: bool) -> Hit:
        def ask(report: int) -> Any:
            return self._ask(one, report, primitive, primitive)

        draw = one[0]
        material, client = draw.material, self._frame.client
        key, raster = self._resources.material(material, client).key, raster_state(material, client)
        stages = []
        for n, (stage, stage_key) in enumerate(zip(material.stages, key.stages, strict=True)):
            first = Report.STAGES + STAGE_REPORTS * n
            # A shader that samples a texture by itself does so at places that are not known here.
            coord, texel = (ask(first), ask(first + 1)) if stage_key.coords else (None, None)
            name = "" if stage.texture is None else stage.texture.name or repr(stage.texture)
            stages.append(StageValues(name, coord, texel, None if material.shader else ask(first + 2)))
        diffuse = ask(Report.DIFFUSE) if material.shader else None
        fog, source = ask(Report.FOG), ask(Report.SOURCE)

        before, stored_depth = self._read(self._twin, depth=False), self._read(self._twin, depth=True)[0]
        with self._query:
            self._draw(one, self._twin, Probing.EFFECT, (-1, primitive, primitive))
        failed: Test | None = None
        if not self._query.samples:
            culled = raster.front_face is not None and front != (raster.front_face is GL.CCW)
            failed = (
                "cull" if culled else "discard" if not source else "depth" if ask(Report.KEPT) else "alpha"
            )
        return Hit(
            draw=draw,
            number=number,
            primitive=primitive,
            depth=depth,
            light=ask(Report.LIGHT)[:3],
            color=ask(Report.COLOR),
            stages=tuple(stages),
            shaded=diffuse and Shaded(diffuse[:3], ask(Report.EMISSIVE)[:3], diffuse[3]),
            fog_visibility=fog and fog[3],
            fog_color=fog and fog[:3],
            source=source,
            alpha_ref=alpha_ref_in_force(material, client),
            stored_depth=stored_depth,
            failed=failed,
            blend_factors=raster.blend_factors and tuple(GL(factor).name for factor in raster.blend_factors),
            before=before,
            after=self._read(self._twin, depth=False),
        )

    def _ask(
        self, draws: DrawList, report: int, first: int = 0, last: int = _LAST_PRIMITIVE
    ) -> Values | None:
        """The value in the last fragment that got as far as reporting it, if any did."""
        self._resources.state.set_region(self._values.name, self._values.size, self._frame)
        framebuffers.clear(self._resources.context, self._resources.state, (_UNWRITTEN,) * 4, None)
        probing = Probing.COVERAGE if report == Report.FRAGMENT else Probing.VALUES
        self._draw(draws, self._values, probing, (report, first, last))
        values = self._read(self._values, depth=False)
        return None if values[3] == _UNWRITTEN else values

    def _draw(
        self, draws: DrawList, target: RenderTarget, probing: Probing, asked: tuple[int, int, int]
    ) -> None:
        frame = self._frame._replace(probing=probing, probed=asked)
        self._resources.state.set_region(target.name, target.size, frame)
        self._resources.extra(Planner).draw(draws, frame, target)

    def _read(self, target: RenderTarget, *, depth: bool) -> tuple[Any, ...]:
        return tuple(self._resources.reader.read(target, self._pixel, depth=depth).ravel().tolist())


def _samples_query(resources: Resources) -> Any:
    """A device keeps one, since moderngl cannot free a query. It ends with the context."""
    return resources.context.mgl.query(samples=True)
