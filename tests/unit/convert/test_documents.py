"""Word processors, slides, books and markup languages."""

import json

from pagemill_ingest.convert import convert
from samples.zipped import book, opendocument, pptx, shape, word, word_paragraph, word_run


def markdown(name, data):
    return convert(name, data.encode() if isinstance(data, str) else data).markdown


def test_merged_word_cells_do_not_shift_their_row():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{word_paragraph(text)}</w:tc>"

    rows = [
        cell("A", '<w:gridSpan w:val="2"/>') + cell("C"),
        cell("tall", '<w:vMerge w:val="restart"/>') + cell("1") + cell("2"),
        cell("", "<w:vMerge/>") + cell("3") + cell("a|b"),
    ]
    table = markdown("a.docx", word(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>"))
    assert table == "| A |  | C |\n| --- | --- | --- |\n| tall | 1 | 2 |\n| tall | 3 | a\\|b |\n"


def test_tracked_changes_are_accepted():
    changes = {"ins": "new ", "del": "old ", "moveFrom": "there ", "moveTo": "here"}
    body = "".join(f"<w:{kind}>{word_run(text)}</w:{kind}>" for kind, text in changes.items())
    assert markdown("a.docx", word(f"<w:p>{body}</w:p>")) == "new here\n"


def test_word_lists_are_numbered_as_word_shows_them():
    numbering = """<w:abstractNum w:abstractNumId="0">
    <w:lvl w:ilvl="0"><w:start w:val="6"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
    <w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%2)"/></w:lvl>
    </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>"""
    items = (word_paragraph("x", f'<w:numPr><w:ilvl w:val="{n}"/><w:numId w:val="1"/></w:numPr>') for n in "01101")
    expected = "6. x\n    i) x\n    ii) x\n7. x\n    i) x\n"
    assert markdown("a.docx", word("".join(items), numbering=numbering)) == expected


def test_word_links_equations_text_boxes_and_footnotes_survive():
    box = f"<w:txbxContent>{word_paragraph('Boxed')}</w:txbxContent>"
    body = f"""<w:p><w:hyperlink r:id="hyperlink">{word_run("Site")}</w:hyperlink>{word_run(" says ")}
    <m:oMath><m:sSup><m:e><m:t>c</m:t></m:e><m:sup><m:t>2</m:t></m:sup></m:sSup></m:oMath>
    <w:r><w:footnoteReference w:id="2"/><mc:AlternateContent><mc:Choice>{box}</mc:Choice>
    <mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r></w:p>"""
    data = word(body, footnotes=f'<w:footnote w:id="2">{word_paragraph("A note")}</w:footnote>')
    assert markdown("a.docx", data) == "[Site](https://example.org/) says $c^{2}$[^2]\n\nBoxed\n\n[^2]: A note\n"


def test_prose_cannot_pass_for_a_heading_or_a_fence():
    assert markdown("a.docx", word(word_paragraph("# of dives") + word_paragraph("```"))) == "\\# of dives\n\n\\```\n"


def test_odt_accepts_changes_and_keeps_lists_and_notes():
    styles = """<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1"
    text:start-value="4"/></text:list-style>"""
    body = """<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:list text:style-name="L">
    <text:list-item><text:p>Dive<text:note><text:note-citation>i</text:note-citation><text:note-body><text:p>Deep</text:p>
    </text:note-body></text:note></text:p></text:list-item></text:list>"""
    assert markdown("a.odt", opendocument("text", body, styles)) == "4. Dive[^1]\n\n[^1]: Deep\n"


def test_slides_keep_their_order_groups_notes_and_numbers():
    slides = [shape("One", "title") + f"<p:grpSp>{shape('Grouped')}</p:grpSp>" + shape("7", "sldNum"), "", shape("End")]
    converted = convert("a.pptx", pptx(slides, notes="Say this"))
    assert converted.markdown == "## One\n\nGrouped\n\n### Notes\n\nSay this\n\n## Slide 3\n\nEnd\n"
    assert (converted.pages, converted.title) == ([(1, 1), (9, 3)], "One")


def test_epub_chapters_are_found_by_any_path_and_titled_from_the_contents():
    contents = '<ncx><navPoint><navLabel><text>Ice</text></navLabel><content src="b%20c.xhtml"/></navPoint></ncx>'
    data = book({"../text/z.xhtml": "<p>First</p>", "b%20c.xhtml": "<p>Second</p>"}, {"book/toc.ncx": contents})
    assert markdown("a.epub", data) == "First\n\n# Ice\n\nSecond\n"


def test_a_missing_chapter_costs_its_share_of_confidence():
    converted = convert("a.epub", book({"1.xhtml": "<p>First</p>", "2.xhtml": ""}))
    assert converted.confidence == 0.5
    assert "2.xhtml" in converted.warnings[0]


def test_rtf_reads_code_pages_unicode_links_and_footnotes():
    text = r"""{\rtf1\ansicpg1250{\fonttbl{\f0 A;}{\f1\fcharset204 B;}}{\*\unknown x}\'e8 {\f1 \'e4} \u-10240?\u-8398?
 {\field{\*\fldinst HYPERLINK "https://example.org"}{\fldrslt site}}{\deleted gone}{\footnote note}}"""
    assert markdown("a.rtf", text) == "č д 𐌲 [site](https://example.org)[^1]\n\n[^1]: note\n"


def test_tex_expands_macros_and_keeps_mathematics_and_code():
    text = r"""\newcommand{\pet}[1]{the #1 walrus}\section*{Caf\'e}\label{s} 5\% of \pet{old}~weigh $x^2$.
\begin{enumerate}\item \emph{One} \item Two\end{enumerate}\begin{verbatim}
a % b
\end{verbatim}"""
    expected = "## Café\n\n5% of the old walrus weigh $x^2$.\n\n1. *One*\n2. Two\n\n```\na % b\n```\n"
    assert markdown("a.tex", text) == expected


def test_sphinx_roles_and_directives_are_read_as_their_text():
    text = """Use :class:`~a.B`, see :ref:`the guide <g>`.

.. a comment

.. note:: Mind
   the ice.

.. code-block:: python
   :linenos:

   dive()
"""
    assert markdown("a.rst", text) == "Use `a.B`, see the guide.\n\nNote:\n\nMind the ice.\n\n```python\ndive()\n```\n"


def test_a_notebook_keeps_text_outputs_and_drops_pictures():
    outputs = [{"text": ["\x1b[1m10%\r100%\n"]}, {"data": {"image/png": "iVBOR", "text/plain": "<Figure size 1x1>"}}]
    notebook = {"cells": [{"cell_type": "code", "source": ["go()"], "outputs": outputs}]}
    assert markdown("a.ipynb", json.dumps(notebook)) == "```python\ngo()\n```\n\n```output\n100%\n```\n"
