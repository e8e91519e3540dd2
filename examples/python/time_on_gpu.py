#!/usr/bin/env python3
"""Times every config on the running GPU, and prints the share of the autotuned speed that the best few reach.

Needs PyTorch. Usage: time_on_gpu.py [DEVICE]
"""

import sys
from math import inf
from statistics import geometric_mean
from typing import Any

import sweeps
import torch
import triton
from triton.runtime.errors import TritonError

from warpwave.triton import rank

KEPT = (1, 3, 8)
MATMULS = [(1024, 1024, 1024), (2048, 2048, 2048), (4096, 4096, 4096), (256, 4096, 4096), (8192, 1024, 512)]
ATTENTIONS = [(16, 2048, 64), (32, 1024, 128), (4, 8192, 64)]


def random_tensor(shape: tuple[int, ...], dtype: str) -> Any:
    return torch.randn(shape, dtype=getattr(torch, dtype), device="cuda")


def milliseconds(sweep: sweeps.Sweep, config: Any) -> float:
    try:
        return float(triton.testing.do_bench(lambda: sweep.kernel[sweep.grid](*sweep.args, **config.all_kwargs())))
    except TritonError:
        return inf


def shares_reached(sweep: sweeps.Sweep, device: str | None) -> list[float]:
    ranking = rank(sweep.kernel, sweep.configs, sweep.grid, sweep.args, device=device)
    times = [milliseconds(sweep, ranked.config) for ranked in ranking]
    return [min(times) / min(times[:kept]) for kept in KEPT]


def show(name: str, shares: list[float]) -> None:
    print(f"{name:<28}" + "".join(f"  best {kept}: {share:6.1%}" for kept, share in zip(KEPT, shares)), flush=True)


if __name__ == "__main__":
    rows = []
    for make, problems in [(sweeps.of_matmul, MATMULS), (sweeps.of_attention, ATTENTIONS)]:
        for problem in problems:
            sweep = make(*problem, random_tensor)
            rows.append(shares_reached(sweep, sys.argv[1] if sys.argv[1:] else None))
            show(sweep.name, rows[-1])
    show("geometric mean", [geometric_mean(column) if min(column) else 0.0 for column in zip(*rows)])
