"""`help` on a public class shows each of its attributes, and nothing that is internal."""

import dataclasses
import enum
import inspect
import pydoc
import re

import pytest

import renderer as gx
from tests.picking import maps
from tests.support.adt_files import adt, map_files

CLASSES = [kind for name in gx.__all__ if inspect.isclass(kind := getattr(gx, name))]
# Python puts these on every dataclass or named tuple.
PYTHONS_OWN = {"_DataclassParams", "_KW_ONLY_TYPE"}
PYTHONS_OWN |= {"_asdict", "_cls", "_field_defaults", "_fields", "_make", "_replace"}
HANDED_OUT = gx.Device, gx.Model, gx.Building, gx.Terrain
HANDED_OUT += gx.Placements, gx.PlacedBuilding, gx.PlacedTerrain, gx.TileObject


def help_on(kind):
    return pydoc.render_doc(kind, renderer=pydoc.plaintext)


@pytest.fixture(scope="module")
def examples(paths, shared_device):
    """An instance of each class that sets attributes of its own as it is made."""
    world = gx.World()
    texture, *things = map(gx.load, paths.values())
    placed = [world.add(thing) for thing in things]
    files = maps.files() | map_files({(32, 32): adt(doodads=[maps.rug(0, 0)])})
    terrain = gx.Terrain.open("World/Maps/Isle/Isle.wdt", data=files)
    objects = maps.world_of(terrain).tile_objects((32, 32))
    made = [texture, *things, *placed, world, objects[0], shared_device]
    made += [things[0].mesh, gx.Buffer([(0, 0, 0, 0)]), gx.DrawList(), gx.Files(), gx.File.at(paths["Model"])]
    made += [gx.CameraPath([(0, 0, 0, 0, 0), (1, 1, 0, 0, 0)]), gx.GxWarning("code", "text")]
    return [*made, gx.MissingFileError("text"), gx.UnsupportedError("text")]


@pytest.mark.parametrize("kind", CLASSES)
def test_it_shows_no_private_name(kind):
    assert set(re.findall(r"(?<!\w)_[A-Za-z]\w*", help_on(kind))) <= PYTHONS_OWN


@pytest.mark.filterwarnings("ignore::renderer.errors.GxWarning")
@pytest.mark.parametrize("kind", CLASSES)
def test_it_shows_every_attribute(kind, examples):
    if issubclass(kind, enum.Enum):
        names = kind.__members__
    elif dataclasses.is_dataclass(kind):
        names = [each.name for each in dataclasses.fields(kind)]
    else:
        names = dir(kind if issubclass(kind, tuple) else next(x for x in examples if isinstance(x, kind)))
    # A name counts where it has an entry of its own, is quoted in a docstring, or is a field.
    text = help_on(kind)
    shown = set(re.findall(r"^ \|  (\w+)", text, re.M) + re.findall(r"`(\w+)`", text))
    shown |= set(re.findall(r"(\w+)'?: ", text)) if dataclasses.is_dataclass(kind) else set()
    assert [name for name in names if name[0] != "_" and name not in shown] == []


@pytest.mark.parametrize("kind", HANDED_OUT)
def test_a_class_that_users_do_not_call_says_what_to_call(kind):
    assert list(inspect.signature(kind).parameters) == ["arguments", "keywords"]
    for arguments in (), ("Wolf.m2",), ((64, 64),):
        with pytest.raises(gx.GxError, match=rf"a {kind.__name__} is made by [A-Z]\w+\.\w+"):
            kind(*arguments)
