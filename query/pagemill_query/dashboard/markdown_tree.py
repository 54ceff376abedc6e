"""Markdown as a tree of harmless elements, so that a page can show it without parsing any HTML."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from pagemill_shared.api.documents import Element

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# The web, mail, or a path: the page takes that for another document's key.
_FOLLOWED = re.compile(r"https?://|mailto:|(?!//)[^:#?]+(?:[#?]|$)", re.IGNORECASE)
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def elements(markdown: str, first_line: int) -> list[Element | str]:
    return _children(SyntaxTreeNode(_PARSER.parse(markdown)), first_line)


def _children(node: SyntaxTreeNode, first_line: int) -> list[Element | str]:
    return [element for child in node.children for element in _converted(child, first_line)]


def _converted(node: SyntaxTreeNode, first_line: int) -> list[Element | str]:
    lines = (node.map[0] + first_line, node.map[1] + first_line - 1) if node.map else None
    match node.type:
        case "inline":
            return _children(node, first_line)
        case "text":
            # A table's cell has no other way to break a line.
            pieces: list[Element | str] = []
            for piece in _BREAK.split(node.content):
                pieces += [Element("br", []), piece]
            return pieces[1:]
        case "softbreak":
            return ["\n"]
        case "image":
            return [Element("em", [f"[image: {node.content}]" if node.content else "[image]"])]
        case "fence" | "code_block":
            return [Element("pre", [node.content], lines)]
        case "code_inline":
            return [Element("code", [node.content])]
        case "link" if _FOLLOWED.match(str(node.attrs["href"])):
            return [Element("a", _children(node, first_line), href=str(node.attrs["href"]))]
        case "link":
            return _children(node, first_line)
    start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
    return [Element(node.tag, _children(node, first_line), lines, start=start)]
