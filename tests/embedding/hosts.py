"""A host program's side of GL. It shares no code and no constants with the library."""

import ctypes
import os

import numpy as np

from tests.support.compatibility_context import GL  # for its constants alone

os.environ["PYGLFW_LIBRARY_VARIANT"] = "x11"

import glfw

SIZE = (96, 64)
UNITS = 16
ANSWERS = {"GetError": ctypes.c_uint, "CreateProgram": ctypes.c_uint, "CreateShader": ctypes.c_uint}
KINDS = "Texture Buffer Framebuffer Renderbuffer Sampler VertexArray Program Shader Query".split()  # noqa: SIM905
NAMES = {
    int(value): name for name, value in vars(GL).items() if name.startswith("GL_") and isinstance(value, int)
}
BINDINGS = [value for value, name in NAMES.items() if name.startswith("GL_TEXTURE_BINDING_")]


class Calls:
    """`gl.Enable("BLEND")` is glEnable(GL_BLEND), on whichever context is current."""

    def __getattr__(self, name):
        if name.startswith("_"):  # pytest looks for fixtures on everything that a test module imports
            raise AttributeError(name)
        answer = ctypes.c_ubyte if name.startswith("Is") else ANSWERS.get(name)
        function = ctypes.CFUNCTYPE(answer)(glfw.get_proc_address(f"gl{name}"))
        function.argtypes = None
        setattr(self, name, lambda *arguments: function(*map(_argument, arguments)))
        return getattr(self, name)

    def new(self, kind):
        name = np.zeros(1, np.uint32)
        getattr(self, f"Gen{kind}s")(1, name)
        return int(name[0])


def _argument(value):
    if isinstance(value, str):
        return ctypes.c_uint(getattr(GL, f"GL_{value}"))
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_float(value) if isinstance(value, float) else value


gl = Calls()


def open_window(api="native", core=True, **hints):
    """Made current."""
    glfw.default_window_hints()
    glfw.window_hint(glfw.DECORATED, False)  # Windows would widen the window to fit a title bar's buttons
    glfw.window_hint(
        glfw.CONTEXT_CREATION_API, glfw.EGL_CONTEXT_API if api == "egl" else glfw.NATIVE_CONTEXT_API
    )
    if core:
        hints = {"CONTEXT_VERSION_MAJOR": 3, "CONTEXT_VERSION_MINOR": 3, **hints}
        hints |= {"OPENGL_PROFILE": glfw.OPENGL_CORE_PROFILE, "OPENGL_FORWARD_COMPAT": True}
    for hint, value in hints.items():
        glfw.window_hint(getattr(glfw, hint), value)
    window = glfw.create_window(*SIZE, "host", None, None)
    glfw.make_context_current(window)
    return window


def framebuffer(color="renderbuffer", format="RGBA8", depth="DEPTH24_STENCIL8", samples=0, size=SIZE):
    """Made and bound. `color` is a kind of storage."""
    gl.BindFramebuffer("FRAMEBUFFER", name := gl.new("Framebuffer"))
    attach(color, "COLOR_ATTACHMENT0", format, samples, size)
    if depth:
        attachment = "DEPTH_STENCIL_ATTACHMENT" if "STENCIL" in depth else "DEPTH_ATTACHMENT"
        attach(
            "TEXTURE_2D_MULTISAMPLE" if "MULTI" in color else "renderbuffer", attachment, depth, samples, size
        )
    return name


def attach(kind, attachment, format, samples=0, size=SIZE):
    if kind == "renderbuffer":
        gl.BindRenderbuffer("RENDERBUFFER", name := gl.new("Renderbuffer"))
        gl.RenderbufferStorageMultisample("RENDERBUFFER", samples, format, *size)
        gl.FramebufferRenderbuffer("FRAMEBUFFER", attachment, "RENDERBUFFER", name)
        return
    gl.BindTexture(kind, name := gl.new("Texture"))
    if kind == "TEXTURE_2D_ARRAY":
        gl.TexImage3D(kind, 0, format, *size, 3, 0, "RGBA", "UNSIGNED_BYTE", None)
        gl.FramebufferTextureLayer("FRAMEBUFFER", attachment, name, 0, 2)
    elif samples:
        gl.TexImage2DMultisample(kind, samples, format, *size, 1)
        gl.FramebufferTexture2D("FRAMEBUFFER", attachment, kind, name, 0)
    else:
        gl.TexImage2D(kind, 0, format, *size, 0, "RGBA", "UNSIGNED_BYTE", None)
        gl.FramebufferTexture2D("FRAMEBUFFER", attachment, kind, name, 0)
    gl.BindTexture(kind, 0)


def read(size=SIZE):
    """RGB of the read framebuffer, top row first. It leaves the packing state changed."""
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    gl.BindBuffer("PIXEL_PACK_BUFFER", 0)
    for setting in ("ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS", "SWAP_BYTES"):
        gl.PixelStorei(f"PACK_{setting}", 0)
    gl.ReadPixels(0, 0, *size, "RGBA", "UNSIGNED_BYTE", pixels)
    return pixels[::-1, :, :3]


def sweep():
    """The answer to every constant that glGet takes, for every texture unit and draw buffer."""
    assert gl.GetError() == 0, "an error was left for the host"
    state, values = {}, np.zeros(512)

    def note(key, getter, *arguments):
        values[:16] = 0
        getter(*arguments, values)
        if not gl.GetError():
            state[key] = values[:16].tobytes()

    for value, name in NAMES.items():
        if 0 < value < 0x10000 and name != "GL_TIMESTAMP":
            note(name, gl.GetDoublev, value)
    for value in [value for value, name in NAMES.items() if "BLEND" in name or "WRITEMASK" in name]:
        for index in range(8):
            note((NAMES[value], index), gl.GetIntegeri_v, value, index)
    active = int(np.frombuffer(state["GL_ACTIVE_TEXTURE"])[0])
    for unit in range(2 * UNITS):
        gl.ActiveTexture(GL.GL_TEXTURE0 + unit)
        for value in (*BINDINGS, int(GL.GL_SAMPLER_BINDING)):
            note((NAMES[value], unit), gl.GetDoublev, value)
    gl.ActiveTexture(active)
    assert len(state) > 700
    return state


def changes(before):
    return [key for key, value in sweep().items() if before.get(key) != value]


def objects():
    return {(kind, name) for kind in KINDS for name in range(1, 400) if getattr(gl, f"Is{kind}")(name)}


def program():
    name = gl.CreateProgram()
    for kind, body in (("VERTEX_SHADER", b"gl_Position = vec4(0);"), ("FRAGMENT_SHADER", b"")):
        shader, text = gl.CreateShader(kind), ctypes.c_char_p(b"#version 330\nvoid main() {%b}" % body)
        gl.ShaderSource(shader, 1, ctypes.byref(text), None)
        gl.CompileShader(shader)
        gl.AttachShader(name, shader)
    gl.LinkProgram(name)
    return name


def make_hostile(core=True):
    """Leave nearly everything in the way of the next user of the context."""
    enabled = """BLEND CULL_FACE DEPTH_TEST SCISSOR_TEST STENCIL_TEST COLOR_LOGIC_OP FRAMEBUFFER_SRGB
        POLYGON_OFFSET_FILL POLYGON_OFFSET_LINE POLYGON_SMOOTH LINE_SMOOTH PRIMITIVE_RESTART DEPTH_CLAMP
        SAMPLE_ALPHA_TO_COVERAGE SAMPLE_ALPHA_TO_ONE SAMPLE_COVERAGE SAMPLE_MASK CLIP_DISTANCE0 CLIP_DISTANCE3
        RASTERIZER_DISCARD PROGRAM_POINT_SIZE TEXTURE_CUBE_MAP_SEAMLESS"""
    for capability in enabled.split():
        gl.Enable(capability)
    gl.Disable("MULTISAMPLE")
    gl.Viewport(3, 5, 7, 11)
    gl.Scissor(1, 2, 3, 4)
    gl.StencilFunc("NEVER", 1, 0xFF)
    gl.LogicOp("INVERT")
    gl.BlendEquationSeparate("FUNC_REVERSE_SUBTRACT", "MIN")
    gl.BlendFuncSeparate("DST_COLOR", "SRC_COLOR", "ZERO", "DST_ALPHA")
    gl.BlendColor(0.125, 0.25, 0.5, 0.75)
    gl.ColorMask(0, 1, 0, 0)
    gl.ColorMaski(2, 1, 0, 1, 1)
    gl.Disablei("BLEND", 3)
    gl.DepthMask(0)
    gl.DepthFunc("NEVER")
    gl.DepthRange(ctypes.c_double(0.9), ctypes.c_double(0.2))
    gl.ClearColor(0.3, 0.6, 0.9, 0.2)
    gl.ClearDepth(ctypes.c_double(0.25))
    gl.CullFace("FRONT_AND_BACK")
    gl.FrontFace("CW")
    gl.PolygonMode("FRONT_AND_BACK", "POINT")
    gl.PolygonOffset(2.5, -300.0)
    gl.PointSize(9.0)
    gl.PrimitiveRestartIndex(2)
    gl.SampleCoverage(0.0, 0)
    gl.SampleMaski(0, 0)
    gl.ProvokingVertex("FIRST_VERTEX_CONVENTION")
    gl.UseProgram(program())
    gl.BindVertexArray(gl.new("VertexArray"))
    gl.BindRenderbuffer("RENDERBUFFER", gl.new("Renderbuffer"))
    for target in ("ARRAY", "ELEMENT_ARRAY", "PIXEL_PACK", "PIXEL_UNPACK", "TEXTURE", "UNIFORM", "COPY_READ"):
        gl.BindBuffer(f"{target}_BUFFER", gl.new("Buffer"))
    for side in ("PACK", "UNPACK"):
        for setting in (
            "ROW_LENGTH",
            "SKIP_ROWS",
            "SKIP_PIXELS",
            "SKIP_IMAGES",
            "IMAGE_HEIGHT",
            "SWAP_BYTES",
        ):
            gl.PixelStorei(f"{side}_{setting}", 1 if setting == "SWAP_BYTES" else 3)
        gl.PixelStorei(f"{side}_ALIGNMENT", 8)
    gl.SamplerParameteri(sampler := gl.new("Sampler"), "TEXTURE_COMPARE_MODE", "COMPARE_REF_TO_TEXTURE")
    for unit in range(UNITS):
        gl.ActiveTexture(GL.GL_TEXTURE0 + unit)
        gl.BindSampler(unit, sampler)
        for target in ("2D", "3D", "2D_ARRAY", "CUBE_MAP", "RECTANGLE", "BUFFER", "2D_MULTISAMPLE"):
            gl.BindTexture(f"TEXTURE_{target}", gl.new("Texture"))
    gl.ActiveTexture("TEXTURE5")
    window, parts = glfw.get_current_context(), (glfw.CONTEXT_VERSION_MAJOR, glfw.CONTEXT_VERSION_MINOR)
    if [glfw.get_window_attrib(window, part) for part in parts] >= [4, 5]:
        gl.BlendFunci(1, "ONE", "SRC_ALPHA")
        gl.BlendEquationi(4, "MAX")
        gl.Enable("PRIMITIVE_RESTART_FIXED_INDEX")
        gl.ClipControl("UPPER_LEFT", "ZERO_TO_ONE")
    if not core:
        for capability in ("ALPHA_TEST", "POLYGON_STIPPLE", "LINE_STIPPLE", "FOG", "LIGHTING", "TEXTURE_2D"):
            gl.Enable(capability)
        gl.AlphaFunc("NEVER", 0.5)
        gl.LineStipple(1, 0)
        gl.LineWidth(5.0)
        gl.PolygonMode("BACK", "LINE")
        gl.PixelTransferf("RED_SCALE", 0.25)
        gl.PixelTransferf("GREEN_BIAS", 0.5)
    assert gl.GetError() == 0
