"""Bytes to text."""

import codecs
import re

from .sniff import START_BYTES, wide_encoding

# Writers that declare the left one routinely use the characters of the right one.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
}
_COMMON = (
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859_2 koi8_r cp866 "
    "cp932 euc_jp gb18030 cp950 cp949 mac_roman"
)
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_NOT_WESTERN = re.compile(r"[A-Za-z][^\x00-\x7fÀ-ÖØ-öø-ÿŒœ’‘´–—…·\xa0\xad][A-Za-z]|[a-z][À-ÖØ-ÞŒŸ]|[^\x00-\x7f]{4}")


def decode(data: bytes, declared: str | None = None) -> str:
    """The whole file decides, never its start alone. Line ends become `\\n`, and a byte order mark goes."""
    text = _decode(data, declared).removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _decode(data: bytes, declared: str | None) -> str:
    if wide := wide_encoding(data[:START_BYTES]):
        return data.decode(wide, "replace")
    codec = _codec(declared) or ("iso2022_jp_ext" if b"\x1b$B" in data and data.isascii() else None)
    # Bytes that are valid UTF-8 are that, whatever they claim, unless the claim is a seven-bit code.
    order = (codec, "utf-8") if codec and data.isascii() else ("utf-8", codec)
    for encoding in filter(None, order):
        try:
            return data.decode(encoding)
        except (UnicodeError, LookupError):
            continue
    damaged = data.decode("utf-8", "replace")
    errors = damaged.count("\ufffd")
    if len(damaged) - len(damaged.encode("ascii", "ignore")) > 4 * errors or data.startswith(codecs.BOM_UTF8):
        return damaged
    return data.decode(_guess(data), "replace")


def _codec(declared: str | None) -> str | None:
    try:
        name = codecs.lookup((declared or "").lower().replace("windows-874", "cp874").removeprefix("x-")).name
    except (LookupError, ValueError):
        return None
    unfit = name.startswith(("utf-16", "utf-32")) or name.endswith("escape") or name in ("punycode", "idna")
    return None if unfit else _SUPERSETS.get(name, name)


def _guess(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Only lines with other than ASCII tell anything.
    sample = b"\n".join([line for line in data.splitlines() if not line.isascii()][:2000])
    # The detector takes a few Western accents for Central European or Asian text.
    western = sample.decode("cp1252", "replace")
    accents = sum(map(len, _HIGH_RUN.findall(sample)))
    if accents * 4 < len(sample) + 8 and not _NOT_WESTERN.search(western) and not set(western) & set("\ufffdšžìøþðý"):
        return "cp1252"
    best = from_bytes(sample, cp_isolation=_COMMON.split()).best()
    return best.encoding if best else "cp1252"
