"""The OpenGL 3.3 calls that moderngl lacks, or makes in a way that a shadow copy cannot follow."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import Any

from renderer.errors import GxError
from renderer.gl.context import glenum

# Each call's arguments: i an integer or enum, f a float, d a double, p a pointer or a size in bytes.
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
    "BufferData": "ippi",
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
    "DeleteBuffers": "ip",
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
    "DrawElementsInstancedBaseVertex": "iiipii",
    "Enable": "i",
    "Enablei": "ii",
    "Flush": "",
    "FramebufferRenderbuffer": "iiii",
    "FrontFace": "i",
    "GenBuffers": "ip",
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
    "MapBufferRange": "ippi",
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
    "UnmapBuffer": "i",
    "UseProgram": "i",
    "Viewport": "iiii",
}
_TYPES: dict[str, Any] = {"i": ctypes.c_int, "f": ctypes.c_float, "d": ctypes.c_double, "p": ctypes.c_void_p}
_RESULTS: dict[str, Any] = {"MapBufferRange": ctypes.c_void_p}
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
QUICK_FUNCTION = FUNCTION if sys.platform == "win32" else ctypes.PYFUNCTYPE


@cache
def _prototype(convention: Callable[..., Any], result: Any, letters: str) -> Any:
    """The ctypes class for the functions that take these arguments."""
    declared = convention(result, *(_TYPES[letter] for letter in letters))
    if letters.strip("i"):
        return declared
    # ctypes passes integers twice as fast when no argument types are declared. An empty list of types
    # will not do for that, because on Windows it means that the function takes no arguments.
    return type("IntegerFunction", declared.__bases__, {"_restype_": result, "_flags_": declared._flags_})


class RawGL:
    """`gl.Viewport(...)` is glViewport. Each call is looked up on first use."""

    def __init__(self, address_of: Callable[[str], int]) -> None:
        self._address_of = address_of
        self._integers = (ctypes.c_int * 4)()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in SIGNATURES:
            raise AttributeError(name)
        result = ctypes.c_ubyte if name.startswith("Is") else _RESULTS.get(name, ctypes.c_uint)
        prototype = _prototype(QUICK_FUNCTION if name in _QUICK else FUNCTION, result, SIGNATURES[name])
        function: Callable[..., Any] = prototype(self._address_of(f"gl{name}"))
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
        if glenum.OUT_OF_MEMORY in self.take_errors():
            raise GxError(f"the GL device has no memory left for {what}")
