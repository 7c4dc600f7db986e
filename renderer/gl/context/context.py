"""A moderngl context over whichever GL context is current, and what that context can do."""

import re
from typing import Any

import moderngl

from renderer.errors import GxError
from renderer.gl.context.raw import RawGL
from renderer.gl.context.window_system import Binding

DRAW_PARAMETERS = "GL_ARB_shader_draw_parameters"
_SOFTWARE = re.compile(
    "llvmpipe|softpipe|swrast|swiftshader|software|basic render|gdi generic", re.IGNORECASE
)


class _Loader:
    """What moderngl asks of a context that it did not make."""

    def __init__(self, binding: Binding) -> None:
        self.load_opengl_function = binding.system.address_of

    def release(self) -> None:
        """The context's maker destroys it."""


class Context:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self.gl = RawGL(binding.system.address_of)
        # A new context becomes what moderngl.get_context() returns, and that is the host program's to choose.
        store: Any = moderngl._store  # type: ignore[attr-defined]
        default = store.default_context
        settings: dict[str, Any] = {"context": _Loader(binding)}
        try:
            self.mgl = moderngl.create_context(330, standalone=True, **settings)
        except ValueError as error:
            raise GxError(f"OpenGL 3.3 or newer is needed: {error}") from None
        finally:
            store.default_context = default
        self.limits: dict[str, Any] = self.mgl.info
        self.gl.take_errors()  # moderngl asks for some limits that came after 3.3
        self.extensions: set[str] = self.mgl.extensions
        self.name: str = self.limits["GL_RENDERER"]
        self.software = bool(_SOFTWARE.search(self.name))
        # A software rasteriser decodes a block again for every texel that it samples.
        self.keeps_dxt = "GL_EXT_texture_compression_s3tc" in self.extensions and not self.software
        # A software rasteriser's draws are cheap, and its reads from a table of materials are not.
        self.pools = not self.software
        self.multi_draw = self.mgl.version_code >= 430
        # Mesa's driver for AMD compiles a shader with an instanced attribute again in every process, while
        # the frame waits. This extension replaces the attribute, but other compilers can refuse it in 3.30.
        self.reads_base_instance = DRAW_PARAMETERS in self.extensions and "Mesa" in self.limits["GL_VERSION"]

    @property
    def info(self) -> dict[str, object]:
        return {
            "renderer": self.name,
            "vendor": self.limits["GL_VENDOR"],
            "version": self.limits["GL_VERSION"],
            "software": self.software,
            "max_texture_side": self.limits["GL_MAX_TEXTURE_SIZE"],
            "max_samples": self.mgl.max_samples,
            "dxt": "compressed" if self.keeps_dxt else "decoded on the CPU",
        }
