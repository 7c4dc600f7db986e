import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyglm import glm

import renderer as gx
from renderer.gl.context import window_system
from tests.support.drawing import (
    CORNERS,
    assert_close,
    nearest,
    place,
    quad,
    shown,
    solid,
    submitted,
    unmerged,
)

RED, GREEN = gx.Material(color=(1, 0, 0)), gx.Material(color=(0, 1, 0))
ways = pytest.mark.parametrize("way", [shown, submitted, unmerged])


def covered(pixels):
    """(x, y, width, height) of what was drawn, which must be a rectangle."""
    rows, columns = np.nonzero(pixels[..., 3])
    width, height = np.ptp(columns) + 1, np.ptp(rows) + 1
    assert len(rows) == width * height
    return columns.min(), rows.min(), width, height


def test_a_new_device_is_clear_and_of_its_size(shared_device):
    with gx.Device.offscreen((5, 3)) as device:
        pixels, depth = device.read(), device.read_depth()
    assert (pixels.shape, pixels.dtype, pixels.any()) == ((3, 5, 4), np.uint8, False)
    assert depth.tolist() == [[1] * 5] * 3


def test_up_is_the_first_row_and_depth_is_opengls(device):
    assert covered(shown(device, (quad(), RED, place(-0.5, 0.5, -0.5, 0.5)))) == (0, 0, 32, 32)
    assert device.read_depth()[[0, 63], 0].tolist() == [0.25, 1]


def test_viewport_and_scissor_count_from_the_top_left(device):
    device.viewport = 8, 4, 16, 32
    assert covered(shown(device, (quad(), RED))) == (8, 4, 16, 32)
    device.clear()
    device.scissor = 0, 0, 12, 6
    assert covered(shown(device, (quad(), RED))) == (8, 4, 4, 2)
    device.clear((1, 1, 1))
    assert covered(device.read()) == (0, 0, 12, 6)


def test_a_clear_ignores_the_last_draws_masks(device):
    shown(device, (quad(), RED), (quad(), gx.Material(depth_write=False, color_mask=(0, 0, 0, 0))))
    device.clear((0, 0, 1, 1))
    assert (device.read() == (0, 0, 255, 255)).all()
    assert (device.read_depth() == 1).all()


def test_colour_and_depth_can_be_cleared_alone(device):
    shown(device, (quad(), RED))
    device.clear(None, 0.75)
    assert (device.read()[0, 0, 0], device.read_depth()[0, 0]) == (255, 0.75)
    device.clear((0, 0, 0), None)
    assert (device.read()[0, 0, 0], device.read_depth()[0, 0]) == (0, 0.75)


def test_clip_plane_and_wireframe(device):
    device.clip_plane = 1, 0, 0, -0.5
    assert covered(shown(device, (quad(), RED))) == (48, 0, 16, 64)
    device.clip_plane, device.wireframe = None, True
    assert 100 < np.count_nonzero(shown(device, (quad(), RED, place(scale=0.5)))[..., 3]) < 200


def test_multisampling_gives_part_coverage(shared_device):
    with gx.Device.offscreen((2, 1), samples=4) as device:
        assert_close(shown(device, (quad(), RED, place(-0.5)))[0, :, 0], (255, 128), 1)
        assert device.read_depth()[0, 0] == 0.5


@ways
@pytest.mark.parametrize("indexed", [True, False])
def test_a_range_of_a_mesh(device, way, indexed):
    corners = np.concatenate([CORNERS / 2 + (x, 0.5, 0) for x in (-0.5, 0.5)])
    indices = [0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7]
    mesh = gx.Mesh.from_arrays(corners, indices=indices) if indexed else gx.Mesh.from_arrays(corners[indices])
    assert covered(way(device, (mesh, RED, None, 6))) == (32, 0, 32, 32)
    assert covered(way(device, *[(mesh, RED, None, 0, 6)] * 200)) == (0, 0, 32, 32)


@pytest.mark.parametrize("vertices", [65536, 70000])
def test_the_highest_index_is_a_vertex_like_any_other(device, vertices):
    positions = np.zeros((vertices, 3))
    positions[-4:] = CORNERS
    mesh = gx.Mesh.from_arrays(positions, indices=np.arange(4) + vertices - 4, primitive="TriangleStrip")
    assert mesh.indices.itemsize == (2 if vertices == 65536 else 4)
    assert covered(shown(device, (mesh, RED))) == (0, 0, 64, 64)


@ways
def test_skinning_with_256_bones(device, way):
    bones = np.full((256, 4, 4), np.nan)
    bones[255], bones[17] = place(0.75, scale=0.25), place(0, 0.75, scale=0.25)
    mesh = quad(blend_weight=np.array((0, 169, 0, 85), np.uint8) * 1, blend_indices=(3, 255, 200, 17))
    bones[0] = place()
    assert covered(way(device, (mesh, RED, place(-0.25), 0, None, bones))) == (32, 16, 16, 16)
    assert covered(way(device, (mesh, RED))) == (0, 0, 64, 64)


def test_skinned_light_is_that_of_vertices_skinned_beforehand(device, mesa):
    rng = np.random.default_rng(5)
    bones = np.array(
        [np.array(glm.rotate(a, glm.vec3(1, 2, 0))) @ place(scale=(0.5, 0.75, 2)) for a in (0.3, -0.6)]
    )
    normals, weights = rng.normal(size=(4, 3)) + np.array((0, 0, 2)), np.array([255, 0, 51, 153])
    blended = np.einsum("bv,bij->vij", np.array([weights, 255 - weights]) / 255, bones[:, :3, :3])
    moved = quad(
        position=np.einsum("vij,vj->vi", blended, CORNERS),
        normal=np.einsum("vji,vj->vi", np.linalg.inv(blended), normals),
    )
    mesh = quad(
        normal=normals,
        blend_weight=np.c_[weights, 255 - weights, [0] * 4, [0] * 4],
        blend_indices=(0, 1, 0, 0),
    )
    device.lights = [gx.Light(direction=(1, 1, -1))]
    expected = mesa.frame([(moved, GREEN, None)], (0, 0, 0, 0), lights=device.lights)
    assert np.ptp(expected[..., 1][expected[..., 3] > 0]) > 40
    assert_close(shown(device, (mesh, GREEN, None, 0, None, bones)), expected, edge_pixels=1)


def test_color1_is_a_source_and_the_specular_term(device):
    mesh = quad(color=(10, 20, 30), color1=(100, 0, 50, 40))
    named = gx.Stage(None, color_op=gx.TexOpRow(gx.GL.REPLACE, 1, gx.GL.SECONDARY_COLOR))
    for options, expected in [
        ({}, (10, 20, 30)),
        ({"stages": [named]}, (100, 0, 50)),
        ({"specular": (1, 1, 0)}, (110, 20, 30)),
    ]:
        assert (shown(device, (mesh, gx.Material(**options))) == (*expected, 255)).all()


def test_fog_rate(device):
    device.fog = gx.Fog(0, 1, (0, 0, 1), rate=2)
    assert_close(shown(device, (quad(), RED, place(z=-0.25))), np.array((9 / 16, 0, 7 / 16, 1)) * 255, 1)


@pytest.mark.parametrize("blend", ["Add", "Mod", "Mod2x", "ModAdd", "InvSrcAlphaAdd", "NoAlphaAdd", "Screen"])
def test_a_distant_glow_or_shadow_fades_away(device, blend):
    device.fog = gx.Fog(0, 0.1, (0.5, 0.9, 0.1))
    glow = gx.Material(blend, color=(0.9, 0.2, 0.7, 0.5))
    assert_close(
        shown(device, (quad(), glow, place(z=-0.5)), clear=(0.2, 0.4, 0.6))[..., :3], (51, 102, 153), 1
    )


@ways
def test_a_run_of_one_mesh_and_material_is_one_gl_draw(device, way):
    mesh = quad()
    way(
        device,
        *[(mesh, gx.Material(color=(1, 0, 0)), place(x / 10, scale=0.1)) for x in range(10)],
        (mesh, GREEN),
    )
    assert (device.counters.draws, device.counters.gl_draws) == (11, 11 if way is unmerged else 2)


def test_new_materials_do_not_make_the_context_current(device, monkeypatch):
    switches, switch = [], window_system.switch
    monkeypatch.setattr(window_system, "switch", lambda *both: switches.append(both) or switch(*both))
    textures = [solid(n, 0, 0, 255) for n in range(100)]
    for texture in textures:
        device.draw(quad(), gx.Material(stages=[nearest(texture)]))
    textures[-1].update([[(0, 0, 0)]])
    assert (device.read() == (99, 0, 0, 255)).all()
    assert len(switches) == 2


@pytest.mark.parametrize("owner", [lambda device: device, lambda device: gx.Scene()])
def test_a_misspelt_setting_is_refused(device, owner):
    with pytest.raises(gx.GxError, match="has no setting 'light'; did you mean lights"):
        owner(device).light = []


def test_a_default_number_of_samples_adapts_to_the_driver(device):
    assert gx.render(gx.Scene(samples=1024, background=(1, 1, 1)), (4, 4)).all()
    with pytest.raises(gx.GxError, match="1024 samples are too many"):
        gx.render(gx.Scene(), (4, 4), samples=1024)


def test_an_updated_mesh_keeps_its_buffers(device):
    mesh = quad()
    draws, names = gx.DrawList([(mesh,)]), set()
    for copies in (1, 3, 2):
        corners = np.concatenate([CORNERS / 8 + (x / 2 - 0.5, 0, 0) for x in range(copies)])
        rows = np.zeros(len(corners), mesh.format.dtype)
        rows["position"] = corners
        mesh.update(rows, indices=np.add.outer(4 * np.arange(copies), [0, 1, 2, 2, 1, 3]))
        device.clear()
        device.submit(draws)
        assert device.read().all(axis=2).sum() == 64 * copies
        names.add(device._session.resources.mesh(mesh)._buffers["vertices"])
    assert len(names) == 1


def test_only_differences_reach_gl(device):
    one, two, texture = quad(), quad(), solid(1, 2, 3, 4)
    alike = [gx.Material("Add", [nearest(texture)], (n / 9, 0, 0)) for n in range(10)]
    unmerged(device, (one, alike[0]), (two, alike[0]))
    device.reset_counters()
    for number, material in enumerate(alike):
        device.draw((one, two)[number % 2], material)
    counters = device.counters
    assert (counters.gl_draws, counters.state_changes, counters.programs_compiled, counters.uploads) == (
        10,
        0,
        0,
        0,
    )


def test_a_draw_keeps_the_values_and_settings_of_its_moment(device):
    texture, mesh, transform = solid(255, 0, 0, 255), quad(position=CORNERS / 2), place(-0.5, 0.5)
    material = gx.Material(stages=[nearest(texture)])
    device.draw(mesh, material, transform)
    texture.update(np.array([[(0, 255, 0)]]))
    transform[0, 3] = 0.5
    device.draw(mesh, material, transform)
    mesh.update(position=CORNERS / 2 - (0, 1, 0))
    device.draw(mesh, material, transform)
    device.view = place(-1)
    texture.update(np.array([[(0, 0, 255)]]))
    device.draw(mesh, material, transform)
    texture.update(np.array([[(9, 9, 9)]]))
    assert device.read()[16::32, 16::32, :3].tolist() == [
        [[255, 0, 0], [0, 255, 0]],
        [[0, 0, 255], [0, 255, 0]],
    ]


EDITS = ["move", "add", "paint", "reshape", "reindex", "fog", "client", "refill"]


@given(st.sampled_from([2, 130]), st.lists(st.sampled_from(EDITS), max_size=6))
def test_a_kept_list_follows_every_change(shared_device, count, edits):
    device, rng = shared_device, np.random.default_rng(len(edits))
    meshes, textures = [quad(), quad(color=(255, 255, 0))], [solid(200, 90, 30, 200), solid(20, 90, 250, 99)]
    looks = [gx.Material("AlphaKey", [nearest(textures[0])]), gx.Material("Alpha", [nearest(textures[1])])]
    draws = gx.DrawList()

    def add(number):
        for _ in range(number):
            draws.add(meshes[rng.integers(2)], looks[rng.integers(2)], place(*rng.uniform(-1, 1, 3), 0.2))

    add(count)
    with device.preserved():
        for edit in ["move", *edits]:
            match edit:
                case "move":
                    draws.transforms[:, 0, 3] += 0.05
                case "add":
                    add(1)
                case "paint":
                    textures[rng.integers(2)].update(rng.integers(130, 256, (1, 1, 4)))
                case "reshape":
                    meshes[0].update(position=CORNERS * rng.uniform(0.5, 2))
                case "reindex":
                    meshes[1].update(indices=[2, 1, 3])
                case "fog":
                    device.fog = None if device.fog else gx.Fog(0, 1)
                case "client":
                    device.client = int(rng.integers(3))
                case "refill":
                    draws.clear()
                    add(count)
            device.clear()
            device.submit(draws)
            assert_close(device.read(), unmerged(device, *draws))


@ways
@pytest.mark.parametrize("count", [1, 200])
def test_nothing_and_nonsense_draw_nothing(device, way, count):
    device.lights = [gx.Light(direction=(0, 0, -1))]
    empty = [gx.Mesh("PCT", b""), quad(indices=[]), gx.Mesh.from_arrays([]), gx.Mesh("P", bytes(24))]
    odd = [np.full((4, 4), np.nan), np.full((4, 4), np.inf), np.zeros((4, 4)), place(scale=0)]
    draws = [(mesh, RED) for mesh in empty] + [(quad(), RED, matrix) for matrix in odd]
    assert not way(device).any()
    assert not way(device, *draws[:4] * count).any()
    pixels = way(device, *draws * count, (quad(), GREEN, place(0.5, 0.5, scale=(0.5, 0.5, 0))))
    assert covered(pixels) == (32, 0, 32, 32)
    assert (pixels[:32, 32:] == (0, 255, 0, 255)).all()


@pytest.mark.parametrize("client", ["wrath", "cataclysm"])
def test_older_clients_refuse_blend_add_at_the_draw(device, client):
    device.client = client
    device.draw(quad(), RED)
    with pytest.raises(gx.GxError, match=f"{client.upper()} client has no GxBlend_BlendAdd; it needs LEGION"):
        device.draw(quad(), gx.Material("BlendAdd"))
    with pytest.raises(gx.GxError, match="BlendAdd"):
        device.submit(gx.DrawList([(quad(), GREEN), (quad(), gx.Material("BlendAdd"))]))
    assert (device.read() == (255, 0, 0, 255)).all()


def test_a_range_is_checked_again_after_an_update(device):
    mesh = quad()
    draws = gx.DrawList([(mesh, RED, None, 3, 3)])
    mesh.update(indices=[0, 1, 2])
    with pytest.raises(gx.GxError, match="the range ends at 6"):
        device.submit(draws)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda d: gx.Device.offscreen((100_000, 1)), "from 1 to 16384"),
        (lambda d: gx.Device.offscreen((0, 1)), "from 1 to 16384"),
        (lambda d: gx.Device.offscreen(512), "2 finite numbers"),
        (lambda d: gx.Device.offscreen(samples=999), "999 samples are too many"),
        (lambda d: gx.Device.offscreen(client="classic"), "choose from LEGION"),
        (lambda d: gx.Device.offscreen(adapter="no such card"), "no GL adapter matches .* choose from 0: "),
        (lambda d: gx.Device.attach(), "no OpenGL context is current"),
        (lambda d: d.draw("mesh"), "mesh must be a Mesh"),
        (lambda d: d.draw(quad(), [RED]), "material must be a Material"),
        (lambda d: d.submit([]), "must be a DrawList"),
        (lambda d: gx.photograph(d, gx.DrawList(), transparent=True), "scene must be a Scene"),
        (lambda d: gx.draw_scene(gx.Scene(), d), "device must be a Device"),
        (lambda d: d.clear("red"), "3 or 4 finite numbers"),
        (lambda d: setattr(d, "view", np.eye(3)), "4x4"),
        (lambda d: setattr(d, "viewport", (0, 0, -1, 1)), "no negative size"),
        (lambda d: setattr(d, "fog", (0, 1)), "must be a Fog"),
        (lambda d: setattr(d, "lights", [gx.Light(position=(0, 0, 0))] * 5), "the limit is 4"),
        (lambda d: d.capture(solid(0, 0, 0, 0)), "made with no data"),
        (lambda d: d.capture(gx.Texture("R32F", (2, 2))), "another size"),
    ],
)
def test_bad_input_says_what_would_be_right(device, act, message):
    with pytest.raises(gx.GxError, match=message):
        act(device)


def test_a_texture_past_the_drivers_limit(device, monkeypatch):
    with device._bound() as resources:
        monkeypatch.setitem(resources.context.limits, "GL_MAX_TEXTURE_SIZE", 8)
    with pytest.raises(gx.GxError, match="whose limit is 8 a side"):
        device.draw(quad(), gx.Material(stages=[nearest(solid(0, 0, 0, 0, side=9))]))


@pytest.mark.parametrize(("alpha", "kept"), [(127, False), (128, True)])
def test_the_alpha_test_keeps_colour_and_depth_from_every_sample(shared_device, alpha, kept):
    material = gx.Material("AlphaKey", [gx.Stage(solid(255, 0, 0, alpha))], alpha_ref=128)
    with gx.Device.offscreen((8, 8), max_samples=4) as device:
        device.clear((0, 0, 1, 1))
        device.draw(quad(), material)
        assert device.read()[4, 4, :3].tolist() == ([255, 0, 0] if kept else [0, 0, 255])
        assert (device.read_depth()[4, 4] < 1) == kept
