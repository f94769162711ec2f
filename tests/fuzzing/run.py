"""Run the differential fuzzer. The exit status is 1 if it has a finding."""

import argparse
import itertools
import os
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from fuzzer.campaign import Campaign

from poolproof.engine.internal_errors import RAISE_VARIABLE


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, default=1, help="elapsed time after which no claim starts")
    parser.add_argument("--replay", nargs="+", metavar="CLAIM_SEED", help="check only these findings' claims")
    options = parser.parse_args()
    os.environ[RAISE_VARIABLE] = "1"
    campaign, start = Campaign(), time.monotonic()
    for seed in options.replay or (f"{options.seed}:{index}" for index in itertools.count()):
        if finding := campaign.run_seed(seed):
            print(finding, flush=True)
        if not options.replay and time.monotonic() - start > 60 * options.minutes:
            break
    minutes = (time.monotonic() - start) / 60
    print(f"{minutes:.1f} minutes ({time.process_time() / 60:.1f} of CPU), {campaign.format_totals()}")
    return 1 if campaign.findings else 0


if __name__ == "__main__":
    sys.exit(main())
