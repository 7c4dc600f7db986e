"""The textures that were last opened, shared by models, buildings and terrain."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Hashable
from weakref import WeakValueDictionary

import renderer as gx
from renderer.files.file import File
from renderer.files.versions import HAS_CHANGE_TIME


class TextureCache:
    """Gives one texture for one file while it is in use, and keeps the last opened up to a size.

    A device keeps its copy for as long as the texture lives. One that was edited is read again.
    """

    def __init__(self, most_bytes: int = 64 << 20) -> None:
        self._most_bytes, self._bytes = most_bytes, 0
        self._in_use: WeakValueDictionary[Hashable, gx.Texture] = WeakValueDictionary()
        self._kept: OrderedDict[Hashable, gx.Texture] = OrderedDict()
        self._lock = threading.Lock()

    def open(self, file: File) -> gx.Texture:
        """The texture in a file."""
        # On Windows, a copy can restore all of a file's timestamps, so the key includes a checksum.
        key = file.key if HAS_CHANGE_TIME or not file.path else (file.key, zlib.crc32(file.read()))
        texture = self._in_use.get(key)
        if texture is None or texture._revision:
            texture = gx.Texture.open(file)
        with self._lock:
            if key in self._kept:
                self._bytes -= _cost(self._kept.pop(key))
            self._in_use[key] = self._kept[key] = texture
            self._bytes += _cost(texture)
            while self._bytes > self._most_bytes:
                self._bytes -= _cost(self._kept.popitem(last=False)[1])
        return texture


def _cost(texture: gx.Texture) -> int:
    """Its bytes when decoded, with mips, plus a driver's overhead for each texture."""
    return 16 * texture.width * texture.height // 3 + (16 << 10)


_shared = TextureCache()


def shared_texture(file: File) -> gx.Texture:
    """The texture in a file, from the one cache of this process."""
    return _shared.open(file)
