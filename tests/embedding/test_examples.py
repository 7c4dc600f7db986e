"""The example hosts, run as they are, and looked at through the X server."""

import importlib.util

import pytest

import renderer as gx
from renderer.samples import sample
from tests.support.environment import ROOT, missing


def example(display, name, folder):
    return display.running(ROOT / "examples" / f"embed_{name}.py", cwd=folder)


# As on macOS, where the window system is not asked for the window's size.
WITHOUT_SURFACE_SIZE = f"""
import runpy
from renderer.gl.context.context import Context
def start(self, binding, start=Context.__init__):
    type(binding).surface_size = lambda _: None
    start(self, binding)
Context.__init__ = start
runpy.run_path({str(ROOT / "examples" / "embed_glfw.py")!r}, run_name="__main__")
"""


@pytest.mark.parametrize(
    "words", [[ROOT / "examples" / "embed_glfw.py"], ["-c", WITHOUT_SURFACE_SIZE]], ids=["asked", "viewport"]
)
def test_glfw(display, tmp_path, words):
    def lamps_add_up(size):
        pixels = host.pixels()
        # Over a grey of 51, each lamp adds 204 to its own channel, and all three cover the middle.
        colors = {tuple(color) for color in pixels[::8, ::8].reshape(-1, 3).tolist()}
        return (
            pixels.shape[1::-1] == size
            and pixels[size[1] // 2, size[0] // 2].tolist() == [255, 255, 255]
            and pixels[0, -1].tolist() == [51, 51, 51]
            and colors >= {(255, 51, 51), (51, 255, 51), (51, 51, 255), (255, 255, 51)}
        )

    with display.running(*words, cwd=tmp_path) as host:
        host.until(lambda: lamps_add_up((640, 480)), "the three lamps")
        host.resize(1200, 200)
        host.until(lambda: lamps_add_up((1200, 200)), "the three lamps at the new size")
        host.press("Escape")
        assert (host.status(), host.output) == (0, "")


@pytest.mark.parametrize(
    ("name", "package", "shown"), [("pygame", "pygame", "blends"), ("qt", "PySide6", "combiners")]
)
def test_toolkits(display, tmp_path, name, package, shown):
    if not importlib.util.find_spec(package):
        missing(package)
    scene = sample(shown)
    with example(display, name, tmp_path) as host:
        host.until_it_shows(gx.render(scene), tolerance=2)
        larger = scene.size[0] + 100, scene.size[1]  # still within the screen
        host.resize(*larger)
        host.until_it_shows(gx.render(scene, larger), tolerance=2)
        host.press("Escape")
        assert host.status() == 0
        assert "Traceback" not in host.output
