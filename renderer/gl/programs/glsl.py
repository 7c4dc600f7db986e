"""Reading the shader files, and putting them together so that each line can be traced to its file."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from string import Template

from renderer.errors import GxError

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the folder inside the package; a checkout has it at the top level.
FOLDER = _PACKAGE / "glsl" if (_PACKAGE / "glsl").is_dir() else _PACKAGE.parent / "glsl"

_INCLUDE = re.compile(r'\s*#\s*include\s+"(.*)"')
_FILE_NAME = re.compile(r"(\w+/)*\w+\.\w+")
# It is a comment, because #line can name a file only by a number, and drivers differ in reporting that.
MARK = re.compile(r'//#line (\d+) "(.*)"')
COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")


@cache
def text(name: str) -> str:
    """A file of the glsl folder, as it stands."""
    if not (_FILE_NAME.fullmatch(name) and (FOLDER / name).is_file()):
        raise GxError(f"there is no {name!r} among gxrender's shader files for #include to take")
    return (FOLDER / name).read_text(encoding="utf-8")


def filled(file: str, /, **values: object) -> str:
    """A file with each `$name` replaced."""
    return Template(text(file)).substitute(values)


@lru_cache(maxsize=1024)
def marked(source: str, name: str) -> str:
    """The source with its `#include "file"` lines replaced, and comments that say where lines come from."""
    lines = [f'//#line 1 "{name}"']
    for number, line in enumerate(source.splitlines(), 1):
        include = _INCLUDE.match(line)
        lines.append(marked(text(include[1]), include[1]) if include else line)
        if include or line.lstrip().startswith("$"):  # either can turn into any number of lines
            lines.append(f'//#line {number + 1} "{name}"')
    return "\n".join(lines)


def assembled(file: str, /, **values: object) -> str:
    """As `filled`, for a part of a whole shader."""
    return Template(marked(text(file), file)).substitute(values)


@lru_cache(maxsize=1024)
def words(source: str) -> frozenset[str]:
    """The names in the source and in the files that it includes, outside comments. `##` counts as one."""
    return frozenset(re.findall(r"\w+|##", COMMENT.sub("", marked(source, ""))))


def origin(source: str, number: int) -> str:
    """Where the line of that number in an assembled shader came from, and what it says."""
    lines = source.split("\n")[:number]
    for place in reversed(range(len(lines) - 1)):
        if mark := MARK.fullmatch(lines[place].strip()):
            return f"{mark[2]}, line {int(mark[1]) + len(lines) - place - 2}: {lines[-1].strip()}"
    return f"line {number}: {lines[-1].strip()}"


def header(defines: Mapping[str, object], extensions: Sequence[str] = ()) -> str:
    lines = [f"#extension {name} : require" for name in extensions]
    lines += [f"#define {name} {int(v) if isinstance(v, int) else v}" for name, v in defines.items()]
    return "\n".join(["#version 330 core", *lines, ""])


def choice(selector: str, options: Sequence[str]) -> str:
    """An expression for the option whose place in the list the selector holds."""
    if len(set(options)) == 1:
        return options[0]
    tests = [f"{selector} == {place}.0 ? {option} : " for place, option in enumerate(options[:-1])]
    return f"({''.join(tests)}{options[-1]})"
