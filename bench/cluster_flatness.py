"""Whether the cost of a document and a worker's memory stay flat as one collection grows, with keywords alone."""

import argparse
import sys

from cluster_rig import cpu_by_process, megabytes, say, stack, upload

_TOLERANCE = 1.2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=50_000)
    documents = parser.parse_args().documents
    step, rows = documents // 10, []
    with stack(PAGEMILL_MODEL="none") as cluster:
        front = cluster.service()
        upload(front, "warm", range(300))
        front.settle("warm")
        for start in range(0, 10 * step, step):
            before = cpu_by_process(cluster)
            upload(front, "growing", range(start, start + step))
            front.settle("growing")
            spent = {name: (now - before[name]) / step * 1000 for name, now in cpu_by_process(cluster).items()}
            rows.append((sum(spent.values()), memory := megabytes(cluster.processes["convert"].pid)))
            parts = ", ".join(f"{name} {ms:.2f}" for name, ms in spent.items() if ms >= 0.2)
            say(f"{start + step:>7} documents: {rows[-1][0]:.2f} ms each ({parts}); worker {memory:.0f} MB")
    cost, memory = (last / first for first, last in zip(rows[0], rows[-1], strict=True))
    say(f"the last tenth against the first: cost {cost:.2f} times, worker memory {memory:.2f} times")
    return int(max(cost, memory) > _TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
