"""Data flows from file to values to device to pixels. Imports point the other way only."""

import ast
from graphlib import TopologicalSorter

import pytest

import renderer as gx
from tests.support.environment import ROOT, python

BASE = {"arrays", "errors", "limits", "loading", "spans", "caches", "files", "validate"}
PUBLIC = ""  # `import renderer as gx`
READERS = {"game", "wdb"}  # the command has a module for each

# What each part of the package may import from the others.
ALLOWED = {
    "arrays": set(),
    "errors": set(),
    "limits": set(),
    "loading": {"caches"},
    "spans": set(),
    "caches": set(),
    "files": BASE | {"formats"},
    "validate": BASE,
    "wdb": BASE,
    "gx": BASE,
    "formats": {"arrays", "caches", "errors", "limits", "gx"},
    "scene": BASE | {"gx", "formats"},
    "gl": BASE | {"gx", "scene"},
    "layers": BASE | {"scene", "gl"},
    "rendering": BASE | {"scene", "gl", "layers", "game"},
    "scene_options": BASE | {PUBLIC, "scene", "game"},
    "blank": BASE | {PUBLIC},
    "picking": BASE | {"scene", "gl", "layers", "rendering", "game"},
    "thumbnails": BASE | {PUBLIC, "blank", "kinds", "rendering", "scene_options"},
    "sheets": BASE | {PUBLIC, "scene_options"},
    "game": BASE | {PUBLIC, "gx", "formats", "scene", "layers", "scene_options", "records", "wdb", "kinds"},
    "records": {PUBLIC, "arrays", "gx", "scene"},
    "gltf": BASE | {PUBLIC, "gx", "formats", "records"},
    "lint": BASE | {"gx", "formats"},
    "samples": {PUBLIC, "sheets"},
    "testing": BASE | {PUBLIC},
    "viewer": BASE | {PUBLIC, "formats", "scene", "gl", "kinds", "sheets", "samples", "scene_options"},
    "kinds": BASE | {PUBLIC, "formats"},
    "cli": BASE
    | {PUBLIC, "gx", "gl", "formats", "rendering", "kinds", "sheets", "samples", "viewer", "lint"}
    | {"thumbnails", "gltf", "records", "scene_options"}
    | READERS,
    "__init__": BASE
    | {"gx", "scene", "gl", "layers", "rendering", "picking", "viewer", "kinds", "thumbnails", "gltf"}
    | READERS,
    "__main__": {"cli"},
}
EXCEPTIONS = {("scene/scene.py", PUBLIC)}  # Scene._repr_png_ renders, when a notebook asks
EXCEPTIONS |= {("scene/texture.py", each) for each in (PUBLIC, "sheets", "scene_options")}
EXCEPTIONS |= {("scene/frame.py", "game")}  # for the types of what a frame carries
EXCEPTIONS |= {("viewer/model_changes.py", "game")}  # for the type of a model's draws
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


def test_a_scene_of_quads_loads_none_of_the_game(shared_device):
    code = """
import sys, renderer as gx
quad = gx.Mesh.from_arrays([(0, 0, 0), (1, 0, 0), (0, 0, 1), (1, 0, 1)], primitive="TriangleStrip")
material = gx.Material("Alpha", [gx.Stage(gx.Texture.from_array([[(1.0, 0.0, 0.0, 1.0)]]))])
scene = gx.Scene(gx.DrawList([(quad, material)] * 4), gx.Camera((0.5, -1, 0.5), (0.5, 0, 0.5)))
print(gx.render(scene, (8, 8))[4, 4, 0] > 100, *sys.modules)
"""
    drawn, *loaded = python("-c", code).stdout.split()
    needless = "game", "files", "kinds", "viewer", "gl.pooling", "gl.merging.groups"
    assert drawn == "True"
    assert not [name for name in loaded if name.startswith(tuple(f"renderer.{each}" for each in needless))]


def test_the_names_that_type_checkers_see_are_those_that_load():
    tree = ast.parse((PACKAGE / "__init__.py").read_text(encoding="utf-8"))
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    declared = {each.asname: node.module for node in imports for each in node.names if each.asname}
    assert declared == {name: f"renderer.{module}" for name, module in gx._MODULE_OF.items()}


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


# A value shows itself through these methods, which load what they need when they are called.
CALLS_UPWARD = {("scene/scene.py", "_repr_png_"), ("scene/texture.py", "scene")}


def part_of(module):
    """The top-level name, or for the game that of the package or module in it."""
    names = module.split(".")[1:]
    return ".".join(names[:2] if names[:1] == ["game"] else names[:1])


def modules_used(node, file):
    """Of our own modules, those that the code needs as it runs: by an import, or as `gx.NAME`."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.FunctionDef) and (file, node.name) in CALLS_UPWARD:
        return
    if isinstance(node, ast.ImportFrom) and node.module.startswith("renderer"):
        names = [each.name for each in node.names]
    elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "gx":
        names = [node.attr]
    else:
        names = []
    for name in names:
        package = getattr(node, "module", "renderer")
        yield f"{package}.{gx._MODULE_OF.get(name, name) if package == 'renderer' else name}"
    for child in ast.iter_child_nodes(node):
        yield from modules_used(child, file)


@pytest.fixture(scope="module")
def graph():
    """For each part, the others that it uses."""
    uses = {}
    for path in PACKAGE.rglob("*.py"):
        part = part_of(".".join(path.relative_to(ROOT).with_suffix("").parts))
        used = modules_used(ast.parse(path.read_text(encoding="utf-8")), path.relative_to(PACKAGE).as_posix())
        uses.setdefault(part, set()).update(set(map(part_of, used)) - {part})
    return uses


def test_there_are_no_cycles(graph):
    assert "game.world" in graph["game.terrain"], "`gx.World()` must count as a use"
    order = list(TopologicalSorter(graph).static_order())  # the CycleError names the parts
    assert order.index("game.sky") < order.index("game.model") < order.index("game.world")


def test_the_core_loads_the_game_only_for_water_and_sky(graph):
    core = "gx", "scene", "gl", "layers", "rendering", "scene_options", "sheets", "thumbnails"
    from_the_game = {(part, used) for part in core for used in graph[part] if used.startswith("game")}
    assert from_the_game == {("rendering", "game.water"), ("scene_options", "game.sky")}
