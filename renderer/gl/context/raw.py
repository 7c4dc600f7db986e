"""The OpenGL 3.3 calls that moderngl lacks, or makes in a way that a shadow copy cannot follow."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Any

from renderer.errors import GxError

# Each call's arguments: i an integer or enum, f a float, d a double, p a pointer.
SIGNATURES = {
    "ActiveTexture": "i",
    "BindBuffer": "ii",
    "BindFramebuffer": "ii",
    "BindRenderbuffer": "ii",
    "BindSampler": "ii",
    "BindTexture": "ii",
    "BindVertexArray": "i",
    "BlendColor": "ffff",
    "BlendEquationSeparate": "ii",
    "BlendEquationSeparatei": "iii",  # 4.0; likewise BlendFuncSeparatei. Called only to hand a host's back.
    "BlendFuncSeparate": "iiii",
    "BlendFuncSeparatei": "iiiii",
    "BlitFramebuffer": "iiiiiiiiii",
    "CheckFramebufferStatus": "i",
    "Clear": "i",
    "ClearColor": "ffff",
    "ClearDepth": "d",
    "ClipControl": "ii",  # 4.5; called only to undo a host's use of it
    "ColorMask": "iiii",
    "ColorMaski": "iiiii",
    "CompressedTexImage2D": "iiiiiiip",
    "CompressedTexImage3D": "iiiiiiiip",
    "CompressedTexSubImage2D": "iiiiiiiip",
    "CompressedTexSubImage3D": "iiiiiiiiiip",
    "CopyTexSubImage2D": "iiiiiiii",
    "CullFace": "i",
    "DeleteFramebuffers": "ip",
    "DeleteRenderbuffers": "ip",
    "DeleteSamplers": "ip",
    "DeleteTextures": "ip",
    "DepthFunc": "i",
    "DepthMask": "i",
    "DepthRange": "dd",
    "Disable": "i",
    "Disablei": "ii",
    "DrawBuffers": "ip",
    "Enable": "i",
    "Enablei": "ii",
    "FramebufferRenderbuffer": "iiii",
    "FrontFace": "i",
    "GenFramebuffers": "ip",
    "GenRenderbuffers": "ip",
    "GenSamplers": "ip",
    "GenTextures": "ip",
    "GenerateMipmap": "i",
    "GetCompressedTexImage": "iip",
    "GetDoublev": "ip",
    "GetError": "",
    "GetFramebufferAttachmentParameteriv": "iiip",
    "GetIntegeri_v": "iip",
    "GetIntegerv": "ip",
    "GetRenderbufferParameteriv": "iip",
    "GetSamplerParameteriv": "iip",
    "GetTexImage": "iiiip",
    "GetTexLevelParameteriv": "iiip",
    "IsEnabled": "i",
    "IsEnabledi": "ii",
    "IsSampler": "i",
    "LineWidth": "f",
    "PixelStorei": "ii",
    "PixelTransferf": "if",
    "PointSize": "f",
    "PolygonMode": "ii",
    "PolygonOffset": "ff",
    "PrimitiveRestartIndex": "i",
    "ReadBuffer": "i",
    "ReadPixels": "iiiiiip",
    "RenderbufferStorageMultisample": "iiiii",
    "SamplerParameteri": "iii",
    "Scissor": "iiii",
    "TexBuffer": "iii",
    "TexImage2D": "iiiiiiiip",
    "TexImage3D": "iiiiiiiiip",
    "TexParameteri": "iii",
    "TexSubImage2D": "iiiiiiiip",
    "TexSubImage3D": "iiiiiiiiiip",
    "Uniform1i": "ii",
    "UseProgram": "i",
    "Viewport": "iiii",
}
_TYPES: dict[str, Any] = {"i": ctypes.c_int, "f": ctypes.c_float, "d": ctypes.c_double, "p": ctypes.c_void_p}
if sys.platform == "win32":
    FUNCTION = ctypes.WINFUNCTYPE
else:
    FUNCTION = ctypes.CFUNCTYPE

# A draw can make several of these. They return at once, so the GIL need not be released for them.
_QUICK = {
    "ActiveTexture",
    "BindSampler",
    "BindTexture",
    "BlendFuncSeparate",
    "DepthMask",
    "Disable",
    "Enable",
}
QUICK_FUNCTION = FUNCTION if sys.platform == "win32" else cache(ctypes.PYFUNCTYPE)

# Capabilities
BLEND = 0x0BE2
CLIP_DISTANCE0 = 0x3000
CULL_FACE = 0x0B44
DEPTH_TEST = 0x0B71
MULTISAMPLE = 0x809D
POLYGON_OFFSET_FILL = 0x8037
PRIMITIVE_RESTART = 0x8F9D
SCISSOR_TEST = 0x0C11
TEXTURE_CUBE_MAP_SEAMLESS = 0x884F
# Rasterising
BACK = 0x0405
FRONT_AND_BACK = 0x0408
LINE = 0x1B01
FILL = 0x1B02
SRC1_ALPHA = 0x8589
SRC1_COLOR = 0x88F9
# Framebuffers
COLOR_ATTACHMENT0 = 0x8CE0
COLOR_BUFFER_BIT = 0x4000
DEPTH_ATTACHMENT = 0x8D00
DEPTH_BUFFER_BIT = 0x0100
DRAW_FRAMEBUFFER = 0x8CA9
FRAMEBUFFER = 0x8D40
FRAMEBUFFER_COMPLETE = 0x8CD5
NEAREST = 0x2600
READ_FRAMEBUFFER = 0x8CA8
RENDERBUFFER = 0x8D41
# Textures
TEXTURE_BUFFER = 0x8C2A
TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515
TEXTURE_MAX_LEVEL = 0x813D
TEXTURE_SWIZZLE_G = 0x8E43
TEXTURE_SWIZZLE_B = 0x8E44
PACK_ALIGNMENT = 0x0D05
UNPACK_ALIGNMENT = 0x0CF5
# Pixel layouts
BGRA = 0x80E1
DEPTH_COMPONENT = 0x1902
RED = 0x1903
RG = 0x8227
RGB = 0x1907
RGBA = 0x1908
BYTE = 0x1400
HALF_FLOAT = 0x140B
UNSIGNED_INT = 0x1405
UNSIGNED_SHORT_1_5_5_5_REV = 0x8366
UNSIGNED_SHORT_4_4_4_4_REV = 0x8365
UNSIGNED_SHORT_5_6_5 = 0x8363
# Internal formats
COMPRESSED_RGB_S3TC_DXT1 = 0x83F0
COMPRESSED_RGBA_S3TC_DXT1 = 0x83F1
COMPRESSED_RGBA_S3TC_DXT3 = 0x83F2
COMPRESSED_RGBA_S3TC_DXT5 = 0x83F3
DEPTH_COMPONENT32F = 0x8CAC
R32F = 0x822E
RG16F = 0x822F
RG8_SNORM = 0x8F95
RGB8 = 0x8051
RGBA8 = 0x8058
RGBA32F = 0x8814

_OUT_OF_MEMORY = 0x0505


class RawGL:
    """`gl.Viewport(...)` is glViewport. Each call is looked up on first use."""

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self._address_of = address_of
        self._integers = (ctypes.c_int * 4)()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in SIGNATURES:
            raise AttributeError(name)
        result = ctypes.c_ubyte if name.startswith("Is") else ctypes.c_uint
        # ctypes passes a Python integer as an int unasked, and twice as fast as when it is told to.
        letters = SIGNATURES[name] if SIGNATURES[name].strip("i") else ""
        kind = QUICK_FUNCTION if name in _QUICK else FUNCTION
        prototype = kind(result, *(_TYPES[letter] for letter in letters))
        function: Callable[..., Any] = prototype(self._address_of(f"gl{name}"))
        if not letters:
            function.argtypes = None  # type: ignore[attr-defined]
        setattr(self, name, function)
        return function

    def integer(self, getter: Callable[..., Any], *arguments: int) -> int:
        """What a glGet or glGen call writes through its last argument."""
        self._integers[0] = 0
        getter(*arguments, self._integers)
        return int(self._integers[0])

    def delete(self, deleter: Callable[..., Any], name: int) -> None:
        deleter(1, ctypes.byref(ctypes.c_uint(name)))

    def switch(self, capability: int, on: object) -> None:
        (self.Enable if on else self.Disable)(capability)

    def take_errors(self) -> list[int]:
        """All that are pending. GL may keep one of each kind, and a lost context may report without end."""
        return list(islice(iter(self.GetError, 0), 8))

    def check_memory(self, what: str) -> None:
        if _OUT_OF_MEMORY in self.take_errors():
            raise GxError(f"the GL device has no memory left for {what}")
