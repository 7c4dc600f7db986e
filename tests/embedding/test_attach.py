"""`Device.attach` in real hosts. The host reads its own pixels, and they must be an offscreen device's."""

from dataclasses import replace

import moderngl
import numpy as np
import pytest

import renderer as gx
from tests.embedding import hosts
from tests.embedding.hosts import SIZE, changes, framebuffer, gl, glfw, open_window, sweep
from tests.support.display import wait_for
from tests.support.drawing import assert_close, nearest, noise, place, quad, solid
from tests.support.environment import ROOT, needs_mesa_variables, not_on_windows, python

needs_egl = not_on_windows("Windows has no EGL")
each_api = pytest.mark.parametrize("api", ["native", pytest.param("egl", marks=needs_egl)])
RED, BLUE = (1.0, 0.0, 0.0, 1.0), (0.0, 0.0, 1.0, 1.0)


@pytest.fixture(autouse=True)
def toolkit(display, monkeypatch):
    if display.name:
        monkeypatch.setenv("DISPLAY", display.name)
    assert glfw.init()
    yield
    glfw.terminate()


def exercise(device, depth=True):
    """Each path to GL: uploads; plain, instanced, skinned, shaded and merged draws; targets and clipping.

    No edge meets a pixel's centre: framebuffer 0 is stored upside down, and breaks ties the other way.
    """
    rng, square = np.random.default_rng(1), quad()
    odd, pages = gx.Texture.from_array(noise(rng, 1, 3)), [solid(*noise(rng), side=4) for _ in range(4)]
    device.clear((0.2, 0.3, 0.4, 1.0))
    device.draw(square, gx.Material(stages=[nearest(odd)]), place(-0.5, 0.5, 0.5, 0.5))

    target = gx.Texture("Abgr8888", (8, 8))
    with device.render_to(target):
        device.clear(RED)
        device.draw(square, gx.Material(color=BLUE), place(0, 1))
    device.draw(square, gx.Material(stages=[nearest(target)]), place(0.5, 0.5, 0.5, 0.5))

    skinned = quad(normal=(0, 0, 1), blend_weight=(1.0, 0, 0, 0), blend_indices=(0, 0, 0, 0))
    device.draw(skinned, gx.Material(color=(0, 1, 0)), bones=[place(-0.75, -0.25, 0.5, 0.25)])

    table = gx.Buffer([BLUE])
    shader = gx.Shader(
        "Shaded shade() { return Shaded(texture(texture0, vec2(0.5)).rgb, vec3(0.0), 1.0); }",
        vertex="void begin_vertex() { color0 = texelFetch(table, 0) + draw_data(0); }",
        constants={"table": table},
    )
    shaded = gx.DrawList(
        [(square, gx.Material(shader=shader), place(0.5, -0.5, 0.5, 0.25), 0, 6, None, [RED])]
    )
    shaded.freeze()
    device.submit(shaded)
    table.update([(0, 1, 0, 1)])
    device.submit(shaded)

    many = gx.DrawList()
    for number in range(160):
        blend = ("Opaque", "Alpha", "Add", "ConstantAlpha")[number // 5 % 4]
        material = gx.Material(blend, [nearest(pages[number % 3])], constant_alpha=0.5, depth_test=depth)
        x, y = rng.integers(-7, 8, 2) / 8
        many.add(square, material, place(x, y, rng.integers(-8, 9) / 10, 1 / 8))
    device.reset_counters()
    device.submit(many)
    assert device.counters.gl_draws < 100, "the list was meant to be merged"

    frame = gx.Texture("Abgr8888", device.size)
    device.capture(frame)
    with device.preserved():
        device.clip_plane = (-1, 0, 0, 0.5)
        twice = gx.Material("Mod", [nearest(frame, "Opaque")], depth_test=False)
        device.submit(gx.DrawList([(square, twice, None)] * 2))
        device.scissor = (2, 3, 9, 5)
        device.clear(BLUE)


def offscreen(size=SIZE, depth=True):
    with gx.Device.offscreen(size) as device:
        exercise(device, depth)
        return device.read()[..., :3], device.read_depth()


@pytest.fixture(scope="module")
def expected():
    return offscreen()


@each_api
@pytest.mark.parametrize("core", [True, False])
@pytest.mark.parametrize("hostile", [False, True])
def test_it_draws_in_a_window_and_hands_everything_back(api, core, hostile, expected):
    open_window(api, core, SRGB_CAPABLE=hostile)
    if hostile:
        hosts.make_hostile(core)
    state, objects = sweep(), hosts.objects()
    with gx.Device.attach() as device:
        assert changes(state) == []
        exercise(device)
        assert changes(state) == []
        assert_close(device.read()[..., :3], expected[0])
        assert_close(device.read_depth(), expected[1], 1e-6)
        assert hosts.objects() > objects
    assert changes(state) == []
    assert hosts.objects() == objects
    if not core:
        gl.PixelTransferf("RED_SCALE", 1.0)
        gl.PixelTransferf("GREEN_BIAS", 0.0)
    assert_close(hosts.read(), expected[0])


def test_the_sweep_notices_a_change():
    open_window()
    state = sweep()
    gl.ColorMaski(5, 0, 1, 1, 1)
    gl.BindSampler(9, gl.new("Sampler"))
    gl.StencilMask(3)
    assert {("GL_COLOR_WRITEMASK", 5), ("GL_SAMPLER_BINDING", 9), "GL_STENCIL_WRITEMASK"} <= {*changes(state)}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"color": "TEXTURE_2D", "format": "RGBA", "depth": "DEPTH_COMPONENT32F"},
        {"color": "TEXTURE_2D", "format": "SRGB8_ALPHA8", "depth": "DEPTH_COMPONENT16"},
        {"color": "TEXTURE_RECTANGLE", "format": "RGB8", "depth": "DEPTH32F_STENCIL8"},
        {"color": "TEXTURE_2D_ARRAY", "format": "RGBA16", "depth": "DEPTH_COMPONENT24"},
        {"samples": 4},
        {"samples": 4, "format": "SRGB8_ALPHA8"},
        {"samples": 4, "color": "TEXTURE_2D_MULTISAMPLE", "depth": "DEPTH_COMPONENT24"},
    ],
    ids=lambda options: "-".join(map(str, options.values())) or "plain",
)
def test_it_draws_in_the_bound_framebuffer_object(options, expected):
    open_window()
    size = (96, 64)
    glfw.set_window_size(glfw.get_current_context(), 20, 20)
    name = framebuffer(**options, size=size)
    gl.BindFramebuffer("READ_FRAMEBUFFER", 0)
    hosts.make_hostile()
    state, objects = sweep(), hosts.objects()
    with gx.Device.attach() as device:
        assert device.size == size
        exercise(device)
        assert_close(device.read()[..., :3], expected[0], 3)
        assert_close(device.read_depth(), expected[1], 1e-4)
        depth = gx.Texture("D24X8", size)
        device.capture(depth)
        with device.render_to(gx.Texture("R32F", size)):
            device.draw(quad(), gx.Material(stages=[nearest(depth)]))
            assert_close(device.read()[..., 0], expected[1], 1e-4)
    assert changes(state) == []
    assert hosts.objects() == objects
    if "samples" not in options:
        gl.Disable("FRAMEBUFFER_SRGB")
        gl.BindFramebuffer("READ_FRAMEBUFFER", name)
        assert_close(hosts.read(), expected[0], 3)


@each_api
def test_a_multisampled_window(api, expected):
    open_window(api, SAMPLES=4)
    state = sweep()
    with gx.Device.attach() as device:
        exercise(device)
        assert_close(device.read()[..., :3], expected[0])
        assert_close(device.read_depth(), expected[1], 1e-6)
    assert changes(state) == []


def test_a_framebuffer_with_no_depth():
    open_window()
    framebuffer(depth=None)
    with gx.Device.attach() as device:
        exercise(device, depth=False)
        with pytest.raises(gx.GxError, match="no depth buffer"):
            device.read_depth()
    assert_close(hosts.read(), offscreen(depth=False)[0])


def test_only_the_first_draw_buffer_is_drawn_and_read(expected):
    open_window()
    framebuffer()
    hosts.attach("renderbuffer", "COLOR_ATTACHMENT1", "RGBA8")
    gl.DrawBuffers(2, np.array([hosts.GL.GL_COLOR_ATTACHMENT1, hosts.GL.GL_COLOR_ATTACHMENT0], np.uint32))
    gl.ClearColor(*RED)
    gl.Clear("COLOR_BUFFER_BIT")
    state = sweep()
    with gx.Device.attach() as device:
        exercise(device)
        assert_close(device.read()[..., :3], expected[0])
    assert changes(state) == []
    assert (hosts.read() == (255, 0, 0)).all()
    gl.ReadBuffer("COLOR_ATTACHMENT1")
    assert_close(hosts.read(), expected[0])


def test_it_follows_the_host_from_one_framebuffer_to_another():
    open_window()
    with gx.Device.attach() as device:
        small = framebuffer(size=(8, 4))
        device.draw(quad(), gx.Material(color=RED, depth_test=False))
        gl.BindFramebuffer("FRAMEBUFFER", 0)
        device.draw(quad(), gx.Material(color=BLUE, depth_test=False))
        assert (hosts.read() == (0, 0, 255)).all()
        gl.BindFramebuffer("FRAMEBUFFER", small)
        assert (hosts.read((8, 4)) == (255, 0, 0)).all()


@each_api
def test_it_follows_a_resize(api):
    window, size = open_window(api), (192, 128)
    with gx.Device.attach() as device:
        device.clear(RED)
        glfw.set_window_size(window, *size)
        wait_for(lambda: glfw.poll_events() or glfw.get_framebuffer_size(window) == size, "the resize")
        assert device.size == size
        glfw.swap_buffers(window)  # Mesa's software drivers resize their buffers no sooner
        exercise(device)
    assert_close(hosts.read(size), offscreen(size)[0])


@pytest.mark.parametrize("outdoors", [False, True])
def test_water_sky_and_effects_in_a_hostile_host(outdoors):
    draws = gx.DrawList([(quad(), gx.Material(color=RED, cull=False), place(z=height)) for height in (-1, 1)])
    scene = gx.Scene(draws, gx.Camera((0.3, -6, 3)), water=gx.Water(detail=1), samples=0)
    if outdoors:  # toward the setting sun, for its glare
        scene = gx.under_sky(replace(scene, camera=gx.Camera((-4, -4, 0.5))), 19.5)
    open_window()
    framebuffer(depth="DEPTH_COMPONENT32F")
    hosts.make_hostile()
    state, objects = sweep(), hosts.objects()
    with gx.Device.attach() as device:
        gx.draw_scene(device, scene, 1.0)
    assert changes(state) == []
    assert hosts.objects() == objects
    assert_close(hosts.read(), gx.render(scene, SIZE, time=1.0)[..., :3])


def test_state_is_handed_back_after_an_error():
    open_window()
    hosts.make_hostile()
    state = sweep()
    with gx.Device.attach(client="wrath") as device:
        with pytest.raises(gx.GxError, match="BlendAdd"), device.batch():
            device.draw(quad())
            device.draw(quad(), gx.Material("BlendAdd"))
        assert changes(state) == []


def test_an_error_that_the_host_left_is_not_taken_for_ours(expected):
    open_window(SAMPLES=4)
    with gx.Device.attach() as device:
        exercise(device)
        gl.Enable(0xFFFF)
        with device.render_to(gx.Texture("Abgr8888", (4, 4))):
            pass
        assert_close(device.read()[..., :3], expected[0])


def test_a_hosts_own_moderngl_context_is_undisturbed(monkeypatch):
    monkeypatch.setattr(moderngl._store, "default_context", None)
    open_window()
    theirs = moderngl.create_context()
    vertex = """#version 330
        void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }"""
    fragment = """#version 330
        uniform sampler2D t; out vec4 color; void main() { color = texture(t, vec2(0.5)); }"""
    triangle = theirs.vertex_array(theirs.program(vertex_shader=vertex, fragment_shader=fragment), [])
    texture, target = theirs.texture((1, 1), 4, bytes([0, 100, 0, 0])), theirs.simple_framebuffer((8, 8))
    texture.use(0)
    target.use()
    theirs.enable(moderngl.BLEND)
    theirs.blend_func = moderngl.ONE, moderngl.ONE
    with gx.Device.attach() as device:
        device.clear()
        device.draw(quad(), gx.Material(stages=[gx.Stage(solid(30, 20, 10, 255))]))
        triangle.render(vertices=3)
    triangle.render(vertices=3)
    assert moderngl.get_context() is theirs
    assert theirs.error == "GL_NO_ERROR"
    assert target.read() == bytes([30, 220, 10]) * 64


@each_api
def test_an_offscreen_device_leaves_the_hosts_context_current(api, expected):
    open_window(api)
    state = sweep()
    with gx.Device.attach() as device, device.batch():
        device.clear(RED)
        assert_close(offscreen()[0], expected[0], 0)
        device.draw(quad(), gx.Material("Add", color=BLUE))
    assert changes(state) == []
    assert (hosts.read() == (255, 0, 255)).all()


@needs_egl
def test_a_headless_host_on_the_offscreen_devices_own_egl_display(expected, monkeypatch):
    monkeypatch.setattr(moderngl._store, "default_context", None)
    theirs = moderngl.create_context(standalone=True, backend="egl")
    try:
        (target := theirs.simple_framebuffer(SIZE)).use()
        with gx.Device.attach() as device:
            offscreen()
            exercise(device)
        assert_close(np.frombuffer(target.read(), np.uint8).reshape(SIZE[1], -1, 3)[::-1], expected[0])
    finally:
        theirs.__exit__(None, None, None)  # leaves no context current
        theirs.release()


def test_two_devices_share_a_context():
    open_window()
    with gx.Device.attach() as first, gx.Device.attach() as second, first.batch():
        first.clear()
        for device, color in ((first, RED), (second, (0, 1, 0)), (first, BLUE)):
            device.draw(quad(), gx.Material("Add", [gx.Stage(solid(255, 255, 255, 255))], color))
            device.flush()
    assert (hosts.read() == 255).all()


@each_api
def test_a_context_that_is_not_current_is_refused_and_no_other_is_touched(api):
    with pytest.raises(gx.GxError, match="no OpenGL context is current"):
        gx.Device.attach()
    first = open_window(api)
    device = gx.Device.attach()
    open_window(api)
    gl.ClearColor(*BLUE)
    gl.Clear("COLOR_BUFFER_BIT")
    with pytest.raises(gx.GxError, match="not current"):
        device.clear(RED)
    assert (hosts.read() == (0, 0, 255)).all()
    glfw.make_context_current(None)
    with pytest.raises(gx.GxError, match="not current"):
        device.draw(quad())
    glfw.make_context_current(first)
    device.clear(RED)
    assert (hosts.read() == (255, 0, 0)).all()
    device.close()


@each_api
def test_a_destroyed_context_is_not_mistaken_for_a_new_one_at_its_address(api):
    window = open_window(api)
    device = gx.Device.attach()
    device.draw(quad(), gx.Material(stages=[gx.Stage(solid(1, 2, 3, 4))]))
    glfw.destroy_window(window)
    open_window(api)
    hosts.make_hostile()
    with gx.Device.attach() as new:
        device._session._context.binding = new._session._context.binding  # what the allocator often does
        state, objects = sweep(), hosts.objects()
        with pytest.raises(gx.GxError, match="destroyed"):
            device.clear(RED)
        device.close()
        assert changes(state) == []
        assert hosts.objects() == objects


def test_an_incomplete_framebuffer_is_refused():
    open_window()
    gl.BindFramebuffer("FRAMEBUFFER", gl.new("Framebuffer"))
    state = sweep()
    with gx.Device.attach() as device, pytest.raises(gx.GxError, match="no complete framebuffer"):
        device.clear()
    assert changes(state) == []


@needs_mesa_variables
@pytest.mark.parametrize(
    ("version", "outcome"), [("2.1", "older than desktop OpenGL 3.3"), ("3.3COMPAT", "drawn")]
)
def test_the_oldest_hosts(display, version, outcome):
    code = """if True:
        import renderer as gx
        from tests.embedding import hosts, test_attach
        hosts.glfw.init()
        hosts.open_window(core=False)
        try:
            gx.Device.attach().close()
        except gx.GxError as error:
            print(error)
        else:
            hosts.make_hostile(core=False)
            state = hosts.sweep()
            test_attach.exercise(gx.Device.attach())
            print(hosts.changes(state) or "drawn")
        assert hosts.gl.GetError() == 0
    """
    result = python("-c", code, cwd=ROOT, **display.variables, MESA_GL_VERSION_OVERRIDE=version)
    assert result.returncode == 0, result.stderr
    assert outcome in result.stdout
