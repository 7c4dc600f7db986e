"""A device that keeps plans and copies must draw what one draws that is given new values every time."""

import copy
import pickle

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import renderer as gx
from renderer.gl.batching import plan
from tests.support.drawing import CORNERS, nearest, noise, place, quad, shown, solid

SIZE = (32, 32)
LOOKING_UP = gx.Shader(
    """
    flat in vec4 own;
    Shaded shade() { return Shaded(texel0.rgb * tint * texelFetch(table, 0).rgb, own.rgb * 0.25, 1.0); }
    """,
    vertex="flat out vec4 own; void end_vertex(Vertex v) { own = draw_data(0); }",
    constants={"tint": (1, 1, 1), "table": gx.Buffer([(1, 1, 1, 1)])},
)
BROKEN = gx.Material(shader=gx.Shader("Shaded shade() { return nothing; }"))
SLOT = st.integers(0, 2)


class TwoDevices(RuleBasedStateMachine):
    """`kept` is given the values themselves. `fresh` is given pickled copies, and draws them at once."""

    def __init__(self, kept, fresh):
        super().__init__()
        self.devices = self.kept, self.fresh = kept, fresh
        self.rng = np.random.default_rng(0)
        self.meshes = [quad() for _ in range(3)]
        self.textures = [self.new_texture() for _ in range(3)]
        self.buffers = [gx.Buffer(self.rng.random((2, 4))) for _ in range(3)]
        self.materials = [self.new_material(n) for n in range(3)]
        self.lists = [self.new_list(count) for count in (3, 12, 200)]
        self.set_constant(False)
        self.compare()

    def new_texture(self):
        return gx.Texture.from_array(noise(self.rng, *self.rng.choice([2, 4], 2)))

    def new_material(self, n):
        options = {"stages": [nearest(self.textures[n])], "depth_test": False}
        if n == 0:
            constants = {"tint": self.rng.random(3), "table": self.rng.choice(np.array(self.buffers, object))}
            options |= {"shader": LOOKING_UP, "constants": constants}
        return gx.Material(**options)

    def new_draw(self):
        """Its texels' edges lie between pixels, so that no way of drawing it can round one differently."""
        mesh, material = self.meshes[self.rng.integers(3)], self.materials[min(self.rng.integers(9), 2)]
        transform = place(*self.rng.integers(-7, 8, 2) / 8, scale=1 / 8)
        return mesh, material, transform, 0, None, None, self.rng.random((1, 4))

    def new_list(self, count):
        return gx.DrawList(self.new_draw() for _ in range(count))

    @rule()
    def draw(self):
        draw = self.new_draw()
        self.kept.draw(*draw)
        self.fresh.draw(*pickle.loads(pickle.dumps(draw)))
        self.fresh.flush()

    @rule()
    def submit_all(self):
        for draws in self.lists:
            self.kept.submit(draws)
            self.fresh.submit(pickle.loads(pickle.dumps(draws)))
            self.compare()

    @rule(n=SLOT, indices=st.sampled_from([None, np.uint16, np.uint32]))
    def update_mesh(self, n, indices):
        corners = CORNERS * (*self.rng.integers(1, 3, 2), 1)
        order = indices and np.array([0, 1, 2, 2, 1, 3] * self.rng.integers(1, 3), indices)
        self.meshes[n].update(position=corners, indices=order)

    @rule(n=SLOT)
    def update_texture(self, n):
        self.textures[n].update(noise(self.rng, 2, 2))

    @rule()
    def update_buffers(self):
        for buffer in self.buffers:
            buffer.update(self.rng.random((self.rng.integers(1, 9), 4)))

    @rule(n=SLOT)
    def replace_values(self, n):
        self.meshes[n], self.textures[n] = quad(), self.new_texture()
        self.buffers[n] = gx.Buffer(self.rng.random((1, 4)))
        self.materials[n] = self.new_material(n)

    @rule(n=SLOT, how=st.sampled_from(["build", "copy", "shuffle", "freeze", "edit"]))
    def change_list(self, n, how):
        draws = self.lists[n]
        if how == "build":
            self.lists[n] = self.new_list(len(draws))
        elif how == "copy":
            self.lists[n] = gx.DrawList(draws)
        elif how == "shuffle":
            self.lists[n] = draws.take(self.rng.permutation(len(draws)))
        elif how == "freeze":
            draws.freeze()
        else:
            draws = self.lists[n] = copy.copy(draws) if draws.frozen else draws
            draws.transforms[:, :2, 3] *= -1
            draws.data[:] = self.rng.random(draws.data.shape)
            draws.set_material(0, self.materials[self.rng.integers(3)])

    @rule(given=st.booleans())
    def set_constant(self, given):
        self.kept.constants = self.fresh.constants = {"tint": self.rng.random(3)} if given else {}

    @rule()
    def fail(self):
        self.kept.flush()
        self.kept.draw(self.meshes[0], BROKEN)
        self.update_texture(1)
        with pytest.raises(gx.GxError, match="nothing"):
            self.kept.draw(*self.new_draw())
            self.kept.flush()

    @rule()
    def compare(self):
        assert np.array_equal(self.kept.read(), self.fresh.read())
        for device in self.devices:
            device.clear()

    def teardown(self):
        self.submit_all()


def test_what_a_device_keeps_is_never_stale(shared_device):
    with gx.Device.offscreen(SIZE) as kept, gx.Device.offscreen(SIZE) as fresh:
        run_state_machine_as_test(
            lambda: TwoDevices(kept, fresh), settings=settings(max_examples=20, stateful_step_count=25)
        )
        assert kept.counters.gl_draws < kept.counters.draws / 2


def test_settings_come_back_although_a_waiting_draw_fails(device):
    with pytest.raises(gx.GxError, match="nothing"), device.preserved(time=3):
        device.draw(quad(), BROKEN)
    assert device.time == 0


def test_the_framebuffer_comes_back_although_the_block_and_its_draw_fail(device):
    device.viewport = (1, 2, 3, 4)
    with pytest.raises(gx.GxError, match="nothing"), device.render_to(gx.Texture("Abgr8888", (4, 4))):
        device.draw(quad(), BROKEN)
        raise KeyError
    assert (device.size, device.viewport) == ((64, 64), (1, 2, 3, 4))


def test_a_frame_that_is_interrupted_does_not_spoil_the_next(device, monkeypatch):
    def two_stages(*color):
        return gx.Material(stages=[nearest(solid(255, 255, 255, 255)), nearest(solid(*color, 255))])

    def interrupt():
        raise KeyboardInterrupt

    def interrupted(self, *arguments, build=plan.Plan.__init__):
        build(self, *arguments)
        (activate, *others), *draw = self._gl_draws[0]  # the first call makes the second unit the active one
        self._gl_draws[0] = [activate, interrupt, *others], *draw

    red = gx.Material(stages=[nearest(solid(255, 0, 0, 255))])
    draws = gx.DrawList([(quad(), red)])
    device.submit(draws)
    shown(device, (quad(), two_stages(0, 0, 255)))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(plan.Plan, "__init__", interrupted)
        shown(device, (quad(), two_stages(0, 255, 0)))
    device.submit(draws)
    assert device.read()[0, 0].tolist() == [255, 0, 0, 255]
