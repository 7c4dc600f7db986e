"""Whether a list's time goes into hidden pixels.

llvmpipe skips a hidden pixel, but not under a shader that discards or reads the framebuffer, as merged
draws' shaders mostly do. Large draws that hide each other are therefore better left unmerged.
"""

import numpy as np
from numpy.typing import NDArray

from renderer.gl.batching import stream
from renderer.gl.batching.steps import Batch
from renderer.gl.programs.uniforms import Frame

SAMPLED_DRAWS = 24
PIXELS_A_DRAW = 900  # where merged and unmerged draws were measured to take the same time
LAYERS = 2  # with fewer over each pixel, little is hidden


def is_heavy(batch: Batch, transforms: NDArray[np.float32], frame: Frame, size: tuple[int, int]) -> bool:
    """An estimate from the first triangle of a few draws. It decides speed alone, never a pixel."""
    count = len(transforms)
    if count < stream.FEWEST_DRAWS:
        return False
    step = count // SAMPLED_DRAWS
    parts = [stream.triangles_of(batch.pieces[part]) or stream.NOTHING for part in batch.part_of[::step]]
    with np.errstate(all="ignore"):
        clip = frame.projection @ frame.view @ transforms[::step] @ np.array([part.first for part in parts])
        seen = (clip[:, :2] / clip[:, 3:]).clip(-1, 1)
        sides = seen[..., 1:] - seen[..., :1]
        shares = abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0]) / 8
        share = np.nansum(shares * [len(part.indices) // 3 for part in parts]) / len(parts)
    width, height = frame.viewport[2:] if frame.viewport else size
    return bool(share * width * height > PIXELS_A_DRAW and share * count > LAYERS)
