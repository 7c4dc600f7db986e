"""Which client a model was made for, and whether that is the client of its patch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from renderer.formats.m2 import layouts
from renderer.formats.m2.model import M2
from renderer.gx.client import Client
from renderer.gx.m2_materials import M2Blend
from renderer.lint.findings import Finding, folded, game_name, shown
from renderer.lint.inspection import Inspection
from renderer.lint.records import Array, Records


class ModelVersion(NamedTuple):
    """What `compare_versions` needs to know of a model."""

    file: str
    version: int
    client: Client


def made_for(m2: M2) -> Client:
    """The oldest client that reads the model."""
    if m2.numbers or m2.version > layouts.CATACLYSM:
        return Client.LEGION
    if m2.version >= layouts.WRATH:
        return Client.WRATH if m2.version == layouts.WRATH else Client.CATACLYSM
    return Client.TBC if m2.version >= layouts.BURNING_CRUSADE else Client.VANILLA


def check_version(inspection: Inspection, m2: M2) -> bool:
    """Say whether the client reads the model at all. If it does not, nothing else about it matters."""
    own, client = made_for(m2), inspection.target.client
    what = f"it is of version {m2.version}" + (", in chunks (MD21)" if m2.numbers else "")
    if client is None:
        inspection.summaries.append(ModelVersion(shown(inspection.search.file), m2.version, own))
    elif client.is_older_than(own) or (own is not client and m2.version < layouts.WRATH):
        inspection.report("version", f"{what}, which is {own.title}'s; {client.title} cannot read that")
        return False
    elif own is not client and own is Client.WRATH:
        inspection.report("old-version", f"{what}, which is Wrath's and not {client.title}'s")
    return True


def check_blends(inspection: Inspection, m2: M2, records: Records, modes: Array) -> None:
    """Report the blend modes, of materials or of emitters, that the client lacks."""
    client = inspection.client(made_for(m2))
    count = sum(mode.row.blend in client.blends for mode in M2Blend)  # the later modes come last
    records.forbid("blend-mode", modes >= count, f"it has blend mode {{}}, which {client.title} lacks", modes)


def compare_versions(models: Iterable[ModelVersion]) -> Iterator[Finding]:
    """With no client chosen: report the models that the client of most of their patch cannot read."""
    patches = defaultdict(list)
    for model in models:
        patches[_top_of(model.file)].append(model)
    for members in patches.values():
        counts = Counter(model.client for model in members)
        usual = max(counts, key=lambda client: (counts[client], client.value))  # in a tie, the older
        for file, version, own in members:
            if usual.is_older_than(own) or (own is not usual and version < layouts.WRATH):
                # Patches for later clients often hold the files that theirs were converted from.
                name = "version" if usual.is_older_than(Client.WRATH) else "mixed-versions"
                others = f"{counts[usual]:,} of the {len(members):,} models of its patch are {usual.title}'s"
                yield Finding(file, name, f"it is of version {version}, which is {own.title}'s; {others}")


def _top_of(file: str) -> str:
    """The folder where the game's names begin. A model outside the game's folders goes by its own folder."""
    path = f"./{folded(file)}"
    return path.removesuffix(game_name(path)) or path.rpartition("/")[0]
