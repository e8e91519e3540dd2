#!/usr/bin/env python3
"""Measures what ranking costs, beside the time that Triton takes to compile the same configs. Usage: share.py [DEVICE...]"""

import os
import sys
from tempfile import TemporaryDirectory
from time import perf_counter

import sweeps

from warpwave.triton import rank


def seconds(device: str, cache: str, workers: int | None) -> float:
    os.environ["TRITON_CACHE_DIR"], start = cache, perf_counter()
    for sweep in (sweeps.of_matmul(), sweeps.of_attention()):
        rank(sweep.kernel, sweep.configs, sweep.grid, sweep.args, device=device, workers=workers)
    return perf_counter() - start


for device in sys.argv[1:] or sweeps.DEVICES:
    with TemporaryDirectory() as first, TemporaryDirectory() as second:
        # The second run finds each kernel in Triton's cache, so all of it is counted as ours.
        both, ours = seconds(device, first, workers=1), seconds(device, first, workers=1)
        compiling, on_all_cores = both - ours, seconds(device, second, workers=None)
    print(
        f"{device}: Triton compiles in {compiling:.1f} s. On one thread warpwave adds {ours / compiling:.0%}; "
        f"on {os.cpu_count()} cores, compiling and ranking take {on_all_cores / compiling - 1:+.0%}",
        flush=True,
    )
