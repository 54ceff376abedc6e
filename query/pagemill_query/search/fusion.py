"""From several ranked lists to one score for each passage, by ids alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagemill_query.search.evidence import Evidence
from pagemill_query.search.question import Question
from pagemill_shared.index.engine import Hit
from pagemill_shared.index.ids import record_of, standing_of

_IDENTIFIER_DENSE = 0.1
"""A model sees little difference between DEC-0054 and DEC-0055."""
_NEIGHBOURS = 0.5
"""The share of a document's best passage in the meaning of each of its passages."""
_SUMMARY_SHARE = 0.3
PARTS = ("keywords", "document", "meaning")


class Candidate(NamedTuple):
    """A record's id as `point` stands for a document that matched only as a whole, or by its summary."""

    score: float
    target: int
    point: int
    parts: tuple[float, float, float]
    factor: float
    by_summary: bool


class _Scale(NamedTuple):
    """Maps a kind of score to between 0 and 1, alike for all collections."""

    floor: float
    top: float

    @classmethod
    def over(cls, lists: Iterable[list[Hit]], depth: int) -> "_Scale":
        # What a full list left out scores at most its last, so that is where zero is.
        full = [hits for hits in lists if hits]
        floor = min((hits[-1][1] if len(hits) >= depth else 0.0 for hits in full), default=0.0)
        top = max((hits[0][1] for hits in full), default=1.0)
        return cls(floor if floor < top * 0.999 else min(0.0, top - 1), top)

    def of(self, hits: list[Hit]) -> dict[int, float]:
        floor, width = self.floor, (self.top - self.floor) or 1.0
        return {point: (score - floor) / width if score > floor else 0.0 for point, score in hits}


def fuse(question: Question, evidence: Sequence[Evidence]) -> list[Candidate]:
    depth = max((one.depth for one in evidence), default=0)
    words = _Scale.over((one.words for one in evidence), depth)
    files = _Scale.over((one.files for one in evidence), depth)
    candidates = []
    for number, one in enumerate(evidence):
        model = one.target.collection.live.model
        dense = _Scale.over((other.dense for other in evidence if other.target.collection.live.model == model), depth)
        candidates += _candidates(question, number, one, words.of(one.words), files.of(one.files), dense.of(one.dense))
    return sorted(candidates, reverse=True)


def _candidates(
    question: Question,
    number: int,
    evidence: Evidence,
    words: dict[int, float],
    files: dict[int, float],
    dense: dict[int, float],
) -> list[Candidate]:
    target = evidence.target
    profile = target.profile
    meaning = min(profile.dense, _IDENTIFIER_DENSE) if question.is_identifier else profile.dense
    meaning = 0.0 if not dense else meaning if target.keywords else 1.0
    own, whole = (1 - meaning) * (1 - profile.file), (1 - meaning) * profile.file
    neighbours = _NEIGHBOURS if target.keywords else 0.0
    factors = (1.0, 1.0, 1.0) if question.asks_for_tests else profile.standings
    summary_share = 1.0 if target.collection.retrieval.summary_mode == "expand" else _SUMMARY_SHARE

    documents = {point: record_of(point) for point in (*words, *dense)}
    best_dense = {documents[point]: score for point, score in reversed(dense.items())}
    with_passages = {document for point, document in documents.items() if point != document}
    documents = {p: d for p, d in documents.items() if p != d or d not in with_passages or summary_share == 1}
    documents |= {document: document for document in files if document not in with_passages}

    candidates = []
    for point, document in documents.items():
        in_words, in_file, in_meaning = words.get(point, 0.0), files.get(document, 0.0), dense.get(point, 0.0)
        if by_summary := document in words or document in dense:
            summary_words, summary_meaning = words.get(document, 0.0), dense.get(document, 0.0)
            in_words += summary_share * max(summary_words - in_words, 0)
            in_file = max(in_file, summary_words)
            in_meaning += summary_share * max(summary_meaning - in_meaning, 0)
        in_meaning += neighbours * (best_dense.get(document, 0.0) - in_meaning)
        parts = (own * in_words, whole * in_file, meaning * in_meaning)
        factor = factors[standing_of(point)]
        candidates.append(Candidate(round(sum(parts) * factor, 5), number, point, parts, factor, by_summary))
    return candidates
