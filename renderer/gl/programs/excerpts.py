"""Parts of the shader files, word for word, for people to read."""

import re

from renderer.gl.programs import glsl


def function(file: str, name: str) -> str:
    """A function with its comment, after what it uses from its file. Blank lines part the functions."""
    paragraphs = [paragraph.strip() for paragraph in glsl.text(file).split("\n\n")]
    wanted, chosen = {name}, []
    for paragraph in reversed(paragraphs):  # in GLSL, a thing is declared before it is used
        if wanted & set(re.findall(r"^(?:\w+ )+(\w+) ?[(=;]", paragraph, re.MULTILINE)):
            chosen.append(paragraph)
            wanted |= glsl.words(paragraph)
    return "\n".join(reversed(chosen))


def section(file: str, switch: str) -> str:
    """The lines between `#if switch` and the next `#endif`, without their indent."""
    lines = glsl.text(file).partition(f"#if {switch}\n")[2].partition("#endif")[0].splitlines()
    return "\n".join(line.strip() for line in lines)
