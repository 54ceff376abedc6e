"""Write infra/nginx/writes.conf: the routes of the operations that write."""

import re
from pathlib import Path

from pagemill_shared.api.registry import OPERATIONS

TARGET = Path(__file__).resolve().parent.parent / "infra/nginx/writes.conf"


def routes() -> str:
    writing = [operation for operation in OPERATIONS.values() if operation.writes]
    lines = ["# Written by scripts/balancer_routes.py. Run it again after adding an operation that writes."]
    for path, method in sorted((path, one.method) for one in writing for path in (one.path, *one.aliases)):
        pattern = re.sub(r"{\w+}", "[^/]+", path)
        lines.append(f'"{method} {path}" ingest;' if pattern == path else f'"~^{method} {pattern}$" ingest;')
    return "\n".join([*lines, ""])


if __name__ == "__main__":
    TARGET.write_text(routes())
