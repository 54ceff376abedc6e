"""What a file's name and first bytes say about it. Standard library only: the command line imports this."""

import codecs
import re

from .formats import BINARY, BUILT_IN, Format, plug_ins

START_BYTES = 8192
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

_IMAGE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0", re.DOTALL)
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
_EXTENSION = re.compile(r"\.(\d?[a-z][a-z0-9_+-]*)$")
_BINARY_EXTENSIONS = frozenset(extension for entry in BINARY for extension in entry.extensions)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def extension_of(name: str) -> str:
    """The name's ending in lower case. `notes 1.2` has none."""
    found = _EXTENSION.search(name[-32:].lower())
    return found[1] if found else ""


def wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, told by its mark or by zeros that fall on one side only."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if b"\0" not in start:
        return None
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) < max(2, len(start) / 20) or min(even, odd) * 10 > max(even, odd):
        return None
    encoding = "utf-16-be" if even > odd else "utf-16-le"
    return encoding if "".join(start[: len(start) & ~1].decode(encoding, "ignore").split()).isprintable() else None


_FIRST_MEMBERS = (b"[Content_Types].xml", b"mimetype", b"_rels/", b"docProps/", b"word/", b"xl/", b"ppt/")
"""What the programs that write office files and books put first in the archive."""


def is_text(start: bytes) -> bool:
    controls = len(start) - len(start.translate(None, _CONTROLS))
    return controls * 100 <= len(start) or wide_encoding(start) is not None or (controls == 1 and len(start) > 16)


def is_image(start: bytes) -> bool:
    return _IMAGE.match(start) is not None


def plug_in_for(name: str, start: bytes) -> Format | None:
    """The plug-in that knows these bytes, or else this name."""
    for entry in plug_ins():
        if entry.signature and start.startswith(entry.signature):
            return entry
    return next((entry for entry in plug_ins() if extension_of(name) in entry.extensions), None)


def worth_sending(name: str, start: bytes) -> bool:
    """Whether a file met in a folder is text or a document, given its first 8 KB."""
    if is_image(start):
        return False
    if is_text(start) or start.startswith(b"%PDF-"):
        return True
    extension = extension_of(name)
    # A damaged document is sent so that its failure is reported. Jars, wheels and installers are not.
    if extension in _BINARY_EXTENSIONS:
        return extension not in BUILT_IN["image"].extensions
    if start.startswith(ZIP) and start[30:].startswith(_FIRST_MEMBERS):
        return True
    return plug_in_for(name, start) is not None
