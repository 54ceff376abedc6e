"""What the benchmarks of one machine share: timing, and a service to time."""

import http.client
import json
import statistics
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from laptop import PAGEMILL, Laptop, Service

__all__ = ["PAGEMILL", "Laptop", "Link", "Service", "milliseconds", "percentile", "report", "seconds"]


class Link:
    """One kept connection, as an agent's client holds."""

    def __init__(self, url, key=None):
        self._link = http.client.HTTPConnection(urlsplit(url).netloc, timeout=900)
        self._headers = {"X-API-Key": key} if key else {}

    def ask(self, route, body=None, **query):
        target = f"{route}?{urlencode(query)}" if query else route
        self._link.request("POST" if body else "GET", target, body and json.dumps(body).encode(), self._headers)
        reply = self._link.getresponse()
        answer = json.loads(reply.read())
        if reply.status >= 300:
            raise RuntimeError(answer)
        return answer


def milliseconds(work, items):
    times = []
    for item in items:
        start = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - start))
    return times


def seconds(work):
    return milliseconds(lambda _: work(), [0])[0] / 1000


def percentile(times, share=50):
    return statistics.quantiles(times, n=100, method="inclusive")[share - 1]


def report(what, figure, target=""):
    print(f"{what:<58}{figure:>26}   {target}", flush=True)
