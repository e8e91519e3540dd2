"""Declares the keywords of each function. They are the command's options, and `warpwave help COMMAND` explains them."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str]
# 256, (16, 16) or "16x16".
Sizes = int | Sequence[int] | str
# "ptr,ptr,4096", or one item for each argument: a tensor, a number or a word. A Triton kernel's may go by name.
Arguments = str | Sequence[Any] | Mapping[str, Any]


class KernelOptions(TypedDict, total=False):
    target: str
    device: str | Sequence[str]
    kernel: str | Sequence[str]
    trips: Mapping[str | int, int]
    block_size: Sizes
    shared_bytes: int
    registers: int
    wave_size: int
    include: File | Sequence[File]
    define: Mapping[str, int]
    model: File | Sequence[File]


class LoopOptions(KernelOptions, total=False):
    loop: str | int
    lines: tuple[int, int] | str
    waves: int
    memory: Literal["l1", "l2", "dram", "auto"]


class SortOptions(TypedDict, total=False):
    sort: str
    reverse: bool


class LaunchOptions(TypedDict, total=False):
    grid: Sizes
    args: Arguments


class LaunchesOptions(LaunchOptions, total=False):
    clock: float
    cache: Literal["cold", "warm"]
    launches: File


class AnalyzeOptions(LoopOptions, SortOptions, total=False):
    advice: bool


class PredictOptions(KernelOptions, LaunchesOptions, total=False):
    advice: bool


class CheckOptions(LoopOptions, LaunchOptions, total=False):
    min_fma_utilization: float | str
    policy: File
    baseline: File
    update_baseline: bool


class TuneOptions(LoopOptions, total=False):
    output: File
    force: bool


class ReportOptions(LoopOptions, LaunchesOptions, SortOptions, total=False):
    policy: File
    title: str
    label: str | Sequence[str]
    top: int
    output: File


class PlotOptions(ReportOptions, total=False):
    chart: str
    size: Sizes
    theme: Literal["light", "dark"]
