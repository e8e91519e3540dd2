"""Lists what an autotuner would try: 40 configs of a matrix product, and 20 of attention."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import triton
from kernels import attention, matmul

from warpwave.triton import Tensor

DEVICES = ["h100", "b200", "mi300x"]
# Given a shape and "float16".
MakeTensor = Callable[[tuple[int, ...], str], Any]


@dataclass(frozen=True)
class Sweep:
    name: str
    kernel: Any
    configs: list[Any]
    grid: Callable[[dict[str, Any]], tuple[int, ...]]
    args: list[Any]


def of_matmul(m: int = 2048, n: int = 2048, k: int = 2048, tensor: MakeTensor = Tensor) -> Sweep:
    tiles = [
        (16, 16),
        (32, 32),
        (64, 64),
        (64, 128),
        (128, 64),
        (128, 128),
        (128, 256),
        (256, 128),
        (64, 256),
        (256, 256),
    ]
    configs = [
        triton.Config({"BM": rows, "BN": columns, "BK": depth}, num_warps=warps, num_stages=stages)
        for rows, columns in tiles
        for depth, warps, stages in [(32, 4, 2), (32, 4, 4), (64, 4, 3), (64, 8, 2)]
    ]
    tensors = [tensor(shape, "float16") for shape in [(m, k), (k, n), (m, n)]]

    def grid(meta: dict[str, Any]) -> tuple[int, ...]:
        return (triton.cdiv(m, meta["BM"]) * triton.cdiv(n, meta["BN"]),)

    return Sweep(f"matmul {m}x{n}x{k}", matmul, configs, grid, [*tensors, m, n, k])


def of_attention(heads: int = 16, length: int = 2048, width: int = 64, tensor: MakeTensor = Tensor) -> Sweep:
    configs = [
        triton.Config({"D": width, "BM": rows, "BN": keys}, num_warps=warps, num_stages=stages)
        for rows, keys in [(16, 32), (64, 32), (64, 64), (128, 64), (128, 128)]
        for warps in (4, 8)
        for stages in (1, 3)
    ]
    args = [*(tensor((heads, length, width), "float16") for _ in range(4)), length, width**-0.5]
    return Sweep(
        f"attention {heads}x{length}x{width}", attention, configs, lambda it: (length // it["BM"], heads), args
    )
