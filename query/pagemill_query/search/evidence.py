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


def _shared(target: Target, depth: int) -> Json:
    return {"limit": depth} | ({"filter": {"must": target.must}} if target.must else {})


def by_keywords(target: Target, question: Question, depth: int) -> list[list[Hit]]:
    """The best passages, and the best whole documents."""
    if not (target.keywords and question.terms):
        return [[], []]
    profile = target.profile
    question = question.for_code() if profile.name == "code" else question.for_prose()
    vectors = {WORDS: question.passage_vector(profile.definition), FILE: question.file_vector(profile.path)}
    shared = _shared(target, depth) | {"params": _LIVING_POINTS}
    queries = {name: {"indices": list(weights), "values": list(weights.values())} for name, weights in vectors.items()}
    return target.index.search([shared | {"using": name, "query": query} for name, query in queries.items()])


def by_meaning(target: Target, vector: Vector | None, depth: int, *, exact: bool = False) -> list[Hit]:
    if vector is None:
        return []
    search = {"using": DENSE, "query": vector.tolist(), "params": {"exact": exact}}
    return target.index.search([_shared(target, depth) | search])[0]
