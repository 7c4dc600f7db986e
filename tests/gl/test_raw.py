import ctypes

import renderer as gx
from renderer.gl.context import raw


def strict_prototype(result, *arguments):
    """As on Windows, where a function refuses any argument that its prototype does not declare."""
    return type("Strict", (ctypes._CFuncPtr,), {"_argtypes_": arguments, "_restype_": result, "_flags_": 0})


def test_calls_work_with_the_prototypes_of_windows(shared_device, monkeypatch):
    monkeypatch.setattr(raw, "FUNCTION", strict_prototype)
    monkeypatch.setattr(raw, "QUICK_FUNCTION", strict_prototype)
    with gx.Device.offscreen((1, 1)) as device:
        device.clear((1.0, 0.0, 1.0, 1.0))
        assert device.read().tolist() == [[[255, 0, 255, 255]]]
