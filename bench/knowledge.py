"""Installing a pack beside building its collection, and a flat search from start to exit.

    python bench/knowledge.py SCIFACT_FOLDER

The documents are the first 1,000 abstracts of SciFact (BEIR layout; Wadden et al., 2020).
"""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import Laptop, milliseconds, percentile, report, seconds

DOCUMENTS = 1000


def write_documents(source, folder):
    """Gives their titles."""
    rows = list(map(json.loads, gzip.decompress((source / "corpus.jsonl.gz").read_bytes()).splitlines()[:DOCUMENTS]))
    folder.mkdir()
    for row in rows:
        (folder / f"{row['_id']}.md").write_text(f"# {row['title']}\n\n{row['text']}\n", encoding="utf-8")
    return [row["title"] for row in rows]


def packs(scratch, folder):
    """Each side has a home of its own, so the pack finds no vectors to reuse, and a daemon that is already running."""
    maker, taker, pack = Laptop(scratch / "maker"), Laptop(scratch / "taker"), scratch / "abstracts.pack"
    try:
        for laptop in (maker, taker):
            laptop.text("collections")
        building = seconds(lambda: maker.text("add", folder, "-c", "abstracts", "--wait", "indexed"))
        building += seconds(
            lambda: maker.text("corpus", "build", "abstracts", "--license", "ODC-By-1.0", "--version", "1", "-o", pack)
        )
        installing = seconds(lambda: taker.text("corpus", "install", pack))
        assert taker.json("status", "-c", "abstracts")["indexed"] == DOCUMENTS
    finally:
        maker.stop()
        taker.stop()
    report("a pack: adding and building, then installing", f"{building:.1f} s, {installing:.1f} s")
    report("installing is faster by", f"{building / installing:.1f}x", "10x or more")


def flat(scratch, folder, titles):
    laptop = Laptop(scratch / "flat")
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    laptop.text("flat", "build", cwd=folder)
    ours = percentile(milliseconds(lambda title: laptop.text("flat", "search", title, cwd=folder), titles[:25]))
    bare = percentile(milliseconds(lambda _: subprocess.run([sys.executable, "-c", ""], check=True), range(25)))
    report(
        "`flat search`, start to exit, p50, and against Python's start",
        f"{ours:.0f} ms, {ours / bare:.1f}x",
        "under 300",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scifact", type=Path)
    with tempfile.TemporaryDirectory() as name:
        documents = Path(name, "abstracts")
        asked = write_documents(parser.parse_args().scifact, documents)
        packs(Path(name), documents)
        flat(Path(name), documents, asked)
