"""Which client a model was made for, and whether that is the client of its patch."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from renderer.arrays import Array
from renderer.files.file import folded
from renderer.formats.m2 import layouts
from renderer.formats.m2.model import M2
from renderer.gx.client import Client
from renderer.gx.m2_materials import M2Blend
from renderer.lint.findings import Finding, game_name
from renderer.lint.inspection import Inspection
from renderer.lint.records import Records


class MadeFor(NamedTuple):
    """What `compare_versions` needs to know of a model or a building."""

    file: str
    client: Client
    sign: str  # what shows that, as in "it is of version 264"
    is_model: bool = True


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
        inspection.summaries.append(MadeFor(inspection.file_name, own, what))
    elif not _reads(client, own):
        inspection.report("version", f"{what}, which is {own.title}'s; {client.title} cannot read that")
        return False
    elif own is not client and own is Client.WRATH:
        inspection.report("old-version", f"{what}, which is Wrath's and not {client.title}'s")
    return True


def check_blends(inspection: Inspection, m2: M2, records: Records, modes: Array) -> None:
    """Report the blend modes, of materials or of emitters, that the client lacks."""
    client = inspection.client(made_for(m2))
    blends = client.blends
    count = sum(mode.row.blend in blends for mode in M2Blend)  # the later modes come last
    records.forbid("blend-mode", modes >= count, f"it has blend mode {{}}, which {client.title} lacks", modes)


def compare_versions(assets: Iterable[MadeFor]) -> Iterator[Finding]:
    """With no client chosen: report the files that the client of most of their patch's models cannot read."""
    patches = defaultdict(list)
    for asset in assets:
        patches[_top_of(asset.file)].append(asset)
    for members in patches.values():
        counts = Counter(each.client for each in members if each.is_model)
        # Ties go to the older.
        usual = max(counts, key=lambda client: (counts[client], client.value), default=None)
        for file, own, sign, is_model in members:
            if usual is not None and not _reads(usual, own):
                # Patches for later clients often hold the files that theirs were converted from.
                name = "version" if is_model and usual.is_older_than(Client.WRATH) else "mixed-versions"
                others = f"its patch's models are {usual.title}'s ({counts[usual]:,} of {counts.total():,})"
                yield Finding(file, name, f"{sign}, which is {own.title}'s, but {others}")


def _reads(client: Client, own: Client) -> bool:
    """Whether a client may read a model that was made for `own`. From Wrath on, later clients may."""
    return client is own or not (client.is_older_than(own) or own.is_older_than(Client.WRATH))


def _top_of(file: str) -> str:
    """The folder where the game's names begin. A model outside the game's folders goes by its own folder."""
    path = f"./{folded(file)}"
    return path.removesuffix(game_name(path)) or path.rpartition("/")[0]
