"""How evidence is weighed in prose and in code, and which of the two a collection is."""

import time
from dataclasses import dataclass, replace

from pagemill_query.recent import Recent
from pagemill_shared.index.conditions import any_of
from pagemill_shared.index.points import term
from pagemill_shared.index.reader import IndexReader
from pagemill_shared.store.records import Collection


@dataclass(frozen=True)
class Profile:
    name: str
    dense: float
    """The share of meaning in a hybrid score."""
    file: float
    """The share of the whole document in a keyword score."""
    path: float
    """The weight of a word in the path, against one in the text."""
    definition: float
    standings: tuple[float, float, float]
    """What ordinary files, tests and examples are multiplied by."""
    rerank: float
    """The share of the cross-encoder in a reranked score."""


PROSE = Profile("prose", dense=0.4, file=0.5, path=0.3, definition=0.5, standings=(1, 1, 1), rerank=0.4)
CODE = Profile("code", dense=0.25, file=0.65, path=1.5, definition=1.5, standings=(1, 0.5, 0.6), rerank=0.1)
_CODE_SHARE = 0.3
_SETTLED_DOCUMENTS = 200


class Profiles:
    def __init__(self) -> None:
        self._found: Recent[tuple[float, Profile]] = Recent(10_000)

    def of(self, collection: Collection, index: IndexReader, *, fresh: bool = False) -> Profile:
        retrieval = collection.retrieval
        profile = {"prose": PROSE, "code": CODE}.get(retrieval.profile or "") or self._by_content(index, fresh)
        return profile if retrieval.dense_weight is None else replace(profile, dense=retrieval.dense_weight)

    def _by_content(self, index: IndexReader, fresh: bool) -> Profile:
        until, profile = self._found.get(index.name) or (0.0, PROSE)
        if time.monotonic() < until - 1.0 * fresh:
            return profile
        findable = any_of("state", ["searchable", "indexed"])
        documents = sum(index.counts("state", [findable]).values())
        code = sum(index.counts("state", [findable, any_of("terms", [term("kind", "code")])]).values())
        profile = CODE if code > documents * _CODE_SHARE else PROSE
        self._found.put(index.name, (time.monotonic() + (30 if documents > _SETTLED_DOCUMENTS else 1), profile))
        return profile
