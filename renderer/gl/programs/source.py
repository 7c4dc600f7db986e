"""A program's shader source, put together from the files in glsl/ as its key says. Needs no context."""

from collections.abc import Iterable

from renderer.gl.context.context import DRAW_PARAMETERS
from renderer.gl.programs import glsl
from renderer.gl.programs.keys import Drawing, ProgramKey, StageKey
from renderer.gl.programs.uniforms import ROWS_A_STAGE, STAGE_REPORTS, Report, Row, row_count
from renderer.gl.state import SLOT_BITS, TEXTURE_SLOTS
from renderer.gl.translate import tex_op_call, tex_op_snippets, vertex_layout
from renderer.gx.blend import EGxBlend
from renderer.gx.enums import GL
from renderer.gx.vertex import STAND_INS, EGxVertexAttrib, EGxVertexBufferFormat
from renderer.limits import MAX_LIGHTS, MAX_SHADER_TEXTURES, MAX_STAGES

FETCH_COLOR = "GL_EXT_shader_framebuffer_fetch"
FETCH_DEPTH = "GL_ARM_shader_framebuffer_fetch_depth_stencil"
SAMPLE_MASK = "GL_ARB_sample_shading"

# A target's GLSL type, and the coordinates that it takes.
SAMPLERS = {
    GL.TEXTURE_2D: ("sampler2D", "{coord}.xy"),
    GL.TEXTURE_RECTANGLE: ("sampler2DRect", "{coord}.xy"),
    GL.TEXTURE_CUBE_MAP: ("samplerCube", "{coord}.xyz"),
    GL.TEXTURE_3D: ("sampler3D", "{coord}.xyz"),
    GL.TEXTURE_2D_ARRAY: ("sampler2DArray", "in_layer({n}, {coord}.xy)"),
}
HOOKS = ("begin_vertex", "bone_matrix", "end_vertex")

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

# A blended fragment is picked if it hides this much of what is behind it, or adds as much.
MIN_STRENGTH = 0.25

_POINTERS = {p.attribute: p for format in EGxVertexBufferFormat for p in vertex_layout(format)}


def sampler_names(key: ProgramKey) -> list[str]:
    """In the order of their texture units."""
    return [_sampler(n, k) for n, stage in enumerate(key.stages) for k in range(len(stage.targets))]


def spare_samplers(key: ProgramKey) -> list[str]:
    """The samplers that a Shader can name although their stages have no texture."""
    bound = sampler_names(key)
    return [name for n in _slots(key) if key.shader and (name := _sampler(n, 0)) not in bound]


def vertex_shader(key: ProgramKey) -> str:
    with_coords = {n: stage for n, stage in enumerate(key.stages) if stage.coords}
    lights = [
        f"sum += one_light({n}, {str(point).lower()}, v);" for n, point in enumerate(key.frame.lights or ())
    ]
    extra = "in vec2 a_tc2, a_tc3;" if key.extra_coords else "#define a_tc2 a_tc1\n#define a_tc3 a_tc1"
    extensions = [DRAW_PARAMETERS] * (key.drawing is Drawing.INDIRECT_BY_BASE_INSTANCE)
    return glsl.header(_defines(key) | {"IS_VERTEX_SHADER": 1}, extensions) + glsl.assembled(
        "pipeline/gx.vert",
        attributes="\n".join([*(_attribute(attribute, key) for attribute in EGxVertexAttrib), extra]),
        coords=_globals(key, "coord", "vec4(0.0, 0.0, 0.0, 1.0)"),
        stages="\n".join(_vertex_stage(n, stage) for n, stage in with_coords.items()),
        constants=_constants(key, key.shader.vertex) if key.shader else "",
        shader=glsl.marked(key.shader.vertex, f"the vertex source of {key.shader.name}")
        if key.shader
        else "",
        each_light=_lines(lights),
        make_coords=_lines(f"make_coord{n}(v);" for n in with_coords),
        pass_coords=_lines(f"pass_coord{n}();" for n in with_coords),
    )


def fragment_shader(key: ProgramKey) -> str:
    combined = {n: stage for n, stage in enumerate(key.stages) if stage.color_ops}
    sampled = {n: stage for n, stage in enumerate(key.stages) if stage.coords}
    stages = [
        _slots_source() if any(stage.in_slot for stage in key.stages) else "",
        tex_op_snippets(op for stage in combined.values() for op in stage.color_ops + stage.alpha_ops),
        *(_sampling(n, stage, key) for n, stage in sampled.items()),
        *(_combiner(n, stage) for n, stage in combined.items()),
    ]
    extensions = [FETCH_COLOR] * key.output.by_fetch + [FETCH_DEPTH] * key.output.tests_depth
    extensions += [SAMPLE_MASK] * key.frame.masks_samples
    return glsl.header(_defines(key) | {"IS_VERTEX_SHADER": 0}, extensions) + glsl.assembled(
        "pipeline/gx.frag",
        texels="\n".join(
            [_globals(key, "texel", "vec4(1.0)"), _globals(key, "coord", "vec4(0.0)"), _samplers(key)]
        ),
        stages="\n".join(stages),
        constants=_constants(key, key.shader.source) if key.shader else "",
        shader=glsl.marked(key.shader.source, f"the source of {key.shader.name}") if key.shader else "",
        sample_stages=_lines(f"sample_stage{n}();{_report(key, n, 'coord', 'texel')}" for n in sampled),
        combine_stages=_lines(
            f"color = combine{n}(color, texel{n}, stage_constant({n}));{_report(key, n, 'result')}"
            for n in combined
        ),
        src_factor=_factor(key, 0),
        dst_factor=_factor(key, 1),
    )


def _defines(key: ProgramKey) -> dict[str, object]:
    return {
        **{f"ROW_{row.name}": row for row in Row},
        "ROWS_A_STAGE": ROWS_A_STAGE,
        "MATERIAL_ROWS": row_count(len(key.stages)),
        "FRAGMENT_ROWS": Row.COLOR,
        "MAX_LIGHTS": MAX_LIGHTS,
        "SLOT_BITS": SLOT_BITS,
        "SHADER": key.shader is not None,
        "SHADE": key.shader.name if key.shader else "",
        **{f"HAS_{hook.upper()}": bool(key.shader and key.shader.vertex_names(hook)) for hook in HOOKS},
        "SKINNED": key.skinned,
        "LIT": key.frame.lights is not None,
        "SPECULAR_TERM": key.specular,
        "FOG": key.frame.fog,
        "FOG_RATE": key.frame.fog_rate,
        "CLIPPED": key.frame.clipped,
        "PROBE": key.frame.probed,
        "COVERAGE_ONLY": key.frame.coverage_only,
        **{f"REPORT_{each.name}": each for each in Report if key.frame.probed},
        "SURFACES": key.frame.surfaces,
        **(_surface_defines(key) if key.frame.surfaces else {}),
        "ALPHA_TEST": key.alpha_test,
        "INSTANCED": key.drawing is Drawing.INSTANCED,
        "MERGED": key.drawing is Drawing.MERGED,
        "POOLED": key.drawing in (Drawing.POOLED, Drawing.INDIRECT, Drawing.INDIRECT_BY_BASE_INSTANCE),
        "INDIRECT": key.drawing is Drawing.INDIRECT,
        "INDIRECT_BY_BASE_INSTANCE": key.drawing is Drawing.INDIRECT_BY_BASE_INSTANCE,
        "BLEND_BY_FETCH": key.output.by_fetch,
        "BLEND_BY_DUAL_SOURCE": bool(key.output.blends) and not key.output.by_fetch,
        "BLEND_IN_BYTES": key.output.in_bytes,
        "TESTS_DEPTH": key.output.tests_depth,
        "MASKS_SAMPLES": key.frame.masks_samples,
        "CULLS": key.output.culls,
        **dict(key.shader.defines if key.shader else ()),
    }


def _surface_defines(key: ProgramKey) -> dict[str, object]:
    makes_normals = key.shader is not None and key.shader.vertex_names("normal")
    return {
        "HAS_NORMALS": EGxVertexAttrib.Normal in key.attributes or makes_normals,
        "LAST_UNBLENDED": float(EGxBlend.AlphaKey),
        "MIN_STRENGTH": MIN_STRENGTH,
    }


def _constants(key: ProgramKey, source: str) -> str:
    """A Shader's constants for one of its sources, and `load_constants`, which fills those of the table."""
    assert key.shader is not None
    shader, words = key.shader, glsl.words(source)
    # A driver can share the code of sources that are equal, so each gets only the switches that it names.
    switches = [pair for pair in shader.compiled_in if pair[0] in words | shader.define_words]
    lines, loads, row = [f"const float {name} = {value!r};" for name, value in switches], [], 0
    for name, glsl_type in shader.uniforms.items():
        # A driver can count a sampler that is only declared against the 16 that each shader may have.
        if glsl_type != "samplerBuffer" or not words.isdisjoint({name, f"{name}_row", "##"}):
            lines.append(f"uniform {glsl_type} {name};")
        if glsl_type == "samplerBuffer" and f"{name}_row" in words:
            lines.append(f"vec4 {name}_row(int n) {{ return texelFetch({name}, n); }}")
    for name, glsl_type in (pair for pair in shader.constants if pair[0] in shader.in_table):
        count = 4 if glsl_type == "mat4" else int(glsl_type.partition("[")[2][:-1] or 1)
        rows = ", ".join(f"material(MATERIAL_ROWS + {row + n})" for n in range(count))
        if glsl_type == "samplerBuffer":
            lines.append(f"vec4 {name}_row(int n) {{ return texelFetch(u_pool, int({rows}.x) + n); }}")
        else:
            lines.append(f"{glsl_type} {name};")
            loads.append(f"{name} = {glsl_type}({rows});")
        row += count
    lines.append(f"void load_constants() {{ {' '.join(loads)} }}")
    return glsl.marked("\n".join(lines), f"the constants of {shader.name}")


def _report(key: ProgramKey, stage: int, *names: str) -> str:
    """The statements that give a probe these of a stage's values."""
    values = {"coord": f"coord{stage}", "texel": f"texel{stage}", "result": "color"}
    numbered = enumerate(values.items(), Report.STAGES + STAGE_REPORTS * stage)
    return "".join(
        f" REPORT({n}, {value})" for n, (name, value) in numbered if key.frame.probed and name in names
    )


def _slots(key: ProgramKey) -> range:
    """A Shader may name any stage, since its file can hold functions for other materials too."""
    return range(MAX_SHADER_TEXTURES if key.shader else MAX_STAGES)


def _globals(key: ProgramKey, name: str, value: str) -> str:
    return f"vec4 {', '.join(f'{name}{n} = {value}' for n in _slots(key))};"


def _samplers(key: ProgramKey) -> str:
    kinds = dict.fromkeys(spare_samplers(key), "sampler2D")
    for n, stage in enumerate(key.stages):
        kinds |= {_sampler(n, k): SAMPLERS[target][0] for k, target in enumerate(stage.targets)}
    return "\n".join(f"uniform {kind} {name};" for name, kind in kinds.items())


def _attribute(attribute: EGxVertexAttrib, key: ProgramKey) -> str:
    pointer, stand_in = _POINTERS[attribute], STAND_INS.get(attribute)
    if attribute in key.attributes:
        return f"in {pointer.glsl_type} {pointer.name};"
    if isinstance(stand_in, tuple):
        values = tuple(value / (255 if pointer.normalized else 1) for value in stand_in)
        return f"#define {pointer.name} {pointer.glsl_type}{values}"
    return "" if stand_in is None else f"#define {pointer.name} {_POINTERS[stand_in].name}"


def _vertex_stage(n: int, stage: StageKey) -> str:
    coord = glsl.choice(f"coord_option({n})", [f"{function}(v)" for function in stage.coords])
    flags = {"matrix": int(stage.matrix), "window": int(stage.window)}
    return glsl.assembled("pipeline/stage.vert", n=n, coord=coord, **flags)


def _sampling(n: int, stage: StageKey, key: ProgramKey) -> str:
    coords = [SAMPLERS[target][1].format(n=n, coord=f"coord{n}") for target in stage.targets]
    texel = glsl.choice(f"sampler_option({n})", [f"read{k}" for k in range(len(coords))] or ["vec4(1.0)"])
    at_level = (
        f"textureLod({_sampler(n, 0)}, uv, level)" if stage.targets == (GL.TEXTURE_2D,) else "vec4(1.0)"
    )
    if stage.in_slot:
        texel, at_level = f"slot_texel({n}, coord{n}.xy)", f"slot_texel({n}, uv, level)"
    return glsl.assembled(
        "pipeline/stage.frag",
        n=n,
        read_by_level=int(bool(key.shader and key.shader.names(f"sample{n}"))),
        at_level=at_level,
        projective=int(stage.projective),
        samples=_lines(f"vec4 read{k} = texture({_sampler(n, k)}, {at});" for k, at in enumerate(coords)),
        texel=texel,
    )


def _slots_source() -> str:
    def choice(read: str, first: int = 0, end: int = TEXTURE_SLOTS) -> str:
        if end - first == 1:
            return read.format(f"u_slot{first}")
        middle = (first + end) // 2
        return f"(slot < {middle} ? {choice(read, first, middle)} : {choice(read, middle, end)})"

    return glsl.assembled(
        "pipeline/slots.frag",
        samplers=f"uniform sampler2DArray {', '.join(f'u_slot{n}' for n in range(TEXTURE_SLOTS))};",
        by_gradients=choice("textureGrad({}, at, dx, dy)"),
        by_level=choice("textureLod({}, at, level)"),
    )


def _combiner(n: int, stage: StageKey) -> str:
    return glsl.assembled(
        "combine.glsl",
        name=f"combine{n}",
        color=glsl.choice(f"color_option({n})", [tex_op_call(op) for op in stage.color_ops]),
        alpha=glsl.choice(f"alpha_option({n})", [tex_op_call(op) for op in stage.alpha_ops]),
    )


def _factor(key: ProgramKey, side: int) -> str:
    rows = [blend.row[1:] for blend in EGxBlend] if key.frame.surfaces else key.output.blends
    options = [f"vec4({FACTORS[row[side]]}.rgb, {FACTORS[row[side + 2]]}.a)" for row in rows]
    return glsl.choice("blend_option()", options or [FACTORS[GL.ZERO]])


def _sampler(stage: int, option: int) -> str:
    return f"texture{stage}_{option}" if option else f"texture{stage}"


def _lines(statements: Iterable[str]) -> str:
    return "\n    ".join(statements)
