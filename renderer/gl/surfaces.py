"""The pass that picks: which draw shows at each pixel, how far away it is, and which way it faces.

It runs the draws' own shaders, so it follows skinning, cut-outs and whatever else they do.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from renderer.errors import GxError
from renderer.gl.batching.planner import Planner
from renderer.gl.programs.keys import Probing
from renderer.gl.programs.uniforms import FrameSettings
from renderer.gl.resources.framebuffers import RenderTarget
from renderer.gl.resources.store import Resources
from renderer.scene.draw_list import DrawList

_MAX_DRAWS = 1 << 24  # a float32 holds every whole number up to here


class SurfacePixels(NamedTuple):
    """Arrays with the top row first."""

    numbers: NDArray[np.int32]  # of the draw, counted from 1 through all the lists; 0 where there is none
    depth: NDArray[np.float32]  # along the camera's axis; infinite where there is no draw
    normals: NDArray[np.float32]

    @classmethod
    def of(cls, values: NDArray[np.float32]) -> "SurfacePixels":
        """From the (height, width, 4) values that surface.frag has written."""
        number, depth, x, y = np.moveaxis(values, -1, 0)
        z = np.sqrt(np.maximum(1 - x * x - y * y, 0)) * np.sign(number)
        return cls(
            abs(number).astype(np.int32), np.where(number != 0, depth, np.inf), np.stack([x, y, z], axis=-1)
        )


class SurfacePass:
    """It stands between a device and its planner, and numbers the draws."""

    def __init__(self, resources: Resources, *, solid: bool) -> None:
        self._resources, self._solid, self._count = resources, solid, 0

    def draw(self, draws: DrawList, frame: FrameSettings, target: RenderTarget) -> None:
        if self._count + len(draws) > _MAX_DRAWS:
            raise GxError(f"no more than {_MAX_DRAWS:,} draws can be told apart in one picture")
        planner = self._resources.extra(Planner)
        for part in planner.parts_of(draws):
            settings = frame._replace(probing=Probing.SURFACES, probed=(self._count, self._solid, 0))
            planner.draw(part, settings, target)
            self._count += len(part)
