"""Tests of the trainer, on generated sets alone. They need a built onefold, which `ONEFOLD` may name."""

import functools
import os

import sets


@functools.cache
def binary() -> str:
    return os.environ.get("ONEFOLD") or sets.build_onefold()
