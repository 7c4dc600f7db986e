"""The manifests that wow.export writes beside a model or a building, which say where its files went."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from renderer.errors import GxError
from renderer.files.file import File, as_text

MANIFEST_SUFFIX = ".manifest.json"

# The folders at the top of the game's tree. They show how far up an export's own tree reaches.
GAME_FOLDERS = frozenset({
    "cameras", "character", "creature", "dungeons", "environments", "interface", "item", "models",
    "particles", "spell", "spells", "textures", "tileset", "unknown", "world", "xtextures",
})  # fmt: skip


def read_manifest(data: bytes) -> dict[str, dict[int | str, str]]:
    """For each of a manifest's keys, such as "textures", its paths by file id, in the order written."""
    return {
        key: {
            entry["fileDataID"]: entry["file"]
            for entry in (entries if isinstance(entries, list) else [entries])
            if isinstance(entry, dict)
            and isinstance(entry.get("fileDataID"), int | str)
            and isinstance(entry.get("file"), str)
        }
        for key, entries in _json_object(data).items()
    }


def exported_models(manifests: Iterable[File | None]) -> dict[int, str]:
    """By file id, the names of the models that these manifests lie beside. A damaged one is passed over."""
    models = {}
    for file in filter(None, manifests):
        with suppress(GxError):
            if isinstance(id := file.parse(_json_object).get("fileDataID"), int):
                models[id] = f"{file.name[: -len(MANIFEST_SUFFIX)]}.m2"
    return models


def _json_object(data: bytes) -> dict[str, Any]:
    try:
        manifest = json.loads(as_text(data))
    except (ValueError, RecursionError) as error:
        raise GxError(f"the manifest is not JSON: {error}") from None
    if not isinstance(manifest, dict):
        raise GxError("a manifest must be one JSON object")
    return manifest
