"""The render function of a web service: a request's query goes in, and a PNG comes out.

    python render_service.py "World of Warcraft" "file=Creature/Rabbit/Rabbit.m2&width=300" > rabbit.png

Call `Service.render` from any web framework, on any thread, and answer a `BadRequest` with status 400.
"""

import io
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from urllib.parse import parse_qsl

import numpy as np
from PIL import Image

import renderer as gx

MAX_SIDE = 2048
OUTPUTS = "color", "cutout", "depth", "normals"


class BadRequest(Exception):
    """Its text can be shown to whoever sent the request."""


class Service:
    """One device makes the pictures of all sizes. It belongs to one thread, for which requests queue."""

    def __init__(self, game: str) -> None:
        self._files = gx.Files(game)
        self._load = lru_cache(maxsize=32)(lambda file: gx.load(file, data=self._files))
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._device = self._thread.submit(gx.Device.offscreen, (1, 1), max_samples=4).result()

    def render(self, query: str) -> bytes:
        """The query has `file`, and may have `width`, `height`, `time` and `output`."""
        fields = dict(parse_qsl(query))
        try:
            size = int(fields.get("width", 256)), int(fields.get("height", 256))
            time = float(fields.get("time", 0))
        except ValueError:
            raise BadRequest("width and height must be whole numbers, and time a number") from None
        if not all(1 <= side <= MAX_SIDE for side in size) or not 0 <= time <= 3600:
            raise BadRequest(f"width and height must be from 1 to {MAX_SIDE}, and time from 0 to 3600")
        if (output := fields.get("output", "color")) not in OUTPUTS:
            raise BadRequest(f"output must be one of {', '.join(OUTPUTS)}")
        picture = self._thread.submit(self._draw, fields.get("file", ""), size, time, output).result()
        picture.save(png := io.BytesIO(), "PNG")
        return png.getvalue()

    def close(self) -> None:
        self._thread.submit(self._device.close).result()
        self._thread.shutdown()

    def _draw(self, name: str, size: tuple[int, int], time: float, output: str) -> Image.Image:
        # `gx.load` would also take any path on the server. `find` looks only in the game's files.
        if (file := self._files.find(name)) is None:
            raise BadRequest("the game has no file of that name")
        try:
            scene = self._load(file).scene(size=size)
        except gx.GxError as error:
            raise BadRequest("that file cannot be drawn") from error  # the cause names paths on the server
        if output in ("color", "cutout"):
            return Image.fromarray(
                gx.photograph(self._device, scene, time, size=size, transparent=output == "cutout")
            )
        found = gx.surfaces(self._device, scene, time, size=size, solid=True)
        if output == "depth":  # in 16 bits, as hundredths of a yard
            return Image.fromarray(np.minimum(found.depth * 100, 65535).round().astype(np.uint16))
        return Image.fromarray((found.normals * 127 + 128).round().astype(np.uint8))


if __name__ == "__main__":
    service = Service(sys.argv[1])
    try:
        sys.stdout.buffer.write(service.render(sys.argv[2]))
    except BadRequest as error:
        sys.exit(str(error))
    finally:
        service.close()
