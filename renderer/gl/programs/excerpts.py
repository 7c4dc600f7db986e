"""Parts of the shader files, word for word, for people to read."""

from renderer.gl.programs import glsl
from renderer.gl.programs.declarations import needed, split


def function(file: str, name: str) -> str:
    """A function with its comment, after what it uses from its file."""
    return "\n".join(each.text for each in needed(list(split(glsl.text(file))), [name]))


def section(file: str, switch: str) -> str:
    """The lines between `#if switch` and the next `#endif`, without their indent."""
    lines = glsl.text(file).partition(f"#if {switch}\n")[2].partition("#endif")[0].splitlines()
    return "\n".join(line.strip() for line in lines)
