"""A program's source as people take it away: preprocessed, without what is unused, and optionally for ES."""

import re
from functools import lru_cache
from typing import Any, NoReturn

import pcpp

from renderer.errors import GxError, UnsupportedError
from renderer.gl.programs import glsl, source
from renderer.gl.programs.declarations import Declaration, needed, split
from renderer.gl.programs.keys import ProgramKey

_DIRECTIVE = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)
_STATEMENT = re.compile(r"\n?(?: *//.*\n)*(.+)\n?")  # a line of `main`, with the comments above it
_ASSIGNMENT = re.compile(r" +(?:\w+ )?(?!gl_)(\w+) = ")
# An input, output or uniform that depends on no other declaration, and so can move to the top.
_INTERFACE = re.compile(
    r"(?:flat )?(in|out|uniform) (?:float|int|[iu]?vec\d|mat\d|sampler\w+) \w+[\d *\[\]]*;"
)
_NOT_IN_ES = {"sampler2DRect": "Rectangle textures", "gl_ClipDistance": "clip distances"}


@lru_cache(maxsize=256)
def exported(key: ProgramKey, es: bool = False) -> tuple[str, str]:
    """The vertex and the fragment shader. The first computes only what the second reads."""
    fragment = _pruned(source.fragment_shader(key), set(), es)
    inputs = re.findall(r"^[\w ]*\bin [\w ]* (\w+) *[\[;]", fragment, re.MULTILINE)
    return _pruned(source.vertex_shader(key), set(inputs), es), fragment


class _Preprocessor(pcpp.Preprocessor):  # type: ignore[misc]
    def on_comment(self, token: Any) -> bool:
        return bool(token.value.startswith("//"))

    def on_error(self, file: str, line: int, message: str) -> NoReturn:
        raise GxError(f"the shader cannot be preprocessed: {message}")

    def on_directive_unknown(self, directive: Any, tokens: list[Any], *_: Any) -> None:
        if directive.value == "error":
            self.on_error("", 0, "#error " + "".join(token.value for token in tokens))

    def include(self, *_: Any) -> NoReturn:  # `glsl.marked` has put in all that may be included
        self.on_error("", 0, '#include takes one of gxrender\'s shader files, as in "m2/pixel.glsl"')


def _pruned(text: str, outputs: set[str], es: bool) -> str:
    text = _preprocessed(text, es)
    *declarations, main = split(_DIRECTIVE.sub("", text))
    # No assignment in our `main` has a side effect, so each is needed only if its variable is.
    statements = [
        Declaration(line[0].rstrip(), target[1] if (target := _ASSIGNMENT.match(line[1])) else None)
        for line in _STATEMENT.finditer(main.text)
    ]
    kept = set(needed([*declarations, *statements], outputs))
    sections: dict[str, list[str]] = {"in": [], "out": [], "uniform": [], "": []}
    for each in filter(kept.__contains__, declarations):
        storage = _INTERFACE.fullmatch(glsl.COMMENT.sub("", each.text).strip())
        is_block = not storage and "\n" in each.text
        sections[storage[1] if storage else ""].append(f"\n{each.text}\n" if is_block else each.text)
    body = "\n\n".join(map("\n".join, [*sections.values(), [s.text for s in statements if s in kept]]))
    directives = [line.strip() for line in _DIRECTIVE.findall(text)]
    lines = _for_es(directives[1:], body) if es else [*directives, "", body]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def _preprocessed(text: str, es: bool) -> str:
    preprocessor = _Preprocessor()
    for macro in ("__VERSION__ 300", "GL_ES 1") if es else ("__VERSION__ 330", "GL_core_profile 1"):
        preprocessor.define(macro)
    # A comment in a directive would become a part of the macro.
    preprocessor.parse(_DIRECTIVE.sub(lambda line: glsl.COMMENT.sub(" ", line[0]), text))
    expanded = "".join(token.value for token in iter(preprocessor.token, None))
    return re.sub(rf"(?m)^ *(?: |{glsl.MARK.pattern})\n", "", expanded)


def _for_es(directives: list[str], body: str) -> list[str]:
    """The lines of a shader in GLSL ES 3.00. That has no buffer textures, so each becomes a flat texture."""
    for word, what in _NOT_IN_ES.items():
        if word in glsl.words(body):
            raise UnsupportedError(f"the material needs {what}, which GLSL ES 3.00 does not have")
    if buffers := re.findall(r"uniform samplerBuffer (\w+)", body):
        body = re.sub(rf"texelFetch(?=\(\s*({'|'.join(buffers)})\s*,)", "buffer_row", body)
        body = f"{glsl.text('buffer_row.glsl')}\n{body.replace('samplerBuffer', 'sampler2D')}"
    types = ["float", "int", *sorted(set(re.findall(r"uniform (sampler\w+)", body)))]
    return ["#version 300 es", *directives, *(f"precision highp {each};" for each in types), "", body]
