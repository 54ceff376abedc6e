"""Damage files at random, and report every conversion that is unsound or slow.

    python bench/fuzz_converters.py [FOLDER...] [--rounds N] [--causes]

It starts from the test vectors and any small files in the folders. A finding's seed reproduces it.
"""

import argparse
import os
import sys
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from pagemill_ingest.convert import ConversionFailed, Skipped, convert
from samples.damage import check_sound, damaged
from samples.vectors import VECTORS

MAX_BYTES = 100_000
SLOW_SECONDS = 3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--rounds", type=int, default=100, help="for each file")
    parser.add_argument("--causes", action="store_true", help="count the exceptions behind refusals")
    args = parser.parse_args()
    os.environ["PAGEMILL_OCR"] = "off"
    paths = [path for folder in args.folders for path in sorted(folder.rglob("*")) if path.is_file()]
    files = [(vector.name, vector.data) for vector in VECTORS]
    files += [(path.name, path.read_bytes()) for path in paths if path.stat().st_size <= MAX_BYTES]
    outcomes: Counter[str] = Counter()
    causes: Counter[str] = Counter()
    for name, data in files:
        for seed in range(args.rounds):
            mutant, start = damaged(data, Random(f"{name} {seed}")), time.process_time()
            try:
                check_sound(convert(name, mutant))
                outcome = "converted"
            except (ConversionFailed, Skipped) as error:
                outcome = "refused"
                if cause := error.__cause__:
                    frame = traceback.extract_tb(cause.__traceback__)[-1]
                    causes[f"{type(cause).__name__} in {Path(frame.filename).name}:{frame.lineno}"] += 1
            except Exception:  # noqa: BLE001 - these are the findings
                outcome = "unsound"
                traceback.print_exc(-1)
            outcome = "slow" if time.process_time() - start > SLOW_SECONDS else outcome
            outcomes[outcome] += 1
            if outcome in ("unsound", "slow"):
                print(f"{outcome}: {name}, seed {seed}")
    for cause, count in causes.most_common() if args.causes else ():
        print(f"{count:6} {cause}")
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return int(bool(outcomes["unsound"] or outcomes["slow"]))


if __name__ == "__main__":
    sys.exit(main())
