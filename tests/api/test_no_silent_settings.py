"""A setting either changes the picture or is an error."""

import pytest

import renderer as gx

CAMERA = gx.Camera((10, 0, 1), (0, 0, 4))


def public_values(thing):
    return [name for name in dir(thing) if name[0] != "_" and not callable(getattr(thing, name))]


def test_what_was_opened_cannot_be_assigned_to(path):
    thing = gx.load(path)
    names = set(public_values(thing)) - ({"name"} if isinstance(thing, gx.Texture) else set())
    assert len(names) > 1
    for name in (*names, "misspelt"):
        with pytest.raises(AttributeError):
            setattr(thing, name, None)


@pytest.mark.parametrize(
    "thing",
    [gx.Mesh("P", bytes(36)), gx.Buffer([(0, 0, 0, 0)]), gx.Files(), gx.World(), gx.Sky(), gx.Camera()],
    ids=type,
)
def test_nor_can_the_other_values(thing):
    for name in {*public_values(thing), "misspelt"} - {"hidden"}:  # which a World takes
        with pytest.raises(AttributeError):
            setattr(thing, name, None)


@pytest.mark.parametrize("framing", [{"angle": (0, 0)}, {"turntable": True}])
def test_framing_is_refused_beside_a_camera(path, framing):
    with pytest.raises(gx.GxError, match="cannot be given with one"):
        gx.load(path).scene(camera=CAMERA, **framing)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda paths: gx.load(paths["Model"]).with_textures({3: paths["Texture"]}), "slot0 is type 11"),
        (lambda paths: gx.Sky(map_id=1), "no data is given"),
        (lambda paths: gx.Device.offscreen(samples=4, max_samples=2), "only one of the two"),
        (lambda paths: gx.load(paths["Terrain"], doodads=False).minimap(doodads=True), "without doodads"),
    ],
)
def test_a_setting_that_could_have_no_effect_is_refused(paths, mistake, message):
    with pytest.raises(gx.GxError, match=message):
        mistake(paths)


def test_opening_a_model_with_a_texture_that_it_cannot_use_is_a_warning(paths):
    with pytest.warns(gx.GxWarning) as caught:
        gx.load(paths["Model"], textures=dict.fromkeys((3, 11), paths["Texture"]))
    assert [(each.message.code, each.message.subject) for each in caught] == [("unused-texture", "3")]


def test_placed_terrain_cannot_be_moved_by_assignment(paths):
    with pytest.raises(AttributeError, match="no setting 'transform'"):
        gx.World().add(gx.load(paths["Terrain"])).transform = None


def test_a_sky_that_is_given_to_a_scene_is_the_one_drawn(path):
    thing = gx.load(path)
    scenes = (thing.scene(camera=CAMERA, hour=12, **more) for more in ({}, {"sky": gx.Sky(wind=50)}))
    assert [scene.sky.wind for scene in scenes] == [1, 50]
