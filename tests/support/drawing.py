"""Small things to draw, and ways to compare what comes out."""

import numpy as np

import renderer as gx

CORNERS = np.array([(-1, -1, 0), (1, -1, 0), (-1, 1, 0), (1, 1, 0)], np.float32)
UPRIGHT = np.array([(0, 1), (1, 1), (0, 0), (1, 0)], np.float32)
TRIANGLES = [0, 1, 2, 2, 1, 3]


def quad(**attributes):
    """It fills the picture, with its texture the right way up."""
    return gx.Mesh.from_arrays(**{"position": CORNERS, "tc": UPRIGHT, "indices": TRIANGLES, **attributes})


def solid(*rgba, side=1):
    return gx.Texture.from_array(np.full((side, side, 4), rgba, np.uint8))


def noise(rng, *shape):
    return rng.integers(0, 256, (*shape, 4), np.uint8)


def nearest(texture, blend="Mod", **options):
    return gx.Stage(texture, blend, filter="Nearest", **options)


def place(x=0.0, y=0.0, z=0.0, scale=1.0):
    transform = np.diag(np.array([*np.broadcast_to(scale, 3), 1], np.float32))
    transform[:3, 3] = x, y, z
    return transform


def shown(device, *draws, clear=(0, 0, 0, 0)):
    """The pixels of draws made one call at a time."""
    device.clear(clear)
    for draw in draws:
        device.draw(*draw)
    return device.read()


def submitted(device, *draws, clear=(0, 0, 0, 0)):
    device.clear(clear)
    device.submit(gx.DrawList(draws))
    return device.read()


def unmerged(device, *draws, clear=(0, 0, 0, 0)):
    """The pixels of one GL draw for each draw."""
    device.clear(clear)
    with device.batch():
        for draw in draws:
            device.draw(*draw)
            device.flush()
    return device.read()


def merging_tolerance(device):
    """How far stacks of merged blends may lie from the same draws made singly.

    Merged shaders follow llvmpipe's own steps in blending. Elsewhere the shader's two outputs are rounded
    where the driver would have rounded one. That can cost a step a layer, and each Mod2x above doubles it.
    """
    return 2 if "llvmpipe" in device.info["renderer"] else 5


def assert_close(actual, expected, tolerance=2, *, edge_pixels=0):
    """`edge_pixels` may differ freely: where an edge meets a pixel's centre, rounding picks the side."""
    error = abs(np.asarray(actual, float) - np.asarray(expected, float))
    for _ in range(edge_pixels):
        error[np.unravel_index(error.argmax(), error.shape)[:2]] = 0
    worst = np.unravel_index(error.argmax(), error.shape)
    assert error.max() <= tolerance, (
        f"{(error > tolerance).sum()} values differ, most by {error.max()} at {worst}"
    )


def assert_probes_match(scene, seed=0, time=0.3, pixels=2):
    """At some seeded pixels that are drawn on, a probe's last colour is the picture's."""
    picture, rng = gx.render(scene, time=time, samples=0)[..., :3], np.random.default_rng(seed)
    for y, x in rng.permutation(np.argwhere((picture != picture[0, 0]).any(axis=2)))[:pixels]:
        passed = [hit for hit in gx.probe(scene, x, y, time) if hit.passed]
        assert passed[-1].after[:3] == tuple(picture[y, x])
        assert [hit.after for hit in passed[:-1]] == [hit.before for hit in passed[1:]]
    assert picture.std() > 0
