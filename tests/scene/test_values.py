import copy
import dataclasses
import pickle
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyglm import glm

import renderer as gx
from tests.support import random_frames
from tests.support.drawing import CORNERS, place, quad, solid, submitted

POINTS = np.zeros((3, 3))
SKINNED = quad(blend_weight=(255, 0, 0, 0), blend_indices=(5, 9, 0, 0))


@pytest.mark.parametrize("format", gx.EGxVertexBufferFormat)
def test_from_arrays_picks_the_format_of_its_attributes(format):
    arrays = {a.row.field: np.zeros((3, a.row.components)) for a in format.attributes}
    assert gx.Mesh.from_arrays(**arrays).format is format


@pytest.mark.parametrize(
    "color", [(255, 0, 51, 102), (1.0, 0.0, 0.2, 0.4), np.array([[255, 0, 51, 102]], "u1")]
)
def test_colour_is_stored_as_the_client_stores_it(color):
    mesh = gx.Mesh.from_arrays([(1, 2, 3)], color=color, tc=(4, 5))
    assert mesh.vertices.tobytes() == struct.pack("<3f4B2f", 1, 2, 3, 51, 0, 255, 102, 4, 5)


def test_whole_zeros_and_ones_are_a_full_colour():
    assert quad(color=(1, 0, 0)).vertices["color"][0].tolist() == [0, 0, 255, 255]
    assert quad(color=np.array((1, 0, 0), np.uint8)).vertices["color"][0].tolist() == [0, 0, 1, 255]


def test_values_do_not_share_memory_with_what_they_were_made_from():
    data, indices, pixels, transform = bytearray(36), np.arange(3), np.zeros((1, 1, 4), np.uint8), place()
    mesh, texture, draws = gx.Mesh("P", data, indices), gx.Texture.from_array(pixels), gx.DrawList()
    draws.add(mesh, transform=transform)
    data[0] = indices[0] = pixels[0] = transform[0, 1] = 1
    texture.to_array()[:] = 1
    assert not any(
        [*mesh.vertices.tobytes(), mesh.indices[0], texture.to_array().any(), draws.transforms[0, 0, 1]]
    )


def test_glm_matrices_are_taken_in_mathematical_layout():
    draws = gx.DrawList()
    draws.add(quad(), transform=glm.translate(glm.vec3(1, 2, 3)))
    assert draws.transforms[0].tolist() == place(1, 2, 3).tolist()
    assert draws.transforms.dtype == np.float32


def test_materials_are_frozen_and_compare_by_value():
    texture = solid(1, 2, 3, 4)
    one = gx.Material("add", [gx.Stage(texture, "gxtexblend_fade", matrix=glm.mat4())], (1, 1, 0))
    two = gx.Material(3, (gx.Stage(texture, 5, matrix=np.eye(4)),), [1.0, 1.0, 0.0, 1.0])
    assert {one: "found"}[two] == "found"
    assert one != dataclasses.replace(one, lit=False)
    with pytest.raises(dataclasses.FrozenInstanceError):
        one.blend = gx.EGxBlend.Mod


def test_a_pickled_list_draws_the_same_and_can_grow(device):
    draws = random_frames.frame(1, 30)
    sent = pickle.loads(pickle.dumps(gx.DrawList(draws)))
    assert np.array_equal(submitted(device, *sent), submitted(device, *draws))
    parts, materials = len(sent._catalog.ranges), len(sent.materials)
    sent.add(*sent[0])
    assert (len(sent), len(sent._catalog.ranges), len(sent.materials)) == (31, parts, materials)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_changing_a_copy_leaves_the_original(duplicate):
    mesh, texture, draws = quad(), solid(1, 2, 3, 4), gx.DrawList([(quad(),)])
    texture.update([[(5, 6, 7, 8)]])
    duplicate(mesh).update(position=(0, 0, 0))
    duplicate(texture).update([[(9, 9, 9, 9)]])
    longer = duplicate(draws)
    longer.add(mesh)
    longer.transforms[:] = 0
    assert np.array_equal(mesh.vertices["position"], CORNERS)
    assert texture.to_array().tolist() == [[[5, 6, 7, 8]]]
    assert (len(longer), draws.transforms.tolist()) == (2, [place().tolist()])


@pytest.mark.parametrize(
    "vary",
    [lambda n: {"shininess": n}, lambda n: {"specular": (n, 0, 0)}, lambda n: {"polygon_offset": (0, n)}],
)
def test_materials_that_differ_in_any_field_hash_apart(vary):
    """Or a list of n of them takes n * n comparisons."""
    assert len({hash(gx.Material(**vary(n))) for n in range(100)}) == 100


def test_numpys_booleans_serve_as_pythons():
    assert gx.Material(cull=np.False_).cull is gx.EGxCull.Off
    assert gx.Stage(None, wrap=np.True_) == gx.Stage(None, wrap="Wrap")


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 13), st.integers(0, 6), st.floats(-9, 9, width=32)))
)
def test_a_draw_list_gives_back_what_was_added(rows):
    meshes, draws = [quad() for _ in range(3)], gx.DrawList()
    for number, (mesh, blend, first, x) in enumerate(rows):
        assert draws.add(meshes[mesh], gx.Material(blend), place(x), first) == number
    assert [(meshes.index(d.mesh), d.material.blend, d.first, d.transform[0, 3]) for d in draws] == rows


def test_the_four_fog_slots():
    fogs = [gx.Fog(0, end) for end in (1, 2, 3, 4)]
    info = gx.FogInfo(*fogs)
    chosen = [
        info.choose(interior=inside, underwater=under) for under in (False, True) for inside in (False, True)
    ]
    assert chosen == fogs


@pytest.mark.parametrize("aspect", [0.5, 1, 2])
def test_framing_shows_every_point_and_wastes_little(aspect):
    points = np.random.default_rng(1).normal(size=(50, 3)) * (1, 5, 2) + 100
    camera = gx.Camera.framing(points, 30, 40, aspect=aspect)
    clip = np.c_[points, np.ones(50)] @ (camera.projection(aspect) @ camera.view).T
    seen = abs(clip[:, :3] / clip[:, 3:])
    assert seen.max() < 1
    assert seen[:, :2].max() == pytest.approx(1 / 1.08, abs=1e-3)
    assert camera.angles == pytest.approx((30, 40))


def test_camera_matrices_are_glms():
    camera = gx.Camera((1, -2, 3), (0, 1, 1), up=(0.1, 0, 1), fov=50, near=0.5, far=20)
    top = np.tan(np.radians(25)) * camera.distance
    for ours, glms in [
        (camera.view, glm.lookAt((1, -2, 3), (0, 1, 1), (0.1, 0, 1))),
        (camera.projection(2), glm.perspective(np.radians(50), 2, 0.5, 20)),
        (
            dataclasses.replace(camera, orthographic=True).projection(2),
            glm.ortho(-2 * top, 2 * top, -top, top, 0.5, 20),
        ),
    ]:
        assert np.allclose(ours, np.array(glms), atol=1e-5)


def test_camera_moves():
    camera = gx.Camera((0, -2, 0), fov=90)
    assert camera.orbited(90).eye == pytest.approx((2, 0, 0))
    assert camera.zoomed(2).eye == pytest.approx((0, -4, 0))
    assert camera.panned(0.5, 0.25).target == pytest.approx((2, 0, 1))
    assert np.isfinite(gx.Camera((0, 0, 5)).view).all()


def add(*arguments, **options):
    gx.DrawList().add(*arguments, **options)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gx.Mesh("PNCT", bytes(100)), "36 bytes each; 100 bytes is 2 vertices and 28 bytes over"),
        (lambda: gx.Mesh("P", "text"), "vertex data must be bytes"),
        (lambda: gx.Mesh("P", POINTS), "vertex data is an array of float64"),
        (lambda: gx.Mesh("P", np.array([(0, 0, 1)] * 3)), "vertex data is an array of int64"),
        (lambda: gx.Texture("R32F", (2, 1), np.array([None])), "texture data is an array of object"),
        (lambda: gx.Mesh("P", bytes(36), [0, 1, 3]), "index 3 is outside the mesh, which has 3 vertices"),
        (lambda: gx.Mesh("P", bytes(36), [0, 1, -1]), "index -1 is outside"),
        (lambda: gx.Mesh("P", bytes(36), [0, 1, 65536]), "index 65536 is outside"),
        (lambda: gx.Mesh("P", bytes(36), [0, 1, 1.5]), "whole numbers"),
        (lambda: gx.Mesh("P", bytes(36), [0, 1]), "Triangles take 3 indices each; 2 were given"),
        (lambda: gx.Mesh.from_arrays(POINTS[:, :2]), r"position must have shape \(vertices, 3\)"),
        (lambda: gx.Mesh.from_arrays([(0, 0, 0), (0, 0)]), "array of numbers"),
        (lambda: gx.Mesh.from_arrays(None), "array of numbers"),
        (lambda: gx.Mesh.from_arrays(POINTS, uv=(0, 0)), "'uv' is no vertex attribute; choose from position"),
        (lambda: quad(color=np.ones((3, 4))), "color has 3 rows, but there are 4 vertices"),
        (lambda: quad(color=(255.0, 0.0, 0.0)), "floats from 0 to 1 or integers from 0 to 255"),
        (lambda: quad(color=(1, 1, 1), blend_weight=(1, 0, 0, 0)), "no vertex format has both"),
        (lambda: quad(blend_indices=(256, 0, 0, 0)), "from 0 to 255"),
        (lambda: quad().update(normal=CORNERS), "PT vertices have no normal"),
        (lambda: quad().update(bytes(20)), "index 3 is outside"),
        (lambda: gx.Material(stages=[gx.Stage(None)] * 5), "5 stages were given; the limit is 4"),
        (lambda: gx.Material(stages=[solid(0, 0, 0, 0)]), "must be a Stage"),
        (lambda: gx.Material(stages=gx.Stage(None)), "a list of Stages"),
        (lambda: gx.Material(color=(1, 1)), "3 or 4 finite numbers"),
        (lambda: gx.Material(color=(1, 1, float("nan"))), "3 or 4 finite numbers"),
        (lambda: gx.Material(alpha_ref=0.5), "whole number from 0 to 255"),
        (lambda: gx.Material(constant_alpha=2), "from 0 to 1"),
        (
            lambda: gx.Material(stages=[gx.Stage(None, color_op=gx.TexOpRow(gx.GL.ADD, 1, gx.GL.TEXTURE2))]),
            "TEXTURE2",
        ),
        (lambda: gx.Stage(None, color_op=gx.TexOpRow(gx.GL.ONE)), "one of .'REPLACE'"),
        (lambda: gx.Stage("glow.blp"), "must be a Texture"),
        (lambda: gx.Stage(None, wrap=(0,)), "one for each"),
        (lambda: gx.Stage(None, coord_set=4), "from 0 to 3"),
        (lambda: add(quad(), transform=np.ones(4)), "4x4 array"),
        (lambda: add(quad(), place()), "material must be a Material"),
        (lambda: add([]), "mesh must be a Mesh"),
        (lambda: add(quad(), first=3, length=6), "the range ends at 9, but the mesh has 6 indices"),
        (lambda: add(quad(), first=-1), "at least 0"),
        (lambda: add(quad(), bones=[place()]), "only PBNT2"),
        (lambda: add(SKINNED, bones=[place()] * 5), "uses bone 5, but 5 bone matrices"),
        (lambda: add(SKINNED, bones=[place()] * 257), "1 to 256"),
        (lambda: setattr(gx.DrawList(), "transforms", place()), r"shape \(0, 4, 4\)"),
        (lambda: gx.DrawList([quad()]), "each of draws must be a Draw, or a tuple"),
        (lambda: gx.DrawList(quad()), "draws must be a list"),
        (lambda: gx.DrawList([(quad(),)])[:1], "number must be a whole number"),
        (lambda: gx.Layer([(quad(),)]), "a layer's draws must be a DrawList"),
        (lambda: gx.Shader("", constants={1: 2, "a": 3}), "1 cannot be the name"),
        (lambda: gx.Files().read(b"a.blp"), "must be text, a path or a file id"),
        (lambda: gx.Light(), "either a direction or a position"),
        (lambda: gx.Light(direction=(0, 0, 0)), "must not be"),
        (lambda: gx.Light(position=(0, 0, 0), attenuation=(0, 0, 0)), "one above it"),
        (lambda: gx.Fog(5, 5), "start < end"),
        (lambda: gx.Camera((0, 0, 0)), "must differ"),
        (lambda: gx.Camera(near=2, far=1), "near < far"),
        (lambda: gx.Camera.framing(np.zeros((3, 2))), "rows of x, y, z"),
        (lambda: gx.Camera().projection(0), "aspect must be above 0"),
        (lambda: gx.Scene(camera=np.eye(4)).camera_in_use(), "camera must be a Camera"),
        (lambda: gx.Scene(size=(4, 0)).camera_in_use(), "from 1 to 16384"),
        (lambda: gx.raster_state("Add"), "material must be a Material"),
        (lambda: gx.blend_state("ConstantAlpha", constant_alpha=128), "from 0 to 1"),
    ],
)
def test_bad_input_says_what_would_be_right(make, message):
    with pytest.raises(gx.GxError, match=message):
        make()
