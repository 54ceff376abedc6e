"""From an upload to finding it on a replica with `wait_for_keys`: on an idle cluster, then behind a bulk load."""

import argparse
import sys
import time

from cluster_rig import Cluster, keys, percentile, say, small_document, stack, upload
from pagemill_shared.settings import DEFAULT_MODEL


def round_trip(cluster: Cluster, collection: str, number: int, mode: str) -> tuple[bool, float]:
    key, started = f"{number}.md", time.perf_counter()
    cluster.service().upload(collection, {key: small_document(number)})
    replica = cluster.service(f"query-{number % 2 + 1}")
    answer = replica.search(collection, f"item{number}", mode=mode, wait_for_keys=[key])
    return key in keys(answer) and not answer["notReady"], time.perf_counter() - started


def report(title: str, trips: list[tuple[bool, float]]) -> None:
    p50, p95, most = (percentile((seconds for _, seconds in trips), share) * 1000 for share in (0.5, 0.95, 1))
    found = sum(found for found, _ in trips)
    say(f"{title}: found {found} of {len(trips)}; p50 {p50:.0f} ms, p95 {p95:.0f} ms, longest {most:.0f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1000)
    parser.add_argument("--bulk", type=int, default=10_000, help="Documents to queue for the second part; 0 skips it.")
    parser.add_argument("--mode", default="hybrid", choices=["hybrid", "keyword"], help="hybrid waits for the vectors.")
    arguments = parser.parse_args()
    idle: list[tuple[bool, float]] = []
    busy: list[tuple[bool, float]] = []
    with stack(PAGEMILL_MODEL=DEFAULT_MODEL if arguments.mode == "hybrid" else "none") as cluster:
        for number in range(2):  # Models load on first use.
            round_trip(cluster, "warm", number, arguments.mode)
        for number in range(arguments.rounds):
            idle.append(round_trip(cluster, "idle", number, arguments.mode))
            if len(idle) % 100 == 0 or len(idle) == arguments.rounds:
                report(f"idle, {arguments.mode}", idle)
        if arguments.bulk:
            say(f"queueing {arguments.bulk} documents with conversion stopped")
            cluster.end(["convert"])
            upload(cluster.service(), "bulk", range(arguments.bulk))
            cluster.start("convert")
            while len(busy) < 10 and (
                left := cluster.service().get("/v1/wait", collection="bulk", timeout=0)["pending"]
            ):
                busy.append(round_trip(cluster, "bulk", arguments.bulk + len(busy), "keyword"))
                say(f"searchable in {busy[-1][1]:.2f} s, behind {left} documents")
    if busy:
        report("behind the bulk load, keyword", busy)
    return int(not all(found for found, _ in idle + busy))


if __name__ == "__main__":
    sys.exit(main())
