import numpy as np
import pytest

import renderer as gx


@pytest.mark.parametrize("step", range(4))
def test_a_picture_is_the_same_at_17000_yards(device, step):
    """A pixel is a sixth of the step in which a float32 moves there."""
    mesh, pictures = gx.Mesh.from_arrays([(0, -0.007, -0.006), (0, 0.008, -0.003), (0.003, 0, 0.007)]), []
    for origin in np.array([(0, 0, 0), (17000, -17000, 300)], float):
        transform = np.eye(4)
        transform[:3, 3] = origin
        camera = gx.Camera(origin + np.array([0.05, 0.0007 * step, 0.01]), origin, fov=25)
        pictures.append(
            gx.photograph(device, gx.Scene(gx.DrawList([(mesh, gx.Material(), transform)]), camera))
        )
    assert (pictures[0] == 255).all(axis=2).sum() > 500
    assert (pictures[0] != pictures[1]).any(axis=2).sum() <= 2  # an edge can still cross a pixel's middle
