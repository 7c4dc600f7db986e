"""Cutting GLSL into its top-level declarations, and finding those that are in use."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from renderer.gl.programs.glsl import COMMENT

# A `;` or `}` takes the comment that follows it on its line.
_PUNCTUATION = re.compile(rf"{COMMENT.pattern}|(?P<mark>[{{}};])(?: *//.*)?")
# Comments that a blank line follows are about a file or a section, and not about the next declaration.
_LOOSE_COMMENTS = re.compile(r"\A(?:(?: *//.*)?\n)*\n")
_FUNCTION = re.compile(r"[\w\s\[\]]+\s(\w+)\s*\([^{]*\)\s*(\{|;\s*$)")
_STRUCT = re.compile(r"struct\s+(\w+)\s*\{[^}]*\}\s*;")
_VARIABLES = re.compile(r"(?!precision|invariant)((?:\w+\s+)+)(\w+\s*[\[=,;][^{]*)")


class Declaration(NamedTuple):
    """A function, struct or variable, with its comments."""

    text: str
    name: str | None  # None: it is always needed, as is a `precision` statement


def split(source: str) -> Iterator[Declaration]:
    """The declarations of a source that has no directives. `vec3 a, b;` gives two."""
    start = depth = 0
    for found in _PUNCTUATION.finditer(source):
        depth += {"{": 1, "}": -1}.get(found["mark"], 0)
        if depth or not found["mark"]:
            continue
        text = _LOOSE_COMMENTS.sub("", source[start : found.end()]).strip()
        code = COMMENT.sub("", text).strip()
        if named := _FUNCTION.match(code) or _STRUCT.fullmatch(code):
            yield Declaration(text, named[1])
        elif found["mark"] == "}":
            continue  # a struct or a block goes on to its semicolon
        elif variables := _VARIABLES.fullmatch(code):
            parts = list(_declarators(variables[2].removesuffix(";")))
            for part in parts:
                own = text if len(parts) == 1 else f"{variables[1]}{part};"
                yield Declaration(own, re.split(r"\W", part)[0])
        else:
            yield Declaration(text, None)
        start = found.end()
    if COMMENT.sub("", source[start:]).strip():  # a mistake, which the compiler will name
        yield Declaration(source[start:].strip(), None)


def needed(declarations: Sequence[Declaration], names: Iterable[str]) -> list[Declaration]:
    """Those that have one of the names or none, and all that they use, in their order."""
    wanted: set[str | None] = {None, *names}
    while True:
        kept = [each for each in declarations if each.name in wanted]
        # A word after a dot is a field or a swizzle.
        used = set(re.findall(r"(?<![.\w])\w+", COMMENT.sub("", "\n".join(each.text for each in kept))))
        if used <= wanted:
            return kept
        wanted |= used


def _declarators(text: str) -> Iterator[str]:
    """The parts of `a = vec2(0, 1), b`."""
    start = depth = 0
    for place, character in enumerate(f"{text},"):
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            yield text[start:place].strip()
            start = place + 1
