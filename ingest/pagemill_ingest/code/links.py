"""Tell a link to another file from a link to the web."""

import re
from urllib.parse import unquote

_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*+:|//")


def local_path(url: str) -> str:
    """The path in a URL, without its query and fragment; empty when it names no file of the project."""
    url = url.strip()
    return "" if _ELSEWHERE.match(url) else unquote(url.partition("#")[0].partition("?")[0])
