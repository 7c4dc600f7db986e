"""A hand-written moderngl loop: one shader that picks its ops by uniform, and redundant state skipped."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

import renderer as gx
from benchmarks.workloads import CLEAR, SIZE, Painter, Pixels, Workload

VERTEX = """
in vec3 position, normal; in vec4 color; in vec2 tc0, tc1;
uniform mat4 model;
out vec4 shade; out vec2 uv0, uv1; out float depth;
void main() {
    gl_Position = vec4(position, 1) * model;
    shade = color.bgra; uv0 = tc0; uv1 = tc1; depth = -gl_Position.z;
#ifdef SUN
    shade.rgb = min(shade.rgb * (AMBIENT + max(dot(normalize(normal * mat3(model)), normalize(-SUN)), 0)), 1);
#endif
}
"""
FRAGMENT = """
in vec4 shade; in vec2 uv0, uv1; in float depth;
uniform sampler2D texture0, texture1;
uniform vec4 material;  // two texture blends, alpha reference, fog grey
out vec4 color;
vec4 combine(vec4 p, vec4 t, float blend) {
    vec4 c = blend == 2 ? mix(t, p, t.a) : blend == 5 ? mix(p, t, t.a) : blend == 3 || blend == 7 ? p + t
           : p * t * (blend == 4 || blend == 6 ? 2 : 1);
    return min(vec4(c.rgb, blend == 1 || blend == 3 || blend == 4 ? c.a : p.a), 1);
}
void main() {
    color = combine(shade, texture(texture0, uv0), material.x);
#if STAGES > 1
    color = combine(color, texture(texture1, uv1), material.y);
#endif
#ifdef FOG
    color.rgb = mix(vec3(material.w), color.rgb, clamp((FOG.y - depth) / (FOG.y - FOG.x), 0, 1));
#endif
    if (color.a * 255 < material.z - 0.5) discard;
}
"""


@contextmanager
def moderngl_loop(workload: Workload) -> Iterator[Painter]:
    settings: dict[str, Any] = {"backend": "egl"}
    ctx = moderngl.create_context(standalone=True, **settings)
    try:
        with ctx:
            paint = _prepare(ctx, workload)
        yield paint
    finally:
        ctx.release()


def _prepare(ctx: Any, workload: Workload) -> Painter:
    header = f"#version 330\n#define STAGES {len(workload.draws.materials[0].stages)}\n"
    if workload.light and workload.fog:
        header += (
            f"#define SUN vec3{workload.light.direction}\n#define AMBIENT vec3{workload.light.ambient}\n"
        )
        header += f"#define FOG vec2{workload.fog.start, workload.fog.end}\n"
    program = ctx.program(header + VERTEX, header + FRAGMENT)
    if "texture1" in program:
        program["texture1"] = 1
    framebuffer = ctx.simple_framebuffer(SIZE)
    framebuffer.use()
    ctx.enable(ctx.DEPTH_TEST | ctx.CULL_FACE)
    ctx.depth_func = "<="

    @cache
    def upload(texture: gx.Texture) -> Any:
        copy = ctx.texture(texture.size, 4, texture.to_array())
        copy.repeat_x = copy.repeat_y = False
        return copy

    def array(mesh: gx.Mesh) -> Any:
        assert mesh.indices is not None
        content = [
            (ctx.buffer(mesh.vertices), "3f 3f 4f1 2f 2f", "position", "normal", "color", "tc0", "tc1")
        ]
        return ctx.vertex_array(
            program, content, ctx.buffer(mesh.indices), mesh.indices.itemsize, skip_errors=True
        )

    def look(material: gx.Material) -> tuple[Any, ...]:
        state, stages = gx.blend_state(material.blend), material.stages
        numbers = stages[0].blend, stages[-1].blend, state.alpha_ref, workload.fog_grey(material) / 255
        textures = [(upload(stage.texture), unit) for unit, stage in enumerate(stages)]
        return state.enabled, state.factors, material.depth_write, textures, np.array(numbers, "f4").tobytes()

    arrays, looks = (
        [array(p.mesh) for p in workload.draws._catalog.ranges],
        [look(m) for m in workload.draws.materials],
    )
    draws = [
        (arrays[p], looks[m])
        for p, m in zip(
            workload.draws._range_numbers.tolist(), workload.draws._material_numbers.tolist(), strict=True
        )
    ]
    set_model, set_material = program["model"].write, program["material"].write

    def paint(transforms: NDArray[np.float32]) -> Pixels:
        with ctx:
            framebuffer.depth_mask = True
            framebuffer.clear(*CLEAR)
            old: tuple[Any, ...] = (None,) * 5
            for (vao, new), transform in zip(draws, transforms, strict=True):
                if new is not old:
                    blended, factors, depth_write, textures, numbers = new
                    if blended != old[0]:
                        (ctx.enable if blended else ctx.disable)(ctx.BLEND)
                    if factors != old[1]:
                        ctx.blend_func = factors
                    if depth_write != old[2]:
                        framebuffer.depth_mask = depth_write
                    for texture, unit in textures:
                        texture.use(unit)
                    set_material(numbers)
                    old = new
                set_model(transform)
                vao.render()
            return (
                np.frombuffer(framebuffer.read(components=4), np.uint8).reshape(*SIZE[::-1], 4)[::-1].copy()
            )

    return paint
