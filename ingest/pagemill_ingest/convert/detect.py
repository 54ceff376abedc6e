"""Tell a file's format: by content first, by name second."""

import io
import re

from . import sniff
from .formats import BINARY, BUILT_IN, BY_EXTENSION, Format
from .source import Skipped, Source

_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype\s+html|html)\b", re.IGNORECASE)
_HEADERS = re.compile(r"(?:[!-9;-~]+:.*\n(?:[ \t].*\n)*){2,}")
_ROUTING = re.compile(r"^(received|message-id|mime-version|return-path|content-type):", re.IGNORECASE | re.MULTILINE)
_SENDER = re.compile(r"^from:.*(\n[ \t].*)?@", re.IGNORECASE | re.MULTILINE)
_ENVELOPE = re.compile(r"From \S+ .*\d\d:\d\d.*\n[!-9;-~]+:")
_NOTEBOOK = re.compile(r'\s*\{\s*"cells"\s*:\s*\[\s*\{.*"cell_type"', re.DOTALL)
_BUILD_FILES = re.compile(
    r"(^|/)((gnu)?make|docker|container|gem|rake|proc|just|jenkins|vagrant|pip|brew|pod|caddy)file$"
    r"|(^|/)(BUILD|WORKSPACE|CODEOWNERS)$",
    re.IGNORECASE,
)
_ZIP_MEMBERS = {"word/": "docx", "ppt/": "pptx", "xl/workbook.bin": "xlsb", "xl/": "xlsx"}
_MEDIA_TYPES = {b"epub": "epub", b".text": "odt", b".spreadsheet": "ods", b".presentation": "odp", b".graphics": "odp"}
_OLE_STREAMS = {
    "__properties_version1.0": "msg",
    "__substg1.0_0037001F": "msg",
    "WordDocument": "doc",
    "PowerPoint Document": "ppt",
    "Workbook": "xls",
    "Book": "xls",
}


def detect(source: Source) -> Format:
    start = source.data[: sniff.START_BYTES]
    if not source.data or source.data.isspace():
        raise Skipped(f"{source.name} is empty.")
    signed = next((entry for entry in BINARY if entry.signature and start.startswith(entry.signature)), None)
    plug_in = sniff.plug_in_for(source.name, start)
    if plug_in and (not signed or plug_in.signature or plug_in.name == signed.name):
        return plug_in
    return signed or BUILT_IN[_by_content(source, start)]


def _by_content(source: Source, start: bytes) -> str:
    named = BY_EXTENSION.get(sniff.extension_of(source.name))
    if start.startswith(sniff.ZIP):
        return _zipped(source)
    if start.startswith(sniff.OLE):
        return _compound(source)
    if sniff.is_image(start):
        return "image"
    textual = sniff.is_text(start)
    if b"%PDF-" in start[:1024] and (not textual or named is BUILT_IN["pdf"]):
        return "pdf"
    if textual:
        return _textual(source.name, named, start)
    if named and named.name in ("eml", "mbox") and _HEADERS.search(start.decode("latin-1")[:1024]):
        return named.name
    if named in BINARY and named and named.name != "image":
        raise source.corrupt(f"it does not start as a {named.name.upper()} file does")
    raise _unknown(source)


def _unknown(source: Source) -> Skipped:
    return Skipped(f"{source.name} is a binary file of no known format. Export it as PDF or text to add it.")


def _textual(name: str, named: Format | None, start: bytes) -> str:
    if named is None and sniff.extension_of(name):
        return "text"
    head = start.decode(sniff.wide_encoding(start) or "utf-8-sig", "ignore")
    if head.lstrip().startswith("{\\rtf"):
        return "rtf"
    if _PAGE.match(head):
        return "html"
    if _ENVELOPE.match(head):
        return "mbox"
    if (headers := _HEADERS.match(head)) and _ROUTING.search(headers[0]) and _SENDER.search(headers[0]):
        return "eml"
    if _NOTEBOOK.match(head):
        return "ipynb"
    if named is None:
        return "text" if head.startswith("#!") or _BUILD_FILES.search(name) else "markdown"
    if named.name in ("xls", "xlsx"):
        # Many systems export HTML or delimited text under a spreadsheet's name.
        return "html" if "<table" in head.lower() else "csv"
    return "text" if named in BINARY else named.name


def _zipped(source: Source) -> str:
    from .package import Package

    package = Package(source)
    if "mimetype" in package:
        media_type = package.read("mimetype")[:100]
        for mark, name in _MEDIA_TYPES.items():
            if mark in media_type:
                return name
    if "META-INF/container.xml" in package:
        return "epub"
    if "[Content_Types].xml" in package or "_rels/.rels" in package or "word/document.xml" in package:
        for prefix, name in _ZIP_MEMBERS.items():
            if any(member.startswith(prefix) for member in package.names):
                return name
    return "zip"


def _compound(source: Source) -> str:
    import olefile

    with olefile.OleFileIO(io.BytesIO(source.data)) as storage:
        if storage.exists("EncryptedPackage"):
            raise source.encrypted()
        for stream, name in _OLE_STREAMS.items():
            if storage.exists(stream):
                return name
    named = BY_EXTENSION.get(sniff.extension_of(source.name))
    raise source.corrupt("its main stream is missing") if named in BINARY else _unknown(source)
