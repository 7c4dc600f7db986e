"""A program's text, put together from the files in glsl/ as its key says. Needs no context."""

from renderer.gl.programs import glsl
from renderer.gl.programs.keys import Output, Placement, ProgramKey, StageKey
from renderer.gl.programs.uniforms import Row
from renderer.gl.translate import tex_op_call, tex_op_snippets, vertex_layout
from renderer.gx.enums import GL
from renderer.gx.vertex import STAND_INS, EGxVertexAttrib, EGxVertexBufferFormat
from renderer.limits import MAX_LIGHTS

FETCH_COLOR = "GL_EXT_shader_framebuffer_fetch"
FETCH_DEPTH = "GL_ARM_shader_framebuffer_fetch_depth_stencil"

# A target's GLSL type, and the coordinates that it takes.
SAMPLERS = {
    GL.TEXTURE_2D: ("sampler2D", "coord.xy"),
    GL.TEXTURE_RECTANGLE: ("sampler2DRect", "coord.xy"),
    GL.TEXTURE_CUBE_MAP: ("samplerCube", "coord"),
    GL.TEXTURE_3D: ("sampler3D", "coord"),
    GL.TEXTURE_2D_ARRAY: ("sampler2DArray", "vec3(coord.xy, {choices}.w)"),
}

FACTORS: dict[int, str] = {
    GL.ZERO: "vec4(0.0)",
    GL.ONE: "vec4(1.0)",
    GL.SRC_COLOR: "src",
    GL.SRC_ALPHA: "src.aaaa",
    GL.ONE_MINUS_SRC_ALPHA: "(1.0 - src.aaaa)",
    GL.DST_ALPHA: "dst.aaaa",
    GL.DST_COLOR: "dst",
    GL.ONE_MINUS_DST_COLOR: "(1.0 - dst)",
    GL.CONSTANT_ALPHA: "constant",
    GL.ONE_MINUS_CONSTANT_ALPHA: "(1.0 - constant)",
}

_POINTERS = {p.attribute: p for format in EGxVertexBufferFormat for p in vertex_layout(format)}


def sampler_names(key: ProgramKey) -> list[str]:
    """In the order of their texture units."""
    return [_sampler(n, k) for n, stage in enumerate(key.stages) for k in range(len(stage.targets))]


def vertex_shader(key: ProgramKey) -> str:
    sampled = {n: stage for n, stage in enumerate(key.stages) if stage.targets}
    lights = enumerate(key.features.lights or ())
    return glsl.header(_defines(key)) + glsl.filled(
        "pipeline/gx.vert",
        attributes="\n".join(_attribute(attribute, key) for attribute in EGxVertexAttrib),
        stages="\n".join(_vertex_stage(n, stage) for n, stage in sampled.items()),
        each_stage=_lines([f"place_stage{n}(v);" for n in sampled]),
        each_light=_lines([f"add_light({n}, {str(point).lower()}, v, shade, shine);" for n, point in lights]),
    )


def fragment_shader(key: ProgramKey) -> str:
    snippets = tex_op_snippets(op for stage in key.stages for op in stage.color_ops + stage.alpha_ops)
    stages = list(enumerate(key.stages))
    samples = [f"texel{n} = {f'sample_stage{n}()' if stage.targets else 'vec4(1.0)'};" for n, stage in stages]
    combines = [f"color = combine{n}(color, texel{n}, material(CONSTANT + {n}));" for n, _ in stages]
    extensions = [FETCH_COLOR] * key.output.by_fetch + [FETCH_DEPTH] * key.output.tests_depth
    return glsl.header(_defines(key), extensions) + glsl.filled(
        "pipeline/gx.frag",
        stages="\n".join([snippets, *(_fragment_stage(n, stage) for n, stage in stages)]),
        each_stage=_lines(samples + combines),
        src_factor=_factor(key.output, 0),
        dst_factor=_factor(key.output, 1),
    )


def _defines(key: ProgramKey) -> dict[str, int]:
    return {
        **{row.name: row for row in Row},
        "FRAGMENT_ROWS": Row.COLOR,
        "MAX_LIGHTS": MAX_LIGHTS,
        "SKINNED": EGxVertexAttrib.BlendIndices in key.attributes,
        "LIT": key.features.lights is not None,
        "SPECULAR_TERM": key.specular,
        "FOG": key.features.fog,
        "FOG_RATE": key.features.fog_rate,
        "CLIPPED": key.features.clipped,
        "ALPHA_TEST": key.alpha_test,
        "INSTANCED": key.placement is Placement.INSTANCED,
        "MERGED": key.placement is Placement.MERGED,
        "BLEND_BY_FETCH": key.output.by_fetch,
        "BLEND_BY_DUAL_SOURCE": bool(key.output.blends) and not key.output.by_fetch,
        "BLEND_IN_BYTES": key.output.in_bytes,
        "TESTS_DEPTH": key.output.tests_depth,
        "CULLS": key.output.culls,
    }


def _attribute(attribute: EGxVertexAttrib, key: ProgramKey) -> str:
    pointer, stand_in = _POINTERS[attribute], STAND_INS.get(attribute)
    if attribute in key.attributes:
        return f"in {pointer.glsl_type} {pointer.name};"
    if isinstance(stand_in, tuple):
        values = tuple(value / (255 if pointer.normalized else 1) for value in stand_in)
        return f"#define {pointer.name} {pointer.glsl_type}{values}"
    return "" if stand_in is None else f"#define {pointer.name} {_POINTERS[stand_in].name}"


def _vertex_stage(n: int, stage: StageKey) -> str:
    coord = glsl.choice("window.w", [f"{function}(v)" for function in stage.coords])
    return glsl.filled(
        "pipeline/stage.vert", n=n, coord=coord, matrix=int(stage.matrix), window=int(stage.window)
    )


def _fragment_stage(n: int, stage: StageKey) -> str:
    choices = f"material(CHOICES + {n})"
    combine = glsl.filled(
        "combine.glsl",
        name=f"combine{n}",
        color=glsl.choice(f"{choices}.x", [tex_op_call(op) for op in stage.color_ops]),
        alpha=glsl.choice(f"{choices}.y", [tex_op_call(op) for op in stage.alpha_ops]),
    )
    if not stage.targets:
        return combine
    samplers = [(_sampler(n, k), *SAMPLERS[target]) for k, target in enumerate(stage.targets)]
    reads = [f"texture({name}, {coord.format(choices=choices)})" for name, _, coord in samplers]
    sampling = glsl.filled(
        "pipeline/stage.frag",
        n=n,
        samplers="\n".join(f"uniform {kind} {name};" for name, kind, _ in samplers),
        projective=int(stage.projective),
        sample=glsl.choice(f"{choices}.z", reads),
    )
    return f"{sampling}\n{combine}"


def _factor(output: Output, side: int) -> str:
    options = [f"vec4({FACTORS[row[side]]}.rgb, {FACTORS[row[side + 2]]}.a)" for row in output.blends]
    return glsl.choice("material(OUTPUT).y", options or [FACTORS[GL.ZERO]])


def _sampler(stage: int, option: int) -> str:
    return f"u_texture{stage}_{option}"


def _lines(statements: list[str]) -> str:
    return "\n    ".join(statements)
