"""Finding out what framebuffer a host program has bound."""

import ctypes
from functools import partial

from renderer.errors import GxError
from renderer.gl.context import glenum
from renderer.gl.context.host import HostContext, SavedHostState
from renderer.gl.context.host_state import TEXTURE_BINDINGS
from renderer.gl.context.raw import RawGL
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gx.enums import GL

_OF_RENDERBUFFER = glenum.RENDERBUFFER_WIDTH, glenum.RENDERBUFFER_HEIGHT, glenum.RENDERBUFFER_INTERNAL_FORMAT
_OF_TEXTURE = glenum.TEXTURE_WIDTH, glenum.TEXTURE_HEIGHT, glenum.TEXTURE_INTERNAL_FORMAT
_MULTISAMPLE_BINDINGS = {
    glenum.TEXTURE_2D_MULTISAMPLE: glenum.TEXTURE_BINDING_2D_MULTISAMPLE,
    glenum.TEXTURE_2D_MULTISAMPLE_ARRAY: glenum.TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
}

# Resolving multisampled pixels needs a twin of the very same format, and framebuffer 0 tells only its bits.
# The keys are those bits, and whether there is alpha or a stencil as well.
_COLORS = {
    (8, True): glenum.RGBA8,
    (8, False): glenum.RGB8,
    (10, True): glenum.RGB10_A2,
    (10, False): glenum.RGB10,
}
_DEPTHS = {
    (16, False): glenum.DEPTH_COMPONENT16,
    (24, False): glenum.DEPTH_COMPONENT24,
    (24, True): glenum.DEPTH24_STENCIL8,
    (32, False): glenum.DEPTH_COMPONENT32,
}
_SIZED = {glenum.RGBA: glenum.RGBA8, glenum.RGB: glenum.RGB8}


def bound_target(context: HostContext, saved: SavedHostState) -> RenderTarget:
    """Until the host's state is restored, its first draw buffer is the one drawn into and read."""
    gl = context.gl
    if gl.CheckFramebufferStatus(glenum.DRAW_FRAMEBUFFER) != glenum.FRAMEBUFFER_COMPLETE:
        raise GxError("the host has no complete framebuffer bound; bind one before drawing")
    name = gl.integer(gl.GetIntegerv, glenum.DRAW_FRAMEBUFFER_BINDING)
    samples = gl.integer(gl.GetIntegerv, glenum.SAMPLES)
    buffers = [
        gl.integer(gl.GetIntegerv, glenum.DRAW_BUFFER0 + n)
        for n in range(context.draw_buffers if name else 1)
    ]
    if name:
        color, depth = buffers[0], glenum.DEPTH_ATTACHMENT
        width, height, format = _storage(gl, color or depth, samples)
        size, format = (width, height), _SIZED.get(format, format) if color else 0
    else:
        front = buffers[0] in (glenum.FRONT, glenum.FRONT_LEFT)
        back = not front and _ask(gl, glenum.BACK_LEFT, glenum.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        color, depth = glenum.BACK_LEFT if back else glenum.FRONT_LEFT, glenum.DEPTH
        size = context.binding.surface_size() or _viewport_end(gl)
        format = _color_format(gl, color)

    if any(buffers[1:]):  # our shaders have one output, and would leave the others' pixels undefined
        every = (ctypes.c_int * len(buffers))(*buffers)
        gl.DrawBuffers(1, every)
        saved.afterwards(gl.DrawBuffers, len(buffers), every)
    gl.BindFramebuffer(glenum.READ_FRAMEBUFFER, name)
    if (read := gl.integer(gl.GetIntegerv, glenum.READ_BUFFER)) != buffers[0]:
        gl.ReadBuffer(color)
        saved.afterwards(gl.ReadBuffer, read)
    saved.afterwards(gl.BindFramebuffer, glenum.FRAMEBUFFER, name)  # before those two, which belong to it
    return RenderTarget(name, size, samples, format, _depth_format(gl, depth))


def _ask(gl: RawGL, attachment: int, what: int) -> int:
    return gl.integer(gl.GetFramebufferAttachmentParameteriv, glenum.DRAW_FRAMEBUFFER, attachment, what)


def _color_format(gl: RawGL, attachment: int) -> int:
    ask = partial(_ask, gl, attachment)
    bits, alpha = (
        ask(glenum.FRAMEBUFFER_ATTACHMENT_RED_SIZE),
        ask(glenum.FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE) > 0,
    )
    return _COLORS.get((bits, alpha), glenum.RGBA16F)


def _depth_format(gl: RawGL, attachment: int) -> int:
    ask = partial(_ask, gl, attachment)
    if not ask(glenum.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE):
        return 0
    stencil = ask(glenum.FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0
    if ask(glenum.FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL.FLOAT:
        return glenum.DEPTH32F_STENCIL8 if stencil else glenum.DEPTH_COMPONENT32F
    return _DEPTHS.get((ask(glenum.FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE), stencil), 0)


def _viewport_end(gl: RawGL) -> tuple[int, int]:
    viewport = (ctypes.c_int * 4)()
    gl.GetIntegerv(glenum.VIEWPORT, viewport)
    return viewport[0] + viewport[2], viewport[1] + viewport[3]


def _storage(gl: RawGL, attachment: int, samples: int) -> list[int]:
    """The width, height and internal format of what is attached."""
    ask = partial(_ask, gl, attachment)
    if not (kind := ask(glenum.FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)):
        raise GxError("the host's framebuffer has nothing attached to its first draw buffer")
    name = ask(glenum.FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
    if kind == glenum.RENDERBUFFER:
        gl.BindRenderbuffer(glenum.RENDERBUFFER, name)
        return [gl.integer(gl.GetRenderbufferParameteriv, glenum.RENDERBUFFER, q) for q in _OF_RENDERBUFFER]
    level, face = (
        ask(glenum.FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL),
        ask(glenum.FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE),
    )
    targets = _MULTISAMPLE_BINDINGS if samples else TEXTURE_BINDINGS
    # GL 3.3 does not tell a texture's target, but refuses to bind it to any other. The usual ones come first.
    for target in [GL.TEXTURE_CUBE_MAP] if face else targets:
        before = gl.integer(gl.GetIntegerv, targets[target])
        gl.BindTexture(target, name)
        if not gl.GetError():
            storage = [gl.integer(gl.GetTexLevelParameteriv, face or target, level, q) for q in _OF_TEXTURE]
            gl.BindTexture(target, before)
            return storage
    raise GxError("the host's framebuffer has a 1D or cube array texture attached; attach a flat one")
