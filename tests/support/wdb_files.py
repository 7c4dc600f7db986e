"""WDB files packed with plain struct, sharing nothing with the library's writer."""

import hashlib
import struct


def header(signature, build, locale="enUS", record_size=8, record_version=1, cache_version=0):
    data = signature.encode()[::-1] + struct.pack("<I", build)
    if build >= 4500:
        data += locale.encode()[::-1]
    data += struct.pack("<II", record_size, record_version)
    return data + struct.pack("<I", cache_version) if build >= 9506 else data


def cache(signature, build, records=(), key_size=4, **words):
    """A file of (key, payload) pairs."""
    body = [key.to_bytes(key_size, "little") + struct.pack("<I", len(data)) + data for key, data in records]
    return header(signature, build, **words) + b"".join(body) + bytes(key_size + 4)


def warden(build, modules, version, overstated=0):
    """A wowcache.wdb. The 7.x clients overstate each outer length by 28."""
    digest = hashlib.md5 if version == 1 else hashlib.sha256
    data = header("WRDN", build, record_version=version)
    for module in modules:
        data += (
            digest(module).digest() + struct.pack("<II", len(module) + 4 + overstated, len(module)) + module
        )
    return data + bytes(digest().digest_size + 4)


def texts(*strings):
    return b"".join((text if isinstance(text, bytes) else text.encode()) + b"\0" for text in strings)


def numbers(first, last):
    """Consecutive u32s, so that a field's value gives away its place."""
    return struct.pack(f"<{last - first + 1}I", *range(first, last + 1))


def floats(*values):
    return struct.pack(f"<{len(values)}f", *values)


def page(text, next_page=0):
    return texts(text) + struct.pack("<I", next_page)


def pages(*strings):
    """A page text cache of build 12340 with the keys 1, 2, 3..."""
    return cache("WPTX", 12340, [(key, page(text)) for key, text in enumerate(strings, 1)])


def creature(build, name="Wolf", health=1.5):
    start = texts(name, "", "", "", "Pack")
    if build == 5875:
        return start + numbers(1, 7) + b"\x08\x09"
    return start + texts("Speak") + numbers(1, 10) + floats(health, 2.5) + b"\x0b" + numbers(12, 18)


def gameobject(build):
    start = numbers(1, 2) + texts("Chest", "", "", "", "Point")
    if build == 5875:
        return start + numbers(3, 26)
    return start + texts("Opening", "More") + numbers(3, 26) + floats(1.5) + numbers(27, 32)


def item(build, stats=2):
    names, description = texts("Sword", "", "", ""), texts("Sharp")
    damage = floats(1.5, 2.5) + numbers(6, 6)
    middle = numbers(101, 109) + floats(3.5) + numbers(110, 140) + description
    if build == 5875:
        return numbers(1, 2) + names + numbers(3, 42) + damage * 5 + middle + numbers(141, 154)
    start = numbers(1, 3) + names + numbers(4, 24) + struct.pack("<I", stats) + numbers(51, 50 + 2 * stats)
    return start + numbers(25, 26) + damage * 2 + middle + numbers(141, 165) + floats(4.5) + numbers(166, 168)


def npc_text():
    return b"".join(floats(n / 8) + texts(f"Sir {n}", f"Madam {n}") + numbers(n, n + 6) for n in range(8))


def quest(build):
    words = floats(1.5, 2.5) + numbers(100, 100) + texts("Title", "Do", "Story", "End")
    last = texts("a", "b", "c", "d")
    if build == 5875:
        return numbers(1, 36) + words + numbers(101, 116) + last
    start = numbers(1, 18) + floats(0.5) + numbers(19, 61)
    return start + words + texts("Done") + numbers(101, 128) + last


def realm(name=b"Argent Dawn"):
    return struct.pack("<BI256s256s", 1, 7, name, b"ArgentDawn")


def payloads():
    """{(signature, build): payload} for each known layout."""
    known = {("WRLM", 18179): realm()}
    for build in (5875, 12340):
        known |= {
            ("WMOB", build): creature(build),
            ("WGOB", build): gameobject(build),
            ("WIDB", build): item(build),
            ("WNDB", build): texts("Belt") + (numbers(6, 6) if build == 12340 else b""),
            ("WITX", build): texts("Привет"),
            ("WPTX", build): page("第一页", 2),
            ("WNPC", build): npc_text(),
            ("WQST", build): quest(build),
        }
    return known


def with_layout(signature, build, records):
    return cache(signature, build, records, key_size=8 if (signature, build) == ("WITX", 12340) else 4)


def samples() -> list[bytes]:
    """Small valid files: every layout, header length and key size."""
    return [
        *(with_layout(*which, [(1, data), (9, data)]) for which, data in payloads().items()),
        cache("WMOB", 3368, [(1, b"raw"), (1, b"again"), (2, b"")]),
        cache("WPTN", 31830, locale="zhCN"),
        cache("WITX", 11723, [(0x4000_0000_0000_0001, texts("Letter"))], key_size=8),
        pages("=1+1", b"caf\xe9", ""),
        warden(12340, [b"first", b"second"], version=1),
        warden(16992, [b"first", b"second"], version=2),
        warden(24742, [b"first", b"second"], version=2, overstated=28),
    ]
