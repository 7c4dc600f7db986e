"""StormLib, the reference for MPQ archives, through ctypes. It is used for reading only."""

import ctypes
import ctypes.util
import os
from ctypes import byref, c_char_p, c_uint32, c_void_p
from functools import cache
from pathlib import Path

READ_ONLY, NO_LISTFILE, NO_ATTRIBUTES = 0x100, 0x10000, 0x20000


@cache
def library():
    """None where StormLib is not installed."""
    if not (name := ctypes.util.find_library("storm")):
        return None
    storm = ctypes.CDLL(name)
    for function, arguments in {
        "SFileOpenArchive": [c_char_p, c_uint32, c_uint32, c_void_p],
        "SFileOpenPatchArchive": [c_void_p, c_char_p, c_char_p, c_uint32],
        "SFileOpenFileEx": [c_void_p, c_char_p, c_uint32, c_void_p],
        "SFileReadFile": [c_void_p, c_void_p, c_uint32, c_void_p, c_void_p],
        "SFileCloseFile": [c_void_p],
        "SFileCloseArchive": [c_void_p],
    }.items():
        getattr(storm, function).argtypes, getattr(storm, function).restype = arguments, ctypes.c_bool
    storm.SFileGetFileSize.argtypes, storm.SFileGetFileSize.restype = [c_void_p, c_void_p], c_uint32
    return storm


class Storm:
    """An archive, with any patch archives from the oldest to the newest."""

    def __init__(self, path: Path, *patches: Path) -> None:
        self._storm, self._archive = library(), c_void_p()
        flags = READ_ONLY | (0 if patches else NO_LISTFILE | NO_ATTRIBUTES)
        assert self._storm.SFileOpenArchive(os.fsencode(path), 0, flags, byref(self._archive)), path
        for patch in patches:
            assert self._storm.SFileOpenPatchArchive(self._archive, os.fsencode(patch), None, 0), patch

    def read(self, name):
        """None if there is no such file."""
        storm, file, count = self._storm, c_void_p(), c_uint32()
        if not storm.SFileOpenFileEx(self._archive, name.replace("/", "\\").encode(), 0, byref(file)):
            return None
        size = storm.SFileGetFileSize(file, None)
        buffer = ctypes.create_string_buffer(size)
        storm.SFileReadFile(file, buffer, size, byref(count), None)
        storm.SFileCloseFile(file)
        assert count.value == size, f"StormLib cannot read {name}"
        return buffer.raw

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._storm.SFileCloseArchive(self._archive)
