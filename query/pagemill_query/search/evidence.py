"""What one collection's index says about a question."""

from dataclasses import dataclass
from typing import NamedTuple

from pagemill_query.search.profiles import Profile
from pagemill_query.search.question import Question
from pagemill_shared.embedding.models import Embedder
from pagemill_shared.index.engine import Hit, Json
from pagemill_shared.index.reader import IndexReader
from pagemill_shared.index.schema import DENSE, FILE, WORDS
from pagemill_shared.store.records import Collection
from pagemill_shared.store.vectors import Vector

# Without this a Qdrant server counts deleted points, and an edited collection ranks unlike a fresh one.
_LIVING_POINTS: Json = {"idf": {"corpus": {}}}


@dataclass
class Target:
    """A collection, ready to be searched."""

    collection: Collection
    index: IndexReader
    profile: Profile
    must: list[Json]
    keywords: bool
    model: Embedder | None


class Evidence(NamedTuple):
    """Each list is best first. A record's id among passages stands for the document's summary."""

    target: Target
    words: list[Hit]
    files: list[Hit]
    dense: list[Hit]
    depth: int

    @property
    def exhausted(self) -> bool:
        return max(len(self.words), len(self.files), len(self.dense)) < self.depth


def gather(target: Target, question: Question, vector: Vector | None, depth: int, *, exact: bool = False) -> Evidence:
    shared: Json = {"limit": depth} | ({"filter": {"must": target.must}} if target.must else {})
    searches: dict[str, Json] = {}
    if target.keywords and question.terms:
        profile = target.profile
        question = question.for_code() if profile.name == "code" else question.for_prose()
        sparse = {WORDS: question.passage_vector(profile.definition), FILE: question.file_vector(profile.path)}
        for name, weights in sparse.items():
            searches[name] = {
                "query": {"indices": list(weights), "values": list(weights.values())},
                "params": _LIVING_POINTS,
            }
    if vector is not None:
        searches[DENSE] = {"query": vector.tolist(), "params": {"exact": exact}}
    found = target.index.search([shared | search | {"using": name} for name, search in searches.items()])
    hits = dict(zip(searches, found, strict=True))
    return Evidence(target, hits.get(WORDS, []), hits.get(FILE, []), hits.get(DENSE, []), depth)
