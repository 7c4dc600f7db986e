"""Pixels of built models, against the arithmetic of the client's model shaders."""

from dataclasses import replace

import numpy as np
import pytest

import renderer as gx
from tests.support.m2_files import NONE, VERSIONS, Bone, Layer, M2File, Quad, Track, constant, turn

T, U, V = (200, 100, 40, 160), (60, 150, 220, 96), (30, 200, 90, 64)
TINT, BEHIND = (0.9, 0.7, 0.5), (40, 80, 120)
t, u, v, c, d = *(np.divide(texel[:3], 255) for texel in (T, U, V)), np.array(TINT), np.divide(BEHIND, 255)
ta, ua, va = T[3] / 255, U[3] / 255, V[3] / 255
RED, GREEN, BLUE, WHITE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (255,) * 4
CORNERS = np.kron([[RED, GREEN], [BLUE, WHITE]], np.ones((8, 8, 1)))


def mix(a, b, weight):
    return a + (b - a) * weight


def near(fractions):
    return pytest.approx(np.clip(fractions, 0, 1) * 255, abs=2)


def tinted(*layers, alpha=1, version=264, **options):
    for layer in layers:
        layer.color = 0
    return M2File(version, [Quad(layers)], colors=[(constant(TINT), constant(alpha))], **options)


def corners(picture):
    """The colours at the quad's top left, top right, bottom left and bottom right, as letters."""
    letters = {RED[:3]: "R", GREEN[:3]: "G", BLUE[:3]: "B", WHITE[:3]: "W"}
    return "".join(letters.get(tuple(picture[y, x]), "?") for y in (5, 10) for x in (5, 10))


@pytest.mark.parametrize(("version", "chunked"), [*((version, False) for version in VERSIONS), (274, True)])
def test_a_quad_has_its_place_and_its_texture_the_right_way_round(opened, shoot, version, chunked):
    picture = shoot(opened(M2File(version, chunked=chunked), CORNERS))
    assert corners(picture) == "RGBW"
    assert picture.any(axis=2).tolist() == np.pad(np.ones((8, 8), bool), 4).tolist()


@pytest.mark.parametrize(
    ("mode", "expected"),
    list(
        enumerate(
            [c * t, c * t, mix(d, c * t, ta), d + c * t, d + c * t * ta, d * t, d * t, c * t + d * (1 - ta)]
        )
    ),
)
def test_blend_modes(opened, shoot, mode, expected):
    model = opened(tinted(Layer(blend=mode, shader=0x10), version=272), T)
    assert shoot(model, over=BEHIND)[8, 8] == near(expected)


@pytest.mark.parametrize(
    ("version", "client", "ref"),
    [(256, "WRATH", 224), (264, "WRATH", 224), (272, "CATACLYSM", 128), (274, "LEGION", 128)],
)
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_alpha_key_follows_the_version_and_fades_with_the_batch(
    opened, shoot, version, client, ref, alpha
):
    halves = np.repeat([[(*T[:3], ref - 3), (*T[:3], ref + 3)]], 8, axis=1)
    model = opened(tinted(Layer(blend=1, shader=0x10), alpha=alpha, version=version), halves)
    assert model.client.name == client
    picture = shoot(model, over=BEHIND)
    assert picture[8, 5] == near(d)
    assert picture[8, 10] == near(mix(d, c * t, 1 if alpha == 1 else alpha * (ref + 3) / 255))


def test_another_client_can_be_chosen(opened, shoot):
    model = opened(tinted(Layer(blend=1)), T)
    assert shoot(model)[8, 8] == near([0, 0, 0])
    assert shoot(model, client="legion")[8, 8] == near(c * t)


@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_alpha_key_is_that_of_the_client_that_draws(opened, device, alpha):
    scene = opened(tinted(Layer(blend=1), alpha=alpha), T).scene()
    assert not gx.photograph(device, scene, transparent=True).any()
    assert gx.photograph(device, replace(scene, client=gx.Client.LEGION), transparent=True).any()


@pytest.mark.parametrize("version", [264, 272])
@pytest.mark.parametrize("alpha", [1, 0.5])
def test_the_alpha_of_an_opaque_material_makes_no_hole_and_no_black(opened, shoot, version, alpha):
    layer = Layer([0, 1], shader=0x11 if version == 272 else 0)
    model = opened(tinted(layer, alpha=alpha, version=version, combiners=[1, 1]), (*T[:3], 0), (*U[:3], 0))
    assert shoot(model, over=BEHIND)[8, 8] == near(mix(d, c * t * u, alpha))


@pytest.mark.parametrize(
    ("version", "layer", "color", "alpha"),
    [
        (264, Layer([0, 1], shader=2), c * t + u, 0.5 * ta + ua),
        (264, Layer([0, 1], shader=0x8003), c * t + u * ua * (1 - ta), 0.5),
        (272, Layer([0, 1], shader=0x13), c * t + u, 0.5 * (ta + ua)),
        (272, Layer([0, 1], shader=0x03), c * t + u * ua, 0.5),
        (272, Layer([0, 1, 2], shader=0x8009), c * mix(2 * t * u, v, va), 0.5),
        (274, Layer([0, 1], shader=0x8021), 2 * c * t * u, ta * ua),
    ],
)
def test_a_batch_is_drawn_with_the_shader_of_its_id(opened, shoot, version, layer, color, alpha):
    built = tinted(replace(layer, blend=2), alpha=0.5, version=version, combiners=[0, 0, 1, 3])
    assert shoot(opened(built, T, U, V), over=BEHIND)[8, 8] == near(mix(d, color.clip(0, 1), alpha))


@pytest.mark.parametrize(
    ("version", "shader", "expected"),
    [(272, 0x8123, c * t), (264, 0x8123, c * t), (264, 0x800C, c * t * mix(u, 1, ta))],
)
def test_an_id_that_the_client_lacks_is_named_once(opened, shoot, version, shader, expected):
    with pytest.warns(gx.GxWarning, match=f"has no shader for id {shader:#06x}") as caught:
        model = opened(tinted(*(Layer([0, 1], shader=shader) for _ in range(2)), version=version), T, U)
    assert len(caught) == 1
    assert shoot(model)[8, 8] == near(expected)


@pytest.mark.parametrize(("version", "ids"), [(264, range(0x8001, 0x8004)), (272, range(0x8000, 0x8024))])
def test_no_known_id_gives_a_warning(opened, recwarn, version, ids):
    model = opened(M2File(version, [Quad([Layer([0] * 4, shader=id) for id in ids])]), T)
    assert len(model.add_to(gx.DrawList())) == len(ids)
    assert not recwarn


@pytest.mark.parametrize("shader", [3, 0x8000, 0x8002, 0xFFFE, 0xFFFF])
def test_an_old_files_id_is_ignored(opened, shoot, shader):
    assert corners(shoot(opened(M2File(256, [Quad([Layer(shader=shader)])]), CORNERS))) == "RGBW"


@pytest.mark.parametrize(
    ("version", "batch_flags", "alpha", "glow"), [(272, 0x40, 1, 0.25), (272, 0, 0.5, 1), (264, 0x40, 0.5, 1)]
)
def test_the_batch_flag_hands_the_weights_to_the_pixel_shader(
    opened, shoot, version, batch_flags, alpha, glow
):
    shader = 0x800A if version == 272 else 0x8002
    layer = Layer([0, 1], 2, shader=shader, weight=0, later_weights=[1], batch_flags=batch_flags)
    model = opened(tinted(layer, version=version, weights=[constant(0.5), constant(0.25)]), T, U)
    assert shoot(model, over=BEHIND)[8, 8] == near(mix(d, c * t + u * ua * glow, alpha))


@pytest.mark.parametrize(
    ("version", "shader", "power"), [(274, 0x8022, 1), (274, 0x8013, 2), (272, 0x8013, 1)]
)
@pytest.mark.parametrize(
    ("facing", "flags", "fade"), [(0.6, 1, 0.572), (-0.6, 1, 0), (-0.6, 5, 0.572), (1, 1, 1)]
)
def test_edge_fade(opened, shoot, version, shader, power, facing, flags, fade):
    quad = Quad([Layer(blend=2, flags=flags, shader=shader)], normal=(facing, (1 - facing**2) ** 0.5, 0))
    far = gx.Camera((2000, 0, 0), fov=0.1)
    assert shoot(opened(M2File(version, [quad]), WHITE), camera=far)[8, 8] == near([fade**power] * 3)


@pytest.mark.parametrize(
    ("shader", "moved", "seen"),
    [
        (0x8017, 0, "GRWB"),  # T1_T1: the first matrix moves both textures,
        (0x8017, 1, "RGBW"),  # and the second moves nothing
        (0x801B, 0, "RRRR"),  # T1_T2: the second texture has its own
        (0x801B, 1, "GGGG"),
    ],
)
def test_which_matrix_moves_the_second_texture(opened, shoot, shader, moved, seen):
    transforms = [0 if n == moved else NONE for n in range(2)]
    quad = Quad([Layer([0, 1], shader=shader, transforms=transforms)], second_uv=(0.25, 0.25))
    built = M2File(272, [quad], transforms=[Bone(translation=constant((0.5, 0, 0)))])
    assert corners(shoot(opened(built, WHITE, CORNERS, wrap=3))) == seen


def test_a_third_texture_on_the_second_set_has_the_third_matrix(opened, shoot):
    quad = Quad([Layer([0, 0, 1], shader=0x8018, transforms=[NONE, NONE, 0])], second_uv=(0.25, 0.25))
    built = M2File(272, [quad], transforms=[Bone(translation=constant((0, 0.5, 0)))])
    assert corners(shoot(opened(built, WHITE, CORNERS))) == "BBBB"


@pytest.mark.parametrize("key", [128, 224])
@pytest.mark.parametrize("side", [512, 64, 16])
def test_thin_leaves_cover_as_much_at_every_size(opened, key, side):
    leaves = np.kron(np.random.default_rng(1).random((128, 128)) < 0.3, np.ones((4, 4)))
    picture = np.dstack([np.zeros_like(leaves), leaves * 255, np.zeros_like(leaves), leaves * 255])
    scene = opened(M2File(quads=[Quad([Layer(blend=1)])]), picture).scene(
        client="wrath" if key == 224 else "legion"
    )
    pixels = gx.render(scene, (side, side), transparent=True)
    whole = gx.render(opened(M2File(), WHITE).scene(), (side, side), transparent=True)
    assert pixels[..., 3].sum() / whole[..., 3].sum() == pytest.approx(0.28, rel=0.2)
    assert pixels[..., 1][pixels[..., 3] == 255].mean() > 180  # the black between the leaves stays out


@pytest.mark.parametrize(
    "built",
    [
        tinted(Layer([0, 1], coords=[0, NONE]), Layer(blend=2, layer=1), combiners=[1, 4]),
        tinted(Layer([0, 1], coords=[0, NONE]), Layer(blend=2, layer=1), combiners=[], version=256),
        tinted(Layer(), Layer([1], blend=6, coords=[NONE], layer=1), Layer(blend=2, layer=2)),
    ],
)
def test_reflection_layers_add_up_to_the_first_special(opened, shoot, built):
    assert shoot(opened(built, T, U))[8, 8] == near(c * t * mix(2 * u, 1, ta))


@pytest.mark.parametrize(("version", "shader"), [(264, 0), (272, 0x4000)])
def test_the_second_layer_reads_the_second_coordinates(opened, shoot, version, shader):
    quad = Quad([Layer([0, 1], coords=[0, 1], shader=shader)], second_uv=(0.2, 0.8))
    assert corners(shoot(opened(M2File(version, [quad]), WHITE, CORNERS))) == "BBBB"


@pytest.mark.parametrize(("version", "shader"), [(264, 0), (272, 0x80)])
@pytest.mark.parametrize(
    ("normal", "seen"), [((1, 0.6, 0.6), "R"), ((1, -0.6, 0.6), "G"), ((1, 0.6, -0.6), "B")]
)
def test_the_sphere_map_puts_up_at_the_top_and_right_on_the_left(
    opened, shoot, version, shader, normal, seen
):
    quad = Quad([Layer(coords=[NONE], shader=shader)], normal=normal)
    assert corners(shoot(opened(M2File(version, [quad]), CORNERS))) == seen * 4


@pytest.mark.parametrize(("wrap", "seen"), [(0, "RGBW"), (1, "RRBB"), (2, "RGRG"), (3, "RRRR")])
def test_wrap_flags(opened, shoot, wrap, seen):
    # The columns and rows that are looked at have coordinates of 0.29 and 1.26.
    assert corners(shoot(opened(M2File(quads=[Quad(uv_scale=1.55)]), CORNERS, wrap=wrap))) == seen


@pytest.mark.parametrize("version", [256, 264])
@pytest.mark.parametrize(
    ("movement", "seen"),
    [
        (Bone(translation=Track([(0, (0, 0, 0)), (1000, (1, 0, 0))])), "GRWB"),
        (Bone(rotation=constant(turn((0, 0, 1), 90))), "GWRB"),
        (Bone(scale=constant((1, -1, 1))), "BWRG"),
    ],
)
def test_texture_transforms_act_about_the_middle(opened, shoot, version, movement, seen):
    built = M2File(version, [Quad([Layer(transforms=[0])])], transforms=[movement])
    assert corners(shoot(opened(built, CORNERS, wrap=3), 0.5)) == seen


@pytest.mark.parametrize("version", [256, 264])
def test_colour_and_weight_tracks(opened, shoot, version):
    color, fade = Track([(0, (1, 0, 0)), (800, (0, 1, 0))]), Track([(0, 1), (800, 0)])
    layer = Layer(blend=2, color=0, weight=0)
    model = opened(M2File(version, [Quad([layer])], colors=[(color, fade)], weights=[constant(0.5)]), WHITE)
    assert shoot(model, 0.2)[8, 8] == near(np.array([0.75, 0.25, 0]) * 0.75 * 0.5)
    assert not shoot(model, 0.9).any()


def test_flags_for_light_fog_and_sides(opened, shoot):
    lights = [gx.Light(direction=(-1, 0, 0), ambient=(0.2,) * 3, diffuse=(0.3,) * 3)]
    fog, behind = gx.Fog(0, 20, (0, 0, 0)), gx.Camera((-10, 0, 0))
    for flags, lit, fogged, back in [(0, 0.5, 0.5, 0), (1, 1, 0.5, 0), (2, 0.5, 1, 0), (4, 0.5, 0.5, 1)]:
        model = opened(M2File(quads=[Quad([Layer(flags=flags)])]), T)
        assert shoot(model, lights=lights)[8, 8] == near(t * lit)
        assert shoot(model, fog=fog)[8, 8] == near(t * fogged)
        assert shoot(model, camera=behind)[8, 8] == near(t * back)


@pytest.mark.parametrize(("front", "back", "expected"), [(0x1, 0x1, t), (0x11, 0x1, u), (0x1, 0x9, u)])
def test_flags_for_depth(opened, shoot, front, back, expected):
    quads = [Quad([Layer(flags=front)], centre=(1, 0, 0)), Quad([Layer([1], flags=back)])]
    assert shoot(opened(M2File(quads=quads), T, U))[8, 8] == near(expected)


def test_glass_that_comes_first_in_the_file_hides_nothing(opened, shoot):
    quads = [Quad([Layer([n], blend)], centre=(-n, 0, 0)) for n, blend in enumerate([2, 2, 0])]
    assert shoot(opened(M2File(quads=quads), T, U, V))[8, 8] == near(mix(mix(v, u, ua), t, ta))


def test_depth_order_follows_the_camera_and_the_bones(opened, shoot):
    quads = [Quad([Layer([n], 2, 0x15)], centre=(-n, 0, 0), bone=n) for n in range(2)]
    bones = [Bone(), Bone(translation=Track([(0, (0, 0, 0)), (500, (3, 0, 0))]))]
    model = opened(M2File(quads=quads, bones=bones), T, U)
    assert shoot(model)[8, 8] == near(mix(u * ua, t, ta))
    assert shoot(model, camera=gx.Camera((-10, 0, 0)))[8, 8] == near(mix(t * ta, u, ua))
    assert shoot(model, 0.5)[8, 8] == near(mix(t * ta, u, ua))


def test_priority_outranks_depth_and_layers_break_ties(opened, shoot):
    far = Quad([Layer([0], 2, 0x11, priority=1, layer=1), Layer([1], 2, 0x11, priority=1)], centre=(-1, 0, 0))
    model = opened(M2File(quads=[far, Quad([Layer([2], 2, 0x11, priority=-1)])]), T, U, V)
    assert shoot(model)[8, 8] == near(mix(mix(v * va, u, ua), t, ta))


def test_a_layer_on_an_opaque_body_does_not_cover_a_glow_in_front(opened, shoot):
    body = Quad([Layer([0]), Layer([1], 2, 0x11, priority=1, layer=1)])
    model = opened(M2File(quads=[body, Quad([Layer([2], 4, 0x11)], centre=(1, 0, 0))]), T, U, V)
    assert shoot(model)[8, 8] == near(mix(t, u, ua) + v * va)


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (Layer([1]), c * 170 / 255),
        (Layer([1], blend=2, flags=0), c * 170 / 255),
        (Layer([0, 1], shader=4), c * t),
        (Layer([0, 1], shader=3), c * t),
        (Layer([0, 1], shader=0x8000), c * t),
        (Layer([0, 1], shader=0x8001), c * t),
    ],
)
def test_a_missing_texture_is_neutral(opened, shoot, layer, expected):
    with pytest.warns(gx.GxWarning, match=r"not found: 101\.blp"):
        model = opened(tinted(layer, version=272), T, None)
    assert shoot(model, over=BEHIND)[8, 8] == near(expected)


@pytest.mark.parametrize("blend", range(2, 8))
def test_a_glow_without_its_texture_is_left_out_unless_nothing_else_would_show(opened, shoot, blend):
    glow, body = Quad([Layer([1], blend=blend, flags=0x11)]), Quad(centre=(0, 1.5, 0), half=0.2)
    with pytest.warns(gx.GxWarning, match=r"not found: 101\.blp"):
        beside, alone = (opened(M2File(272, quads), T, None) for quads in ([glow, body], [glow]))
    assert shoot(beside, over=BEHIND)[8, 8] == near(d)
    grey = opened(M2File(272, [glow]), T, (170, 170, 170, 255))
    assert (shoot(alone, over=BEHIND) == shoot(grey, over=BEHIND)).all()
    assert shoot(alone, over=BEHIND)[8, 8] != near(d)


def test_a_layer_without_textures_covers_its_base_with_a_warning(opened, shoot):
    with pytest.warns(gx.GxWarning, match="batch 1 has no texture"):
        model = opened(M2File(256, [Quad([Layer([0]), Layer([], layer=1)])]), T)
    assert shoot(model)[8, 8].tolist() == [255] * 3


def test_a_batch_without_textures_has_its_colour(opened, shoot):
    assert shoot(opened(tinted(Layer([]))))[8, 8] == near(c)


def test_an_unknown_blend_mode_is_refused(opened):
    with pytest.raises(gx.GxError, match=r"model\.m2: material 0 has blend mode 8"):
        opened(tinted(Layer(blend=8)), T)
