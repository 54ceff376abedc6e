"""A YAML document as plain values that remember their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node

from pagemill_ingest.code.walker import last_line, line, parse, parts, text

_DEEPEST = 100
_SEPARATOR = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)


@dataclass(slots=True)
class Item:
    """A scalar, a list or a mapping. What is missing reads as an empty one."""

    line: int = 0
    end: int = 0
    text: str = ""
    items: list["Item"] = field(default_factory=list)
    fields: dict[str, "Item"] = field(default_factory=dict)

    def get(self, *path: str) -> "Item":
        item = self
        for name in path:
            item = item.fields.get(name) or Item()
        return item

    def each(self) -> list["Item"]:
        """A list's items, where one scalar may stand for a list."""
        return [self] if self.text else self.items

    def descendants(self) -> Iterator[tuple[str, "Item"]]:
        """Every value below, with the name of the field that holds it or its list."""
        pending = [("", self)]
        for name, item in pending:
            yield name, item
            pending += [(name, inner) for inner in item.items]
            pending += item.fields.items()


def documents(source: str) -> list[Item]:
    """Each document is parsed alone, so that a broken one costs only itself."""
    found, offset = [], 0
    for chunk in _SEPARATOR.split(source):
        last = offset + chunk.rstrip().count("\n") + 1
        found += [_convert(node, offset, last, 0) for node in parts(parse("yaml", chunk))[:1]]
        offset += chunk.count("\n")
    return found


def _convert(node: Node, offset: int, last: int, depth: int) -> Item:
    while node.type in ("document", "block_node", "flow_node", "block_sequence_item") and (inner := parts(node)):
        node = inner[-1]
    item = Item(line(node) + offset, min(last_line(node) + offset, last))
    if node.type.endswith("scalar"):
        item.text = text(node).strip("'\"")
    elif depth < _DEEPEST:
        for child in parts(node):
            if key := child.child_by_field_name("key"):
                value = child.child_by_field_name("value")
                item.fields[text(key).strip("'\"")] = _convert(value, offset, last, depth + 1) if value else Item()
            elif node.type.endswith("sequence"):
                item.items.append(_convert(child, offset, last, depth + 1))
    return item
