"""Whether a list's time goes into hidden pixels.

llvmpipe skips a hidden pixel, but not under a shader that discards or reads the framebuffer, as merged
draws' shaders mostly do. Large draws that hide each other are therefore better left unmerged.
"""

import numpy as np

from renderer.gl.batching.prepared import PreparedCatalog
from renderer.gl.merging import stream
from renderer.gl.programs.uniforms import FrameSettings
from renderer.scene.draw_list import DrawList

SAMPLED_DRAWS = 24
PIXELS_A_DRAW = 900  # where merged and unmerged draws were measured to take the same time
LAYERS = 2  # with fewer over each pixel, little is hidden


def is_heavy(prepared: PreparedCatalog, draws: DrawList, frame: FrameSettings, size: tuple[int, int]) -> bool:
    """An estimate from the first triangle of a few draws. It decides speed alone, never a pixel."""
    count, transforms = len(draws), draws.transforms
    step = count // SAMPLED_DRAWS
    sampled = [prepared.range(draws._catalog, number) for number in draws._range_numbers[::step].tolist()]
    parts = [stream.triangles_of(part) or stream.NOTHING for part in sampled]
    with np.errstate(all="ignore"):
        clip = frame.projection @ frame.view @ transforms[::step] @ np.array([part.first for part in parts])
        seen = (clip[:, :2] / clip[:, 3:]).clip(-1, 1)
        sides = seen[..., 1:] - seen[..., :1]
        shares = abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 8
        share = np.nansum(shares * [len(part.indices) // 3 for part in parts]) / len(parts)
    width, height = frame.viewport[2:] if frame.viewport else size
    return bool(share * width * height > PIXELS_A_DRAW and share * count > LAYERS)
