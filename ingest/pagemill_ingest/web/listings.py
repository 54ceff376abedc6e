"""The pages that a sitemap, a feed or an llms.txt names."""

import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Iterable
from urllib.parse import urljoin, urlsplit

from msgspec import Struct

from pagemill_ingest.web.fetching import Fetched, address
from pagemill_shared.api.sources import SourceKind
from pagemill_shared.errors import Invalid
from pagemill_shared.settings import MEGABYTE

_MAX_SITEMAP_BYTES = 50 * MEGABYTE
_ROOT = re.compile(rb"<(?![?!])(?:\w+:)?(\w+)")
_ROOTS: dict[bytes, SourceKind] = {
    b"urlset": "sitemap",
    b"sitemapindex": "sitemap",
    b"rss": "feed",
    b"feed": "feed",
    b"RDF": "feed",
}
_LINK = re.compile(r"(?<!!)\[[^][\n]*\]\(<?((?:[^\s()<>]|\([^\s()]*\))+)")


class Listing(Struct, omit_defaults=True):
    pages: list[str] = []
    sitemaps: list[str] = []


def kind_of(fetched: Fetched) -> SourceKind:
    path = urlsplit(fetched.url).path
    if path.endswith("/llms.txt"):
        return "llms"
    if path.endswith(".xml.gz"):
        return "sitemap"
    root = _ROOT.search(fetched.data[:4096]) if fetched.data.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") else None
    return _ROOTS.get(root[1], "page") if root else "page"


def read_listing(kind: SourceKind, fetched: Fetched) -> Listing:
    """An error page that comes with status 200 must not pass for an empty list."""
    if kind == "sitemap":
        return _sitemap(fetched)
    if kind == "feed":
        import feedparser

        feed = feedparser.parse(io.BytesIO(fetched.data), sanitize_html=False, resolve_relative_uris=False)
        if not feed.get("version"):
            raise _not_a("feed", fetched)
        return Listing(_addresses(fetched, (entry.get("link") for entry in feed.entries)))
    if fetched.media_type == "text/html":
        raise _not_a("llms.txt", fetched)
    return Listing(_addresses(fetched, _LINK.findall(fetched.data.decode(errors="replace"))))


def _sitemap(fetched: Fetched) -> Listing:
    from lxml import etree

    data = fetched.data
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(_MAX_SITEMAP_BYTES)
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error):
        raise _not_a("sitemap", fetched) from None
    if etree.QName(root).localname not in ("urlset", "sitemapindex"):
        raise _not_a("sitemap", fetched)
    pages, sitemaps = ((found.text for found in root.iterfind(f"{{*}}{tag}/{{*}}loc")) for tag in ("url", "sitemap"))
    return Listing(_addresses(fetched, pages), _addresses(fetched, sitemaps))


def _addresses(fetched: Fetched, links: Iterable[str | None]) -> list[str]:
    found: dict[str, None] = {}
    for link in filter(None, links):
        with contextlib.suppress(Invalid, ValueError):
            found[address(urljoin(fetched.url, link.strip()))] = None
    return [url for url in found if url.startswith(("http://", "https://"))]


def _not_a(kind: str, fetched: Fetched) -> Invalid:
    return Invalid(f"{fetched.url} is not a readable {kind}. Check the address and the source's kind.")
