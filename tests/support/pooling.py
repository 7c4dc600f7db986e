"""Devices that draw as a GPU's driver does, from pools, on whatever driver the tests have."""

from contextlib import contextmanager

import pytest

import renderer as gx

WAYS = ("multi-draw", "multi-draw with an attribute", "loop")


@contextmanager
def device_drawing_by(way, size=(64, 64)):
    """`way` is one of WAYS, or "plain" for a GL draw for each run of equal draws."""
    with gx.Device.offscreen(size) as device:
        context = device._session.resources.context
        if "multi-draw" in way and not context.multi_draw:
            pytest.skip("multi-draws need OpenGL 4.3")
        context.pools, context.multi_draw = way != "plain", "multi-draw" in way
        context.reads_base_instance &= "attribute" not in way
        yield device
        with device._bound():
            assert context.mgl.error == "GL_NO_ERROR"
