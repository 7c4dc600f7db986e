"""Reading the shader files."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from string import Template

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the folder inside the package; a checkout has it at the top level.
FOLDER = _PACKAGE / "glsl" if (_PACKAGE / "glsl").is_dir() else _PACKAGE.parent / "glsl"


@cache
def text(name: str) -> str:
    """A file, with its `#include "name"` lines replaced."""
    source = (FOLDER / name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"\n', lambda match: text(match[1]), source, flags=re.MULTILINE)


def filled(file: str, /, **values: object) -> str:
    """A file with each `$name` replaced."""
    return Template(text(file)).substitute(values)


def header(defines: Mapping[str, int], extensions: Sequence[str] = ()) -> str:
    lines = [f"#extension {name} : require" for name in extensions]
    lines += [f"#define {name} {int(value)}" for name, value in defines.items()]
    return "\n".join(["#version 330 core", *lines, ""])


def choice(selector: str, options: Sequence[str]) -> str:
    """An expression for the option whose place in the list the selector holds."""
    if len(set(options)) == 1:
        return options[0]
    tests = [f"{selector} == {place}.0 ? {option} : " for place, option in enumerate(options[:-1])]
    return f"({''.join(tests)}{options[-1]})"
