"""Corpus packs: a collection in one file."""

from typing import Annotated, Any

from pagemill_shared.api.collections import Done
from pagemill_shared.api.operation import Answer, CollectionName, Download, InCollection, Nothing, Operation, Request
from pagemill_shared.api.sources import Url
from pagemill_shared.settings import about

License = Annotated[str, about("An SPDX licence expression.", pattern=r"^[ -~]+$", max_length=200)]
Version = Annotated[str, about("The pack's version.", pattern=r"^[!-~]+$", max_length=64)]
Checksum = Annotated[str, about("The file's SHA-256, in hex.", pattern=r"^[0-9a-fA-F]{64}$")]
InstalledName = Annotated[CollectionName | None, about("Default: the pack's own name.")]


class BuildRequest(InCollection, kw_only=True):
    license: License
    version: Version


class InstallRequest(Request):
    url: Url
    sha256: Checksum
    collection: InstalledName = None


class UploadPackRequest(Request):
    sha256: Checksum
    collection: InstalledName = None


class Pack(Answer):
    collection: str
    version: str
    license: str
    documents: int
    model: str
    notes: list[str] = []


class Packs(Answer):
    packs: list[Pack]


_ADMIN: dict[str, Any] = {"role": "admin", "toolset": "admin"}

CORPUS_BUILD = Operation(
    "corpus_build", "GET /v1/corpus/pack", BuildRequest, Download, "A collection as a pack file.", **_ADMIN
)
CORPUS_INSTALL = Operation(
    "corpus_install",
    "POST /v1/corpus",
    InstallRequest,
    Pack,
    "Download a pack and install it as a read-only collection.",
    writes=True,
    tool=True,
    **_ADMIN,
)
CORPUS_UPLOAD = Operation(
    "corpus_upload",
    "POST /v1/corpus/upload",
    UploadPackRequest,
    Pack,
    "Install an uploaded pack as a read-only collection.",
    writes=True,
    multipart=True,
    **_ADMIN,
)
CORPUS_LIST = Operation(
    "corpus_list", "GET /v1/corpus", Nothing, Packs, "The installed packs.", toolset="admin", tool=True
)
CORPUS_REMOVE = Operation(
    "corpus_remove",
    "DELETE /v1/corpus",
    InCollection,
    Done,
    "Remove an installed pack.",
    writes=True,
    tool=True,
    confirm="type",
    **_ADMIN,
)
