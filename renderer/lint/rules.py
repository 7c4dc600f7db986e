"""Every rule of `gxr check`. The manual's list is made from this table.

The names are stable, because users' scripts and baselines rely on them. A rule is an error only if files that
work never break it. None of the effects has been tried in a running client.
"""

from functools import partial
from typing import Literal, NamedTuple

Certainty = Literal["certain", "likely", "possible"]

CHECK_FAILED = "check-failed"  # which can be neither ignored by name nor accepted in a baseline


class Rule(NamedTuple):
    """What a finding's name stands for."""

    severity: Literal["error", "warning"]
    meaning: str
    effect: str  # what the client would do
    # "certain" needs no source or has several, "likely" has one or follows from the format, and
    # "possible" is doubtful.
    certainty: Certainty


_error, _warning = partial(Rule, "error"), partial(Rule, "warning")
_WILD_READ = "the client reads stray memory, and may crash"

RULES = {
    "damaged": _error(
        "The file is cut short or malformed, has a version that no client has, or is of another kind.",
        "the client does not load it, or crashes",
        "certain",
    ),
    "unreadable": _error(
        "A path does not exist, or cannot be opened.", "nothing of it was checked", "certain"
    ),
    CHECK_FAILED: _error("The check itself failed on this file.", "the file may have any fault", "certain"),
    "version": _error(
        "The file is for another client: not the chosen one, or not the 1.12 or 2.4.3 of its patch's models.",
        "the client does not load it",
        "certain",
    ),
    "bad-index": _error("A record refers past the end of a table.", _WILD_READ, "likely"),
    "bad-offset": _error("An offset or a size misses what it should lead to.", _WILD_READ, "likely"),
    "wrong-count": _error("A count disagrees with the data that it counts.", _WILD_READ, "likely"),
    "not-finite": _error(
        "A number is NaN or infinite.", "what depends on it vanishes, or is drawn as spikes", "likely"
    ),
    "too-many": _error(
        "The file is past a fixed limit: 65,535 vertices, 75 bones in a section, 4 textures in a batch, "
        "512 groups, 128 portals, 256 materials, or 4 layers in a chunk.",
        "the client overruns a fixed table",
        "likely",
    ),
    "endless-loop": _error(
        "A chain of aliases or a collision tree leads back into itself, or a sequence lookup is full.",
        "the client can hang",
        "likely",
    ),
    "chunk-order": _error(
        "A chunk is absent or out of order, or a group's flags announce one that it lacks.",
        "the client misreads the file, and probably crashes",
        "certain",
    ),
    "blend-mode": _error("The client lacks a blend mode that is drawn with.", _WILD_READ, "likely"),
    "shader": _error(
        "The client lacks a shader that is drawn with.", "the client misdraws it, or crashes", "likely"
    ),
    "no-sequence": _error("A model has no sequence.", "the client crashes", "certain"),
    "no-bones": _error("A section of a model has 0 bones.", "the client divides by zero", "certain"),
    "bad-emitter": _error(
        "An emitter has an unknown type, draws nothing or lacks values, or a ribbon has no texture.",
        "the client crashes",
        "likely",
    ),
    "zero-box": _error("A batch of a building has a box of zeros.", "the batch vanishes at times", "likely"),
    "wrong-place": _error(
        "A tile's chunks state other coordinates than its name and their order give them.",
        "its ground, objects and collision do not line up",
        "likely",
    ),
    "repeated-unique-id": _error(
        "Two different doodads, or two buildings, of one map share a unique id.",
        "one is absent while the other is loaded",
        "certain",
    ),
    "alpha-format": _error(
        "A tile's alpha maps are not of the depth that its map's WDT says.",
        "its ground is striped",
        "certain",
    ),
    "not-blp": _error(
        "A `.blp` file holds a PNG or another ordinary picture.", "the client draws it green", "certain"
    ),
    "not-power-of-two": _error(
        "A side of a texture is no power of two, and it is no cube map.",
        "the client does not load it",
        "likely",
    ),
    "not-paletted": _error("A piece of a character's body is not paletted.", "its region is green", "likely"),
    "table-layout": _error(
        "A table has a number of fields or a row size that no client has.",
        "the client stops on loading",
        "certain",
    ),
    "name-clash": _error(
        "Two files have names that differ only in letter case.", "the client sees only one of them", "certain"
    ),
    "missing-texture": _error(
        "A texture that is drawn with is not found.", "the client draws it green", "certain"
    ),
    "missing-skin": _error(
        "A model's `.skin` file, of any level, is not found.", "the model may not load", "likely"
    ),
    "missing-anim": _error(
        "An animation's `.anim` file is not found.", "the animation does not play", "likely"
    ),
    "missing-skeleton": _error(
        "A model's `.skel` file, or its parent, is not found.", "the model does not load", "likely"
    ),
    "missing-display-skin": _error(
        "A row of `CreatureDisplayInfo` names a skin that is not beside its model.",
        "the creature is drawn without it",
        "likely",
    ),
    "missing-model": _error(
        "The model of a changed row, of a particle or of a skybox is not found.",
        "a placeholder or nothing is drawn",
        "likely",
    ),
    "missing-group": _error("A building's group file is not found.", "the client may crash", "likely"),
    "missing-doodad": _error(
        "A model that a building or a tile places is not found.",
        "a placeholder or nothing is drawn",
        "likely",
    ),
    "missing-building": _error(
        "A building that a tile, a map or a changed row names is not found.", "the client may crash", "likely"
    ),
    "missing-tile": _error(
        "A tile that a WDT lists, or a part of a split tile, is not found.", "the client may crash", "likely"
    ),
    "missing-map": _error(
        "The WDT of a changed row of `Map` is not found.", "the client stops on entering the map", "certain"
    ),
    "missing-unused": _warning(
        "A texture that nothing is drawn with is not found.", "nothing shows", "likely"
    ),
    "missing-row-file": _warning(
        "A row names a file that is not found, and the data has no table to tell whether the row is new.",
        "what the row shows lacks that file",
        "possible",
    ),
    "missing-row": _warning(
        "A liquid type, an area, a ground effect or a row's id of another row is not in its table.",
        "the client shows a default, or crashes",
        "possible",
    ),
    "misplaced": _warning(
        "A file lies beside the one that names it, and not at the path where the client looks.",
        "packed like this, it is not found",
        "certain",
    ),
    "no-owner": _warning(
        "A skin, animation, group or part of a tile has no model, building or tile that uses it.",
        "the client never opens it",
        "likely",
    ),
    "unnamed": _warning(
        "A texture that is drawn with, or a placed object, has no name.",
        "a placeholder or nothing is drawn",
        "likely",
    ),
    "old-version": _warning(
        "The file is older than the client's own.", "the client may not load it", "possible"
    ),
    "mixed-versions": _warning(
        "Without `--client`: a model or a building is for another client than most of its patch's models.",
        "the client does not load it",
        "likely",
    ),
    "over-budget": _warning(
        "A skin has over 65,535 indices, a paletted texture exceeds 1024x1024, or ids span over ten million.",
        "the client may overrun a buffer, or run out of memory",
        "possible",
    ),
    "stale-index": _warning(
        "An index is out of range where released files have that too.",
        "the client may never follow it",
        "possible",
    ),
    "stale-count": _warning(
        "A header's count disagrees with the data.",
        "the client may miss records, or read past them",
        "possible",
    ),
    "odd-value": _warning(
        "A value is unlike those of working files, such as a scale of 0 or a portal that is off its plane.",
        "the client may misdraw it",
        "possible",
    ),
    "wrong-bounds": _warning(
        "A stored box is empty, or does not hold what it should.",
        "the client skips it where it should be seen, or collided with",
        "likely",
    ),
    "never-drawn": _warning(
        "Nothing leads the client to a placement, a chunk or a skin's triangles.",
        "the client ignores it",
        "certain",
    ),
    "bad-normal": _warning(
        "A normal is zero, or far from unit length.", "the surface is lit wrongly", "likely"
    ),
    "bad-weights": _warning(
        "A vertex's bone weights do not add up to 255.", "the vertex is pulled out of place", "likely"
    ),
    "wrong-bone": _warning(
        "A skin gives a vertex another bone than its model does.",
        "the vertex moves with the wrong bone",
        "likely",
    ),
    "bone-order": _warning(
        "A bone comes before its parent.", "the bone lags, or is posed wrongly", "possible"
    ),
    "bad-keys": _warning(
        "A track's times go backwards or far past its sequence, or a key holds an absurd number.",
        "the animation jumps",
        "possible",
    ),
    "stray-vertex": _warning(
        "A section or a batch uses vertices outside the range that it states.",
        "some drivers drop those triangles",
        "possible",
    ),
    "no-texture": _warning(
        "A batch of a model has no texture.", "the client draws it in one plain colour", "possible"
    ),
    "one-way-portal": _warning(
        "A portal is not listed from both of its sides.", "a room vanishes when seen through it", "likely"
    ),
    "stray-placement": _warning(
        "A tile or a building places an object that is far outside it.", "it shows only at times", "likely"
    ),
    "step": _warning(
        "The edges of two chunks or two tiles are over a yard apart.", "the ground has a gap", "certain"
    ),
    "unlisted-tile": _warning(
        "The map's WDT does not list the tile.", "the client never loads it", "certain"
    ),
    "stale-horizon": _warning(
        "The map's WDL lacks the tile, or has other heights.", "the tile looks wrong from afar", "likely"
    ),
    "no-mips": _warning(
        "A texture outside `Interface` and the minimaps has no mip levels.",
        "it shimmers from afar",
        "certain",
    ),
    "short-mips": _warning(
        "A texture's mip levels stop before 1x1.", "it can turn white when the graphics restart", "possible"
    ),
    "repeated-id": _warning("Two rows of a table have one id.", "the later row hides the earlier", "likely"),
    "archive-name": _warning(
        "An archive's name is none that the client looks for.", "an unedited client ignores it", "certain"
    ),
    "unlisted-files": _warning(
        "An archive has files that its listfile does not name, or names that no client asks for.",
        "they were not checked",
        "certain",
    ),
    "partly-read": _warning(
        "A reader had to leave out a part of the file.", "the client may misread that part", "possible"
    ),
    "not-checked": _warning(
        "The file, or a part of it, is beyond this check. That is not the asset's fault.",
        "it may have any fault",
        "certain",
    ),
}
