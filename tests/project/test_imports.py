"""Data flows from file to values to device to pixels. Imports point the other way only."""

import ast

import pytest

from tests.support.environment import ROOT, python

BASE = {"errors", "limits", "loading", "spans", "caches", "files", "validate"}
PUBLIC = ""  # `import renderer as gx`
READERS = {"game", "wdb"}  # the command has a module for each

# What each part of the package may import from the others.
ALLOWED = {
    "errors": set(),
    "limits": set(),
    "loading": set(),
    "spans": set(),
    "caches": set(),
    "files": BASE | {"formats"},
    "validate": BASE,
    "wdb": BASE,
    "gx": BASE,
    "formats": {"errors", "limits", "gx"},
    "scene": BASE | {"gx", "formats"},
    "gl": BASE | {"gx", "scene"},
    "layers": BASE | {"scene", "gl"},
    "rendering": BASE | {"scene", "gl", "layers", "game"},
    "scene_options": BASE | {PUBLIC, "scene", "game"},
    "blank": BASE | {PUBLIC},
    "thumbnails": BASE | {PUBLIC, "blank", "kinds", "rendering", "scene_options"},
    "sheets": BASE | {PUBLIC, "scene_options"},
    "game": BASE | {PUBLIC, "gx", "formats", "scene", "layers", "scene_options"},
    "lint": BASE | {"gx", "formats"},
    "samples": {PUBLIC, "sheets"},
    "testing": BASE | {PUBLIC},
    "viewer": BASE | {PUBLIC, "formats", "scene", "gl", "kinds", "sheets", "samples"},
    "kinds": BASE | {PUBLIC, "formats"},
    "cli": BASE
    | {PUBLIC, "gx", "gl", "formats", "rendering", "kinds", "sheets", "samples", "viewer", "lint"}
    | {"blank", "thumbnails"}
    | {"scene_options"}
    | READERS,
    "__init__": BASE
    | {"gx", "scene", "gl", "layers", "rendering", "viewer", "kinds", "thumbnails"}
    | READERS,
    "__main__": {"cli"},
}
EXCEPTIONS = {("scene/scene.py", PUBLIC)}  # Scene._repr_png_ renders, when a notebook asks
EXCEPTIONS |= {("scene/texture.py", each) for each in (PUBLIC, "sheets", "scene_options")}
EXCEPTIONS |= {("scene/frame.py", "game")}  # for the types of what a frame carries
EXCEPTIONS |= {("cli/signals.py", "ctypes")}  # Python has no call for how a Windows console hands down Ctrl-C
LIBRARIES = {"moderngl": "gl", "glcontext": "gl", "ctypes": "gl", "glfw": "viewer", "OpenGL": None}
PACKAGE = ROOT / "renderer"


def test_a_program_that_draws_a_triangle_loads_no_asset_code(shared_device):
    code = """
import sys, renderer as gx
with gx.Device.offscreen((8, 8)) as device:
    device.draw(gx.Mesh.from_arrays([(0, 0, 0), (1, 0, 0), (0, 1, 0)]))
    print(device.read().any(), *sys.modules)
"""
    drawn, *loaded = python("-c", code).stdout.split()
    assets = "game", "files", "formats.blp"
    assert drawn == "True"
    assert not [
        name for name in loaded if name.startswith(("PIL", "pyglm", *(f"renderer.{a}" for a in assets)))
    ]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "imports are absolute"
            for alias in node.names:
                yield (
                    f"renderer.{alias.name}"
                    if node.module == "renderer" and alias.name in ALLOWED
                    else node.module
                )


@pytest.mark.parametrize("part", sorted({path.stem for path in PACKAGE.iterdir()} - {"py", "__pycache__"}))
def test_direction(part):
    wrong = []
    for path in [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]:
        file = path.relative_to(PACKAGE).as_posix()
        for name in imports_of(path):
            top, other = [*name.split("."), PUBLIC][:2]
            inside = (
                top == "renderer" and other not in {part, *ALLOWED[part]} and (file, other) not in EXCEPTIONS
            )
            if inside or (LIBRARIES.get(top, part) != part and (file, top) not in EXCEPTIONS):
                wrong.append(f"{file} imports {name}")
    assert not wrong
