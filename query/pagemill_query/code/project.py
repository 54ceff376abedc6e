"""The questions that can be asked of a set of files."""

from collections.abc import Collection, Mapping

from pagemill_query.code.answers import RELATIONS, Direction, Edge, MappedFile, Node, Relations
from pagemill_shared.facts import FileFacts


class Project:
    def __init__(self, files: Mapping[str, FileFacts]) -> None:
        self._files = files

    def symbol(
        self, name: str, *, path: str | None = None, line: int | None = None, include: Collection[str] = RELATIONS
    ) -> Relations | None:
        return None

    def suggest(self, name: str) -> list[str]:
        return []

    def graph(self, key: str, direction: Direction = "both", depth: int = 1) -> tuple[list[Node], list[Edge]]:
        return [Node(key, 0)], []

    def folder_map(self, prefix: str = "") -> list[MappedFile]:
        return []
