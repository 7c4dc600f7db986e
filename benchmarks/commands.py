"""`gxr`, from process start to finished file, beside a bare script that saves one triangle."""

import compileall
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

import renderer

BARE = """
import moderngl, numpy as np
from PIL import Image
ctx = moderngl.create_context(standalone=True, backend="egl")
target = ctx.simple_framebuffer((512, 512))
target.use()
target.clear()
program = ctx.program(
    "#version 330\\nin vec2 p; out vec2 c; void main() { c = p; gl_Position = vec4(p, 0, 1); }",
    "#version 330\\nin vec2 c; out vec4 o; void main() { o = vec4(c * 0.5 + 0.5, 0.5, 1); }",
)
ctx.vertex_array(program, ctx.buffer(np.array([-1, -1, 1, -1, 0, 1], "f4")), "p").render()
Image.frombytes("RGB", target.size, target.read()).save("out.png")
"""
COMMANDS = [
    "render blends -o out.png",
    "render combiners -o out.png",
    "render formats -o out.png",
    "render textures -o out.png",
    "render lake -o out.png",
    "render small.png -o out.png",
    "render small.png --blend all -o out.png",
    "render large.png -o out.png",
    "render blends --size 3840x2160 -o out.png",
    "render lake --frames 12 --size 480x240 -o out.webp",
    "explain Mod2x",
    "info small.png",
    "convert small.png -o out.png",
]
ROUNDS = 9


def main() -> None:
    runs = {"the bare script": [sys.executable, "-c", BARE]}
    runs |= {f"`gxr {words}`": [sys.executable, "-m", "renderer", *words.split()] for words in COMMANDS}
    compileall.compile_dir(Path(renderer.__file__).parent, quiet=1)  # as pip does on installing
    times: dict[str, list[float]] = {name: [] for name in runs}
    with tempfile.TemporaryDirectory() as folder:
        noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (16, 16, 4), np.uint8))
        for name, side in (("small", 256), ("large", 4096)):
            noise.resize((side, side)).save(Path(folder, f"{name}.png"), compress_level=1)
        for _ in range(ROUNDS):
            for name, command in runs.items():
                start = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
                times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(each) for name, each in times.items()}
    print("| Process | Median ms | Times the bare script |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds * 1000:.0f} | {seconds / medians['the bare script']:.2f} |")


if __name__ == "__main__":
    main()
