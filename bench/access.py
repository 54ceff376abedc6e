"""What checking a key adds to a search, and schemathesis over the OpenAPI document of a service started here.

    python bench/access.py [--examples N]

It needs `schemathesis` on PATH. The ingest and query services' documents are the two halves of this one.
"""

import argparse
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from pagemill_shared.api.registry import OPERATIONS
from timing import Laptop, Link, milliseconds, percentile, report

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Generated text must never become an address to fetch or a model to download, nor a time to wait.
CONFIG = """
[parameters]
collection = "c"
timeout = 0
"""
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if isinstance(case.body, dict):
        for name, value in {"url": "http://127.0.0.1:1/", "model": "none", "wait_timeout": 0}.items():
            if name in case.body:
                case.body[name] = value
        if isinstance(case.body.get("collection"), str) and len(case.body["collection"]) % 2:
            case.body["collection"] = "c"
"""


def filled(stack, scratch, name, **settings):
    laptop = Laptop(Path(scratch, name), model="none", **settings)
    laptop.variables["HF_HUB_OFFLINE"] = "1"
    service = stack.enter_context(laptop.serve())
    service.put("c", {f"{n}.py": f"def note{n}():\n    return 'word{n % 7}'\n" for n in range(200)})
    service.settle("c")
    return service


def main(examples):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        keyless, keyed = filled(stack, scratch, "keyless"), filled(stack, scratch, "keyed", admin_key="k" * 32)
        links = [Link(keyless.url), Link(keyed.url, keyed.holder("searcher").key)]
        times = milliseconds(lambda link: link.ask("/v1/search", {"collection": "c", "query": "word3"}), links * 2000)
        without, with_key = percentile(times[::2]), percentile(times[1::2])
        report(
            "a search with a key, against one without, p50",
            f"{with_key - without:+.2f} ms, {with_key / without:.2f}x",
            "under 1 ms",
        )
        Path(scratch, "schemathesis.toml").write_text(f'hooks = "hooks"\n{CONFIG}')
        Path(scratch, "hooks.py").write_text(HOOKS)
        command = [
            "schemathesis",
            "run",
            f"{keyed.url}/openapi.json",
            "-H",
            f"X-API-Key: {keyed.key}",
            "--checks",
            CHECKS,
        ]
        command += ["--max-examples", str(examples), "--phases", "coverage,fuzzing", "--seed", "1"]
        # These would take away the collection that the others are tried on, so they go last.
        last = "|".join(name for name, operation in OPERATIONS.items() if operation.confirm == "type")
        runs = [
            subprocess.run([*command, f"--{side}-operation-id-regex", last], cwd=scratch)
            for side in ("exclude", "include")
        ]
        return max(run.returncode for run in runs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=25)
    sys.exit(main(parser.parse_args().examples))
