"""The judge that `conftest.py` puts every compiled program before must be able to fail."""

import pytest

from tests.support.strict_glsl import faults_in_sources

HEAD = "#version 330 core\n"
VERTEX = HEAD + "void main() { gl_Position = vec4(0.0); }"
SAMPLERS = [f"t{n}" for n in range(17)]
READ_ALL = " + ".join(f"texture({name}, vec2(0.0))" for name in SAMPLERS)


def faults_of(declarations, color="vec4(1.0)"):
    fragment = f"{HEAD}{declarations}\nout vec4 o;\nvoid main() {{ o = {color}; }}"
    return faults_in_sources([(VERTEX, fragment, {*SAMPLERS, "table"}, False)])


def test_a_plain_program_passes():
    assert faults_of("in vec4 a[16];") == []


@pytest.mark.parametrize(
    ("declarations", "color", "fault"),
    [
        ("#define TWO \\\n 2.0", "vec4(TWO)", "line continuation"),
        ("in vec4 a[16]; flat in float b;", "vec4(1.0)", "68 varying components"),
        (f"uniform sampler2D {', '.join(SAMPLERS)};", READ_ALL, "17 samplers"),
        ("uniform vec4 table[257];", "table[int(gl_FragCoord.x)]", "1028 uniform components"),
    ],
)
def test_faults_are_found(declarations, color, fault):
    assert fault in " ".join(faults_of(declarations, color))
