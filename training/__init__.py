"""Trains the models that onefold ships. README.md in this folder says how."""

import sys
from pathlib import Path

# Training reads sets, generates registries and measures accuracy with the benchmarks' modules, so that
# its figures are comparable with theirs. The benchmarks are plain scripts, not an installed package.
sys.path.append(str(Path(__file__).parents[1] / "benches"))
