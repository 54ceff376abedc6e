"""HTML, and templates that hold it. Tags are scanned, since a template's need not balance."""

import re

from pagemill_ingest.code.css import read_rules
from pagemill_ingest.code.draft import Draft
from pagemill_ingest.code.links import local_path
from pagemill_shared.facts import FileFacts

_TOKEN = re.compile(
    r"""<!--.*?(?:-->|\Z)
    |\{%-?\s*+(?:extends|include|import|from)\s++["'](?P<template>[^"'\n]++)
    |<(?P<tag>[A-Za-z][\w-]*+)(?P<attributes>(?:\{%[^%<]*+%\}|"[^"<]*+"|'[^'<]*+'|[^<>])*+)""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(
    r"""(?<![\w:-])([\w:-]++)\s*+=\s*+(?:"((?:\{%[^%<{]*+%\}|[^"])*+)"?|'([^']*+)'?|([^\s"'>]++))""",
)
_TEMPLATE_CODE = re.compile(r"\{%[^%{]*+%\}|\{\{[^{}]*+\}\}")
_QUOTED = re.compile(r"""["']([^"']++)["']""")
_NAME = re.compile(r"(?<!\S)[A-Za-z_][\w-]*+(?!\S)")
_RAW_ENDS = {tag: re.compile(f"</{tag}", re.IGNORECASE) for tag in ("script", "style")}


def read(key: str, source: str) -> FileFacts:
    draft = Draft("html")
    line, counted, position = 1, 0, 0
    while token := _TOKEN.search(source, position):
        position = token.end()
        if token["template"]:
            draft.depend(token["template"], kind="include")
        if not token["tag"]:
            continue
        tag = token["tag"].lower()
        for attribute in _ATTRIBUTE.finditer(source, *token.span("attributes")):
            line, counted = line + source.count("\n", counted, attribute.start()), attribute.start()
            _attribute(draft, tag, attribute[1].lower(), attribute[2] or attribute[3] or attribute[4] or "", line)
        if tag in _RAW_ENDS:
            closing = _RAW_ENDS[tag].search(source, position)
            end = closing.start() if closing else len(source)
            line, counted = line + source.count("\n", counted, position), position
            if tag == "style":
                read_rules(draft, source[position:end], line)
            position = end
    return draft.finish()


def _attribute(draft: Draft, tag: str, name: str, value: str, line: int) -> None:
    if name in ("href", "src"):
        if value.startswith("#") and _NAME.fullmatch(value[1:]):
            draft.mention(value[1:], value, line, None)
        # `{% static "app.css" %}` and its kin name the file in quotes.
        quoted = _QUOTED.findall(value) if value.startswith("{") else [value]
        if path := local_path(quoted[-1] if quoted else ""):
            draft.depend(path, kind="import" if tag in ("link", "script") else "link")
    elif name in ("class", "id", "for"):
        plain = _TEMPLATE_CODE.sub(lambda code: " " if code[0][1] == "%" else "?", value)
        for offset, row in enumerate(plain.split("\n")):
            for word in _NAME.findall(row):
                if name == "id":
                    draft.define(word, "id", line + offset, line + offset, line + offset).qualified = f"#{word}"
                draft.mention(word, f".{word}" if name == "class" else f"#{word}", line + offset, None)
