"""One build in local CASC storage: from a file id to its bytes. It is only read, and never held open.

The root gives a file's content key, the encoding table the encoded key of a blob with that content, and an
index where in the data files that blob lies.
"""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial

from renderer.errors import GxError, MissingFileError, UnsupportedError, naming
from renderer.files.disk import read_file
from renderer.files.file import as_text, starting_with
from renderer.files.folder import Folder, listing, subfolder
from renderer.files.versions import LatestVersions, read_part
from renderer.formats.casc.blte import Blob, NotInstalledError
from renderer.formats.casc.config import Game, Keys, read_build_config, read_keys
from renderer.formats.casc.encoding import Encoding
from renderer.formats.casc.index import BUCKETS, Index, Location, bucket_of
from renderer.formats.casc.root import Root
from renderer.formats.unpacking import md5_of
from renderer.limits import MAX_FILE_BYTES


class Build:
    """The build of one game. `data` is the install's Data folder. Each table is opened when first needed."""

    def __init__(self, data: str, game: Game) -> None:
        self.name, self._data, self._game = game.build_config, data, game
        self._blobs = subfolder(data, "data") or data
        self._indexes = LatestVersions(lambda path, _: Index(read_file(path)), BUCKETS)
        with _reading("the config of its build"):
            self._config = read_build_config(self._config_text(game.build_config))

    @cached_property
    def root(self) -> Root:
        """The table of this build's files."""
        encoded_keys = self._encoded_keys(self._config.root)
        with _reading("the root"):
            blob = self._first_installed(encoded_keys, {})
            return Root(blob.read, blob.size)

    def read(self, id: int, locale: str, keys: Keys, most: int, *, locked_as_zeros: bool = False) -> bytes:
        """The first `most` bytes of a file, from the best of its variants that is installed."""
        root = self.root
        with _reading("the root"):
            variants = root.content_keys(id, locale)
        if not variants:
            raise MissingFileError(
                "it is not in this build, other than as a variant that the client never loads"
            )
        for content_key in variants:
            encoded_keys = self._encoded_keys(content_key)
            with _reading(), suppress(NotInstalledError):
                blob = self._first_installed(encoded_keys, self._key_ring | keys)
                if most < MAX_FILE_BYTES:
                    return blob.read(0, most)
                data = blob.whole(locked_as_zeros=locked_as_zeros)
                if not blob.has_zeroed_frames and md5_of(data) != content_key:
                    raise GxError("its content does not match its MD5")
                return data
        raise NotInstalledError

    def _encoded_keys(self, content_key: bytes) -> list[bytes]:
        with _reading("the encoding table"):
            return self._encoding.encoded_keys(content_key)

    @cached_property
    def _encoding(self) -> Encoding:
        return Encoding(self._first_installed([self._config.encoding], {}).read_unchecked)

    @cached_property
    def _key_ring(self) -> Keys:
        with suppress(MissingFileError):
            return read_keys(self._config_text(self._game.key_ring)) if self._game.key_ring else {}
        return {}

    def _config_text(self, name: str) -> str:
        path = f"config/{name[:2]}/{name[2:4]}/{name}"
        if not (file := Folder(self._data).find(path)):
            raise MissingFileError(f"Data/{path} is not found; the game's launcher can repair the install")
        return file.parse(as_text)

    def _first_installed(self, encoded_keys: list[bytes], keys: Keys) -> Blob:
        for encoded_key in encoded_keys:
            with suppress(NotInstalledError):
                return self._blob(encoded_key, keys)
        raise NotInstalledError

    def _blob(self, encoded_key: bytes, keys: Keys) -> Blob:
        index, locations = self._locate(encoded_key)
        # An entry can be stale while the game updates, and then its place may hold any other blob.
        withdrawn = index.is_withdrawn(encoded_key)
        if len(locations) > 1 or withdrawn:
            for location in locations:
                with suppress(GxError):
                    if (blob := self._blob_at(location, keys)).encoded_key == encoded_key:
                        return blob
        if withdrawn:
            raise NotInstalledError
        return self._blob_at(locations[-1], keys)

    def _blob_at(self, location: Location, keys: Keys) -> Blob:
        return Blob(partial(self._read_at, location), location.size, keys)

    def _read_at(self, location: Location, offset: int, size: int) -> bytes:
        name = f"data.{location.archive:03}"
        try:
            return read_part(f"{self._blobs}/{name}", None, location.offset + offset, size)
        except FileNotFoundError:
            raise GxError(f"it lies in {name}, which is missing") from None

    def _locate(self, encoded_key: bytes) -> tuple[Index, list[Location]]:
        """A key should be in its own bucket. That rule is unconfirmed, so the others are tried too."""
        own, damage = bucket_of(encoded_key), None
        for bucket in own, *(other for other in range(BUCKETS) if other != own):
            try:
                if (index := self._index(bucket)) and (locations := index.locations(encoded_key)):
                    return index, locations
            except GxError as error:
                damage = error if bucket == own else damage
        raise damage or NotInstalledError

    def _index(self, bucket: int) -> Index | None:
        """The bucket's index of the highest version, as it is now."""
        entries = listing(self._blobs)
        start = f"{bucket:02x}"
        names = [
            name for name in starting_with(entries.ordered, start) if re.fullmatch(r"[0-9a-f]{10}\.idx", name)
        ]
        if not names:
            return None
        path = f"{self._blobs}/{entries[names[-1]][0]}"
        with naming(names[-1]):
            return self._indexes.get(path, os.stat(path))


@contextmanager
def _reading(part: str | None = None) -> Iterator[None]:
    """Say of an error inside the block that it is damage, unless it is of another kind, and to which part."""
    try:
        yield
    except (MissingFileError, UnsupportedError) as error:
        if part is None:
            raise
        kind = MissingFileError if isinstance(error, MissingFileError) else UnsupportedError
        raise kind(f"{part}: {error}") from None
    except GxError as error:
        raise GxError(f"{part or 'it'} is damaged: {error}") from None
