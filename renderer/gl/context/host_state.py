"""The parts of a host program's GL state that our draws change, or that would change our draws."""

from renderer.gl.context import glenum
from renderer.gx.enums import GL

# A capability, and what our draws need it to be; None where State sets it.
CAPABILITIES: dict[int, bool | None] = {
    glenum.BLEND: None,
    glenum.CULL_FACE: None,
    glenum.DEPTH_TEST: None,
    glenum.SCISSOR_TEST: None,
    glenum.POLYGON_OFFSET_FILL: None,
    glenum.PRIMITIVE_RESTART: None,
    glenum.TEXTURE_CUBE_MAP_SEAMLESS: None,
    glenum.MULTISAMPLE: True,
    glenum.CLIP_DISTANCE0: None,
    **{glenum.CLIP_DISTANCE0 + plane: False for plane in range(1, 8)},
    glenum.STENCIL_TEST: False,
    glenum.COLOR_LOGIC_OP: False,
    glenum.LINE_SMOOTH: False,
    glenum.POLYGON_SMOOTH: False,
    glenum.POLYGON_OFFSET_LINE: False,
    glenum.SAMPLE_ALPHA_TO_COVERAGE: False,
    glenum.SAMPLE_ALPHA_TO_ONE: False,
    glenum.SAMPLE_COVERAGE: False,
    glenum.SAMPLE_MASK: False,
    glenum.PROGRAM_POINT_SIZE: False,
    glenum.DEPTH_CLAMP: False,
    glenum.RASTERIZER_DISCARD: False,
    glenum.FRAMEBUFFER_SRGB: False,
}
# These belong to a compatibility context, and act on shaders too.
LEGACY_CAPABILITIES = dict.fromkeys(
    (glenum.ALPHA_TEST, glenum.POLYGON_STIPPLE, glenum.LINE_STIPPLE, glenum.POINT_SMOOTH), False
)
# These are turned off from the version of OpenGL that brought them.
NEWER_CAPABILITIES = {glenum.SAMPLE_SHADING: (4, 0), glenum.PRIMITIVE_RESTART_FIXED_INDEX: (4, 3)}

BLEND_FACTORS = glenum.BLEND_SRC_RGB, glenum.BLEND_DST_RGB, glenum.BLEND_SRC_ALPHA, glenum.BLEND_DST_ALPHA
BLEND_EQUATIONS = glenum.BLEND_EQUATION_RGB, glenum.BLEND_EQUATION_ALPHA
_PIXEL_LAYOUT = (
    glenum.UNPACK_SWAP_BYTES,
    glenum.UNPACK_ROW_LENGTH,
    glenum.UNPACK_SKIP_ROWS,
    glenum.UNPACK_SKIP_PIXELS,
    glenum.UNPACK_SKIP_IMAGES,
    glenum.UNPACK_IMAGE_HEIGHT,
    glenum.PACK_SWAP_BYTES,
    glenum.PACK_ROW_LENGTH,
    glenum.PACK_SKIP_ROWS,
    glenum.PACK_SKIP_PIXELS,
)

# The setter, its leading arguments, the names that glGet knows its values by, and the values that we need.
Setting = tuple[str, tuple[int, ...], tuple[int, ...], tuple[float, ...] | None]
SETTINGS: list[Setting] = [
    ("BindFramebuffer", (glenum.DRAW_FRAMEBUFFER,), (glenum.DRAW_FRAMEBUFFER_BINDING,), None),
    ("BindFramebuffer", (glenum.READ_FRAMEBUFFER,), (glenum.READ_FRAMEBUFFER_BINDING,), None),
    ("BindRenderbuffer", (glenum.RENDERBUFFER,), (glenum.RENDERBUFFER_BINDING,), None),
    ("UseProgram", (), (glenum.CURRENT_PROGRAM,), None),
    ("BindVertexArray", (), (glenum.VERTEX_ARRAY_BINDING,), None),
    ("BindBuffer", (glenum.ARRAY_BUFFER,), (glenum.ARRAY_BUFFER_BINDING,), None),
    # glGet knows these two bindings by their targets' own names.
    *[("BindBuffer", (name,), (name,), None) for name in (glenum.COPY_READ_BUFFER, glenum.COPY_WRITE_BUFFER)],
    ("BindBuffer", (glenum.PIXEL_PACK_BUFFER,), (glenum.PIXEL_PACK_BUFFER_BINDING,), (0,)),
    ("BindBuffer", (glenum.PIXEL_UNPACK_BUFFER,), (glenum.PIXEL_UNPACK_BUFFER_BINDING,), (0,)),
    ("ActiveTexture", (), (glenum.ACTIVE_TEXTURE,), None),
    ("Viewport", (), (glenum.VIEWPORT,), None),
    ("Scissor", (), (glenum.SCISSOR_BOX,), None),
    ("BlendFuncSeparate", (), BLEND_FACTORS, None),
    ("BlendEquationSeparate", (), BLEND_EQUATIONS, (glenum.FUNC_ADD, glenum.FUNC_ADD)),
    ("BlendColor", (), (glenum.BLEND_COLOR,), None),
    ("ColorMask", (), (glenum.COLOR_WRITEMASK,), None),
    ("DepthFunc", (), (glenum.DEPTH_FUNC,), None),
    ("DepthMask", (), (glenum.DEPTH_WRITEMASK,), None),
    ("DepthRange", (), (glenum.DEPTH_RANGE,), (0, 1)),
    ("ClearColor", (), (glenum.COLOR_CLEAR_VALUE,), None),
    ("ClearDepth", (), (glenum.DEPTH_CLEAR_VALUE,), None),
    ("CullFace", (), (glenum.CULL_FACE_MODE,), (glenum.BACK,)),
    ("FrontFace", (), (glenum.FRONT_FACE,), None),
    ("PolygonMode", (glenum.FRONT_AND_BACK,), (glenum.POLYGON_MODE,), None),
    ("PolygonOffset", (), (glenum.POLYGON_OFFSET_FACTOR, glenum.POLYGON_OFFSET_UNITS), None),
    ("PointSize", (), (glenum.POINT_SIZE,), (1,)),
    ("LineWidth", (), (glenum.LINE_WIDTH,), (1,)),
    ("PrimitiveRestartIndex", (), (glenum.PRIMITIVE_RESTART_INDEX,), None),
    *[("PixelStorei", (name,), (name,), None) for name in (glenum.PACK_ALIGNMENT, glenum.UNPACK_ALIGNMENT)],
    *[("PixelStorei", (name,), (name,), (0,)) for name in _PIXEL_LAYOUT],
]

# A compatibility context applies these to the pixels of each upload and each read.
_SCALES = glenum.RED_SCALE, glenum.GREEN_SCALE, glenum.BLUE_SCALE, glenum.ALPHA_SCALE, glenum.DEPTH_SCALE
_BIASES = glenum.RED_BIAS, glenum.GREEN_BIAS, glenum.BLUE_BIAS, glenum.ALPHA_BIAS, glenum.DEPTH_BIAS
LEGACY_SETTINGS: list[Setting] = [
    *[("PixelTransferf", (name,), (name,), (1,)) for name in _SCALES],
    *[("PixelTransferf", (name,), (name,), (0,)) for name in (glenum.MAP_COLOR, *_BIASES)],
]
# These are saved from the version of OpenGL that brought them.
NEWER_SETTINGS: dict[Setting, tuple[int, int]] = {
    ("BindBuffer", (glenum.DRAW_INDIRECT_BUFFER,), (glenum.DRAW_INDIRECT_BUFFER_BINDING,), None): (4, 0),
    (
        "ClipControl",
        (),
        (glenum.CLIP_ORIGIN, glenum.CLIP_DEPTH_MODE),
        (glenum.LOWER_LEFT, glenum.NEGATIVE_ONE_TO_ONE),
    ): (4, 5),
}

TEXTURE_BINDINGS: dict[int, int] = {
    GL.TEXTURE_2D: glenum.TEXTURE_BINDING_2D,
    GL.TEXTURE_3D: glenum.TEXTURE_BINDING_3D,
    GL.TEXTURE_RECTANGLE: glenum.TEXTURE_BINDING_RECTANGLE,
    GL.TEXTURE_CUBE_MAP: glenum.TEXTURE_BINDING_CUBE_MAP,
    GL.TEXTURE_2D_ARRAY: glenum.TEXTURE_BINDING_2D_ARRAY,
    glenum.TEXTURE_BUFFER: glenum.TEXTURE_BINDING_BUFFER,
}
