"""Khronos' reference compiler and OpenGL 3.3's minimum limits judge the programs that tests compile."""

import re
import shutil
import subprocess
import tempfile
from math import prod
from pathlib import Path

from renderer.gl.programs import source
from renderer.gl.programs.keys import Drawing
from tests.support.environment import missing

MOST = {"varying components": 64, "attributes": 16, "samplers": 16, "uniform components": 1024}
_DECLARATION = re.compile(r"\b(in|out|uniform)\s+(\w+)\s+([^;(){}]+);")


def is_optional(key):
    """These programs are compiled only where the driver says that it has more than OpenGL 3.3 promises."""
    return key.output.by_fetch or key.output.tests_depth


def _as_on_other_drivers(key):
    """The reference compiler refuses gl_BaseInstanceARB in 3.30. The twin differs only in `draw_number`."""
    by_base_instance = key.drawing is Drawing.INDIRECT_BY_BASE_INSTANCE
    return key._replace(drawing=Drawing.INDIRECT) if by_base_instance else key


def faults(programs):
    """What is wrong with programs, each given as its key and the names that its driver found to be in use."""
    programs = [(_as_on_other_drivers(key), used) for key, used in programs]
    sources = [
        (source.vertex_shader(key), source.fragment_shader(key), used, key.drawing is Drawing.MERGED)
        for key, used in programs
        if not is_optional(key)
    ]
    return faults_in_sources(sources) if sources else []


def faults_in_sources(programs):
    if not (compiler := shutil.which("glslangValidator")):
        missing("glslangValidator, of glslang-tools")
    found = []
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{number}.{stage}" for number in range(len(programs)) for stage in ("vert", "frag")]
        for name, text in zip(names, (text for each in programs for text in each[:2]), strict=True):
            Path(folder, name).write_text(text, encoding="utf-8")
        for start in range(0, len(names), 400):
            some = names[start : start + 400]
            run = subprocess.run([compiler, *some], cwd=folder, capture_output=True, text=True)
            if run.returncode:
                return [line for line in run.stdout.splitlines() if line.startswith("ERROR")]
            plain = subprocess.check_output([compiler, "-E", *some], cwd=folder, text=True)
            for name, text in zip(some, plain.split("#version")[1:], strict=True):
                _, _, used, merged = programs[int(name.partition(".")[0])]
                counts = _counts(text, used, name.endswith("vert"))
                # Draws are merged only where the driver has enough vertex outputs.
                counts["varying components"] *= not merged
                found += [f"{name} has {n} {what}" for what, n in counts.items() if n > MOST[what]]
    return found


def _counts(text, used, is_vertex):
    counts = dict.fromkeys(MOST, 0)
    for storage, kind, names in _DECLARATION.findall(text):
        for declared in names.split(","):
            name, _, length = (part.strip() for part in declared.strip().rstrip("]").partition("["))
            # A driver may give each vector a whole slot of four components.
            slots = prod(map(int, length.split("*"))) if length else 1
            slots *= int(kind[3]) if kind.startswith("mat") else 1
            in_use = name in used and len(re.findall(rf"\b{name}\b", text)) > 1
            if storage == "uniform" and "sampler" in kind:
                counts["samplers"] += in_use
            elif storage == "uniform":
                counts["uniform components"] += 4 * slots * in_use
            elif is_vertex and storage == "in":
                counts["attributes"] += slots
            elif is_vertex or storage == "in":
                counts["varying components"] += 4 * slots
    return counts
