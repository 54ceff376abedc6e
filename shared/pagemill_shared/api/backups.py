"""Backing up and restoring."""

from typing import Annotated, Any

from pagemill_shared.api.operation import Answer, CollectionName, Download, Operation, Request
from pagemill_shared.settings import about


class BackupRequest(Request, kw_only=True):
    collections: Annotated[list[CollectionName], about("Default: all, with the keys' hashes.")] = []


class RestoreRequest(Request, kw_only=True):
    replace: Annotated[bool, about("Replace the collections that exist already.")] = False
    keys: Annotated[bool, about("Bring back its keys too, even those that were revoked since.")] = False


class RestoreFromUrl(RestoreRequest, kw_only=True):
    url: Annotated[str, about("Where the archive can be downloaded.", max_length=4000)]
    sha256: Annotated[str, about("The archive's SHA-256.", pattern="^[0-9a-fA-F]{64}$")]


class Restored(Answer):
    collections: list[str]
    documents: int
    keys: int


_ADMIN: dict[str, Any] = {"role": "admin", "toolset": "admin", "writes": True}

CREATE_BACKUP = Operation("create_backup", "POST /v1/backup", BackupRequest, Download, "A backup archive.", **_ADMIN)
UPLOAD_BACKUP = Operation(
    "upload_backup",
    "POST /v1/restore",
    RestoreRequest,
    Restored,
    "Restore an uploaded backup.",
    multipart=True,
    **_ADMIN,
)
RESTORE_BACKUP = Operation(
    "restore_backup",
    "POST /v1/restore-url",
    RestoreFromUrl,
    Restored,
    "Restore a backup from a URL.",
    tool=True,
    confirm="ask",
    **_ADMIN,
)
