"""Finding out what framebuffer a host program has bound."""

import ctypes
from functools import partial

from renderer.errors import GxError
from renderer.gl import raw
from renderer.gl.host import TEXTURE_BINDINGS, HostContext
from renderer.gl.surfaces import Surface
from renderer.gx.enums import GL

_DRAW_FRAMEBUFFER_BINDING, _DRAW_BUFFER0, _SAMPLES, _VIEWPORT = 0x8CA6, 0x8825, 0x80A9, 0x0BA2
_FRONT, _FRONT_LEFT, _BACK_LEFT, _DEPTH = 0x0404, 0x0400, 0x0402, 0x1801
# Of an attachment
_OBJECT_TYPE, _OBJECT_NAME, _LEVEL, _CUBE_FACE = 0x8CD0, 0x8CD1, 0x8CD2, 0x8CD3
_COMPONENT_TYPE, _RED_SIZE, _ALPHA_SIZE, _DEPTH_SIZE, _STENCIL_SIZE = 0x8211, 0x8212, 0x8215, 0x8216, 0x8217
_RENDERBUFFER_SIDES, _TEXTURE_SIDES = (0x8D42, 0x8D43), (0x1000, 0x1001)
_BINDINGS = TEXTURE_BINDINGS | {0x9100: 0x9104}  # and TEXTURE_2D_MULTISAMPLE

# Resolving multisampled pixels needs a twin of the very same format.
_COLORS = {(8, True): raw.RGBA8, (8, False): raw.RGB8, (10, True): 0x8059, (16, True): 0x881A}
_DEPTHS = {(16, False): 0x81A5, (24, False): 0x81A6, (24, True): 0x88F0, (32, False): 0x81A7}
_DEPTH32F_STENCIL8 = 0x8CAD


def bound_surface(context: HostContext) -> Surface:
    """Call it inside `context.borrowed()`, before anything else has been bound."""
    gl = context.gl
    if gl.CheckFramebufferStatus(raw.DRAW_FRAMEBUFFER) != raw.FRAMEBUFFER_COMPLETE:
        raise GxError("the host has no complete framebuffer bound; bind one before drawing")
    name, color = (gl.integer(gl.GetIntegerv, what) for what in (_DRAW_FRAMEBUFFER_BINDING, _DRAW_BUFFER0))
    if not name:
        color = _FRONT_LEFT if color in (_FRONT, _FRONT_LEFT) else _BACK_LEFT
    depth = raw.DEPTH_ATTACHMENT if name else _DEPTH
    ask = partial(gl.integer, gl.GetFramebufferAttachmentParameteriv, raw.DRAW_FRAMEBUFFER)

    color_format = depth_format = 0
    if color and ask(color, _OBJECT_TYPE):
        color_format = _COLORS.get((ask(color, _RED_SIZE), ask(color, _ALPHA_SIZE) > 0), raw.RGBA32F)
    if ask(depth, _OBJECT_TYPE):
        stencil = ask(depth, _STENCIL_SIZE) > 0
        if ask(depth, _COMPONENT_TYPE) == GL.FLOAT:
            depth_format = _DEPTH32F_STENCIL8 if stencil else raw.DEPTH_COMPONENT32F
        else:
            depth_format = _DEPTHS.get((ask(depth, _DEPTH_SIZE), stencil), 0)

    size = (
        _attachment_size(context, color if color_format else depth)
        if name
        else context.binding.surface_size()
    )
    if size is None:
        viewport = (ctypes.c_int * 4)()
        gl.GetIntegerv(_VIEWPORT, viewport)
        size = viewport[0] + viewport[2], viewport[1] + viewport[3]
    return Surface(name, size, gl.integer(gl.GetIntegerv, _SAMPLES), color_format, depth_format)


def _attachment_size(context: HostContext, attachment: int) -> tuple[int, int] | None:
    gl = context.gl
    ask = partial(gl.integer, gl.GetFramebufferAttachmentParameteriv, raw.DRAW_FRAMEBUFFER, attachment)
    name = ask(_OBJECT_NAME)
    if ask(_OBJECT_TYPE) == raw.RENDERBUFFER:
        gl.BindRenderbuffer(raw.RENDERBUFFER, name)
        width, height = (
            gl.integer(gl.GetRenderbufferParameteriv, raw.RENDERBUFFER, s) for s in _RENDERBUFFER_SIDES
        )
        return width, height
    # GL 3.3 does not tell a texture's target, but refuses to bind it to any other.
    level, face = ask(_LEVEL), ask(_CUBE_FACE)
    for target, binding in _BINDINGS.items():
        before = gl.integer(gl.GetIntegerv, binding)
        gl.BindTexture(target, name)
        if gl.integer(gl.GetIntegerv, binding) == name:
            width, height = (
                gl.integer(gl.GetTexLevelParameteriv, face or target, level, s) for s in _TEXTURE_SIDES
            )
            gl.BindTexture(target, before)
            return width, height
        gl.GetError()
    return None
