"""Finding out what framebuffer a host program has bound."""

import ctypes
from functools import partial

from renderer.errors import GxError
from renderer.gl.context import raw
from renderer.gl.context.host import DRAW_FRAMEBUFFER_BINDING, TEXTURE_BINDINGS, HostContext, SavedHostState
from renderer.gl.context.raw import RawGL
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gx.enums import GL

_DRAW_BUFFER0, _READ_BUFFER, _SAMPLES, _VIEWPORT = 0x8825, 0x0C02, 0x80A9, 0x0BA2
_FRONT, _FRONT_LEFT, _BACK_LEFT, _DEPTH = 0x0404, 0x0400, 0x0402, 0x1801
# Of an attachment
_OBJECT_TYPE, _OBJECT_NAME, _LEVEL, _CUBE_FACE = 0x8CD0, 0x8CD1, 0x8CD2, 0x8CD3
_COMPONENT_TYPE, _RED_SIZE, _ALPHA_SIZE, _DEPTH_SIZE, _STENCIL_SIZE = 0x8211, 0x8212, 0x8215, 0x8216, 0x8217
# Width, height and internal format
_OF_RENDERBUFFER, _OF_TEXTURE = (0x8D42, 0x8D43, 0x8D44), (0x1000, 0x1001, 0x1003)
_MULTISAMPLE_BINDINGS = {0x9100: 0x9104, 0x9102: 0x9105}  # TEXTURE_2D_MULTISAMPLE, and its array

# Resolving multisampled pixels needs a twin of the very same format, and framebuffer 0 tells only its bits.
_COLORS = {(8, True): raw.RGBA8, (8, False): raw.RGB8, (10, True): 0x8059, (10, False): 0x8052}
_RGBA16F = 0x881A
_SIZED = {raw.RGBA: raw.RGBA8, raw.RGB: raw.RGB8}
_DEPTHS = {(16, False): 0x81A5, (24, False): 0x81A6, (24, True): 0x88F0, (32, False): 0x81A7}
_DEPTH32F_STENCIL8 = 0x8CAD


def bound_target(context: HostContext, saved: SavedHostState) -> RenderTarget:
    """Until the host's state is restored, its first draw buffer is the one drawn into and read."""
    gl = context.gl
    if gl.CheckFramebufferStatus(raw.DRAW_FRAMEBUFFER) != raw.FRAMEBUFFER_COMPLETE:
        raise GxError("the host has no complete framebuffer bound; bind one before drawing")
    name, samples = gl.integer(gl.GetIntegerv, DRAW_FRAMEBUFFER_BINDING), gl.integer(gl.GetIntegerv, _SAMPLES)
    buffers = [
        gl.integer(gl.GetIntegerv, _DRAW_BUFFER0 + n) for n in range(context.draw_buffers if name else 1)
    ]
    if name:
        color, depth = buffers[0], raw.DEPTH_ATTACHMENT
        width, height, format = _storage(gl, color or depth, samples)
        size, format = (width, height), _SIZED.get(format, format) if color else 0
    else:
        back = buffers[0] not in (_FRONT, _FRONT_LEFT) and _ask(gl, _BACK_LEFT, _OBJECT_TYPE)
        color, depth = _BACK_LEFT if back else _FRONT_LEFT, _DEPTH
        size = context.binding.surface_size() or _viewport_end(gl)
        format = _COLORS.get((_ask(gl, color, _RED_SIZE), _ask(gl, color, _ALPHA_SIZE) > 0), _RGBA16F)

    if any(buffers[1:]):  # our shaders have one output, and would leave the others' pixels undefined
        every = (ctypes.c_int * len(buffers))(*buffers)
        gl.DrawBuffers(1, every)
        saved.afterwards(gl.DrawBuffers, len(buffers), every)
    gl.BindFramebuffer(raw.READ_FRAMEBUFFER, name)
    if (read := gl.integer(gl.GetIntegerv, _READ_BUFFER)) != buffers[0]:
        gl.ReadBuffer(color)
        saved.afterwards(gl.ReadBuffer, read)
    saved.afterwards(gl.BindFramebuffer, raw.FRAMEBUFFER, name)  # before those two, which belong to it
    return RenderTarget(name, size, samples, format, _depth_format(gl, depth))


def _ask(gl: RawGL, attachment: int, what: int) -> int:
    return gl.integer(gl.GetFramebufferAttachmentParameteriv, raw.DRAW_FRAMEBUFFER, attachment, what)


def _depth_format(gl: RawGL, attachment: int) -> int:
    ask = partial(_ask, gl, attachment)
    if not ask(_OBJECT_TYPE):
        return 0
    stencil = ask(_STENCIL_SIZE) > 0
    if ask(_COMPONENT_TYPE) == GL.FLOAT:
        return _DEPTH32F_STENCIL8 if stencil else raw.DEPTH_COMPONENT32F
    return _DEPTHS.get((ask(_DEPTH_SIZE), stencil), 0)


def _viewport_end(gl: RawGL) -> tuple[int, int]:
    viewport = (ctypes.c_int * 4)()
    gl.GetIntegerv(_VIEWPORT, viewport)
    return viewport[0] + viewport[2], viewport[1] + viewport[3]


def _storage(gl: RawGL, attachment: int, samples: int) -> list[int]:
    """The width, height and internal format of what is attached."""
    ask = partial(_ask, gl, attachment)
    if not (kind := ask(_OBJECT_TYPE)):
        raise GxError("the host's framebuffer has nothing attached to its first draw buffer")
    name = ask(_OBJECT_NAME)
    if kind == raw.RENDERBUFFER:
        gl.BindRenderbuffer(raw.RENDERBUFFER, name)
        return [gl.integer(gl.GetRenderbufferParameteriv, raw.RENDERBUFFER, q) for q in _OF_RENDERBUFFER]
    level, face = ask(_LEVEL), ask(_CUBE_FACE)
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
