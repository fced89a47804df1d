"""Time the scoring of one new pair from Python, after a run on a generated registry.

python benches/score.py [--records N]
"""

import argparse
import statistics
import time
from itertools import pairwise

import onefold
from onefold import example


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--records", type=int, default=1_000_000)
    result = onefold.dedupe(example.registry(parser.parse_args().records)[0], progress=False)
    seconds = []
    for a, b in pairwise(example.registry(5000, seed=2)[0].sort("name").to_dicts()):
        started = time.perf_counter()
        result.score(a, b)
        seconds.append(time.perf_counter() - started)
    cuts = statistics.quantiles(seconds[1:], n=100)
    print(f"The first pair: {seconds[0]:.1f} s. Then a median of {cuts[49] * 1e6:.0f} µs,", end=" ")
    print(f"and 99% within {cuts[98] * 1e6:.0f} µs.")


if __name__ == "__main__":
    main()
