import copy
import pickle

import pytest

import renderer as gx
from renderer.gl.resources import buffer_textures
from tests.support.drawing import place, quad
from tests.support.pooling import WAYS, device_drawing_by

SHADER = gx.Shader(
    "flat in vec4 tint; Shaded shade() { return Shaded(tint.rgb, vec3(0.0), 1.0); }",
    vertex="flat out vec4 tint; void end_vertex(Vertex v) { tint = draw_data(0); }",
)


def pair(y, color):
    """Two instances, so that their transforms are in a table too."""
    mesh, material = quad(), gx.Material(shader=SHADER)
    return gx.DrawList((mesh, material, place(x, y, scale=0.5), 0, None, None, [color]) for x in (-0.5, 0.5))


def test_a_frozen_list_is_kept_on_the_device_among_other_lists(device, monkeypatch):
    top, bottom, uploads = pair(0.5, (1, 0, 0, 1)), pair(-0.5, (0, 1, 0, 1)), []
    top.freeze()
    refill = buffer_textures.refill
    monkeypatch.setattr(buffer_textures, "refill", lambda *args: uploads.append(refill(*args)))
    for _ in range(4):
        device.clear()
        device.submit(top)
        device.submit(bottom)
        assert device.read()[[8, 56], [8, 56], :3].tolist() == [[255, 0, 0], [0, 255, 0]]
    assert len(uploads) == 2 * 2 + 4 * 2  # the frozen one gets tables of its own in its second frame


@pytest.mark.parametrize("way", ["plain", *WAYS])
def test_a_frozen_list_and_those_with_other_data_each_keep_their_own(way):
    red = gx.DrawList.joined(pair(0, (1, 0, 0, 1)) for _ in range(12))  # enough meshes for the pools
    red.freeze()
    green, blue = (red.with_data([[color]] * len(red)) for color in ((0, 1, 0, 1), (0, 0, 1, 1)))
    with device_drawing_by(way) as device:

        def drawn(draws):
            device.clear()
            device.submit(draws)
            return device.read()[[32, 8], 8, :3].tolist()

        for _ in range(3):
            for draws, color in (red, [255, 0, 0]), (green, [0, 255, 0]), (blue, [0, 0, 255]):
                assert drawn(draws) == drawn(draws) == [color, [0, 0, 0]]
        green.data[:, 0] = 1
        assert drawn(green) == [[255] * 3, [0] * 3]
        green.add(*pair(0.5, (0, 1, 1, 1))[0])
        assert drawn(green)[1] == [0, 255, 255]


def test_a_frozen_list_cannot_change_but_its_copies_can(device):
    draws = pair(0, (1, 0, 0, 1))
    draws.freeze()
    with pytest.raises(ValueError, match="read-only"):
        draws.data[:] = 0
    with pytest.raises(gx.GxError, match="frozen"):
        draws.add(quad())
    with pytest.raises(gx.GxError, match="frozen"):
        draws.transforms = draws.transforms
    for other in (copy.copy(draws), pickle.loads(pickle.dumps(draws))):
        device.submit(other)
        assert device.read()[32, 8, :3].tolist() == [255, 0, 0]
        other.data[:, 0] = 0, 0, 1, 1
        device.submit(other)
        assert device.read()[32, 8, :3].tolist() == [0, 0, 255]


def test_a_frozen_list_can_be_written_again_after_any_pickle():
    draws = pair(0, (1, 0, 0, 1))
    draws.freeze()
    other = pickle.loads(pickle.dumps(draws, pickle.HIGHEST_PROTOCOL))
    other.transforms = other.transforms * 2
    assert (other.transforms == 2 * draws.transforms).all()
