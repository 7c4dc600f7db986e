"""The manual covers the API, and each public name explains itself."""

import inspect
import re
from enum import Enum

import renderer as gx
from tests.support.environment import ROOT

API = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")


def test_the_api_page_begins_with_load_and_has_every_public_name_but_the_enums():
    listed = re.findall(r"^- \**`(\w+)[(`]", API, re.M)
    enums = {name for name in gx.__all__ if isinstance(getattr(gx, name), type(Enum))}
    assert listed[0] == "load"
    assert sorted(listed) == sorted(set(gx.__all__) - enums), "give each name a section in docs/generate.py"


def test_the_api_page_shows_arguments_methods_and_attributes():
    assert "`load(source, *, data=(), **options)`: The Texture" in API
    assert "`Device.attach(*, client='LEGION')`" in API
    assert re.search(r"^- \*\*`Model`\*\*: .*`animations`.*`batches`", API, re.M)
    assert not re.findall(r"^.*: *$", API, re.M), "each call needs a docstring"


def test_every_public_name_is_listed_and_has_a_docstring():
    assert set(gx.__all__) <= set(dir(gx))
    bare = []
    for name in gx.__all__:
        value = getattr(gx, name)
        parts = {name: value}
        if inspect.isclass(value):
            calls = (each for each in vars(value) if inspect.isfunction(getattr(value, each, None)))
            parts |= {f"{name}.{each}": getattr(value, each) for each in calls if not each.startswith("_")}
        # A dataclass or a named tuple with no docstring is given its signature.
        bare += [each for each, part in parts.items() if (part.__doc__ or f"{name}(").startswith(f"{name}(")]
    assert bare == []
