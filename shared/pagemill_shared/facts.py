"""What one source file shows about itself. Workers record it; replicas join it."""

from msgspec import Struct


class Definition(Struct, array_like=True):
    name: str
    qualified: str
    kind: str
    line: int
    """Where the name stands."""
    start: int
    end: int


class FileFacts(Struct, array_like=True):
    language: str
    definitions: list[Definition] = []
    """In source order, an owner before its members."""
