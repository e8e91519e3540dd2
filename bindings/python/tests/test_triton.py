"""`warpwave.triton`, with the real compiler and autotuner. The expected orders follow from the hardware."""

import os
import subprocess
import sys
from pathlib import Path

import numpy
import pytest
import triton
import triton.language as tl
from kernels import matmul
from sweeps import of_attention, of_matmul

import warpwave
from warpwave.triton import Tensor, assert_no_regression, prune, rank

N = 1 << 24
VECTORS = [Tensor(N, "float32"), Tensor(N, "float32"), N]


@triton.jit
def copy(X, Y, n, BLOCK: tl.constexpr, STRIDE: tl.constexpr = 1):
    tl.static_assert(BLOCK != 8, "not 8")
    at = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)) * STRIDE % n
    tl.store(Y + at, tl.load(X + at))


@triton.jit
def copy_or_walk(X, Y, n, BLOCK: tl.constexpr, WALKS: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    for step in range(tl.load(X).to(tl.int32) if WALKS else 1):
        tl.store(Y + at + step, tl.load(X + at + step))


@triton.jit
def copy_rows(X, Y, rows, width):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        at = tl.arange(0, 1024)
        tl.store(Y + row * width + at, tl.load(X + row * width + at, at < width), at < width)


@triton.jit
def sum_in_parts(X, Y, n, steps):
    across, sides = n // 64, tl.arange(0, 64)
    total = tl.zeros((64, 64), tl.float32)
    for step in range(steps):
        total += tl.load(X + (tl.program_id(1) * steps + step) * 4096 + sides[:, None] * 64 + sides[None, :])
    rows, columns = tl.program_id(0) // across * 64 + sides, tl.program_id(0) % across * 64 + sides
    tl.atomic_add(Y + rows[:, None] * n + columns[None, :], total, sem="relaxed")


def blocks(meta):
    return (N // meta["BLOCK"],)


def tile(rows, columns, warps=4, stages=2):
    return triton.Config({"BM": rows, "BN": columns, "BK": 32}, num_warps=warps, num_stages=stages)


def cached():
    return set(Path(os.environ["TRITON_CACHE_DIR"]).glob("*/*.cubin"))


@pytest.mark.parametrize("device", ["h100", "b200", "mi300x"])
def test_tiles_that_leave_the_chip_idle_or_reuse_nothing_rank_low(device):
    sweep, good, idle, tiny = of_matmul(1024, 1024, 2048), tile(64, 64), tile(256, 256, warps=8), tile(16, 16)
    ranking = rank(matmul, [tiny, idle, good], sweep.grid, sweep.args, device=device)
    assert [it.status for it in ranking] == ["timed"] * 3
    assert ranking[0].config is good
    assert next(it.bottleneck for it in ranking if it.config is idle) == "grid"
    assert ranking[0].launch.flops == 2 * 1024 * 1024 * 2048


def test_a_config_that_spills_ranks_low():
    # 512 accumulators for each thread, which has 255 registers.
    sweep, spilling = of_matmul(4096, 4096, 1024), tile(256, 256)
    first, last = rank(matmul, [spilling, tile(128, 128)], sweep.grid, sweep.args, device="h100")
    assert last.config is spilling and last.microseconds > 2 * first.microseconds


def test_waves_that_repeat_each_others_work_rank_low():
    sweep = of_attention()
    configs = [{"D": 64, "BM": rows, "BN": 32, "num_warps": 8, "num_stages": 1} for rows in (16, 128)]
    ranking = rank(sweep.kernel, configs, sweep.grid, sweep.args, device="a100")
    assert [row["BM"] for row in ranking.rows()] == [128, 16]


def test_configs_that_cannot_run_come_last_with_the_reason():
    ranking = rank(copy, [{"BLOCK": 8}, {"BLOCK": 1024}], blocks, VECTORS, device="gfx942")
    assert [it.status for it in ranking] == ["timed", "cannot run"]
    assert "not 8" in ranking[1].reason and "not 8" in str(ranking)
    assert ranking[0].launch.dram_read_bytes == pytest.approx(4 * N, rel=0.01)

    sweep = of_matmul()
    [deep] = rank(matmul, [tile(128, 128, stages=8)], sweep.grid, sweep.args, device="rtx-3090")
    assert deep.status == "cannot run" and "shared memory" in deep.reason


def test_an_option_that_the_target_lacks_spoils_only_its_config():
    options = [{"num_ctas": 2}, {"waves_per_eu": 2}, {"num_warps": 3}, {}]
    ranking = rank(copy, [{"BLOCK": 1024, **own} for own in options], blocks, VECTORS, device="a100")
    assert [it.status for it in ranking] == ["timed"] + ["cannot run"] * 3
    assert rank(copy, [{"BLOCK": 1024}], (1, 70_000), VECTORS, device="a100")[0].status == "cannot run"


def test_clusters_are_not_judged():
    [ranked] = rank(copy, [{"BLOCK": 4096, "num_ctas": 2}], blocks, VECTORS, device="h100")
    assert ranked.status == "not judged" and "num_ctas" in ranked.reason


def test_arguments_are_numpys_too_and_wrong_ones_are_refused():
    def time(*args):
        return rank(copy, [{"BLOCK": 1024}], blocks, args, device="mi300x")[0].microseconds

    assert time(*[numpy.empty(N, numpy.float32)] * 2, numpy.int64(N)) == time(*VECTORS)
    for args, said in [(VECTORS[:2], "copy.. missing"), ([*VECTORS, 1024], "both"), ([*VECTORS, 1, 2, 3], "too many")]:
        with pytest.raises(TypeError, match=said):
            time(*args)
    with pytest.raises(TypeError, match="compiled Triton kernel"):
        warpwave.analyze(copy)


def test_rows_that_are_not_aligned_are_all_read_whatever_the_grid():
    args = [Tensor((16384, 781), "float32")] * 2 + [16384, 781]
    for grid in (384, 385):
        [ranked] = rank(copy_rows, None, grid, args, device="gfx1100")
        assert ranked.launch.dram_read_bytes == pytest.approx(4 * 16384 * 781, rel=0.08)


def test_the_parts_of_a_split_add_to_one_tile_in_the_cache():
    args = [Tensor(N, "float32"), Tensor((256, 256), "float32"), 256, 64]
    [ranked] = rank(sum_in_parts, None, (16, 16), args, device="a100")
    assert ranked.launch.dram_write_bytes == pytest.approx(4 * 256 * 256, rel=0.2)


def test_with_no_gpu_a_device_is_asked_for():
    with pytest.raises(warpwave.Error, match="device="):
        rank(copy, [{"BLOCK": 1024}], blocks, VECTORS)


def autotuned(kernel, configs, hook):
    def do_bench(launch, **options):
        launch()
        return [1.0] * 3

    return triton.autotune(configs, key=["n"], prune_configs_by=hook, do_bench=do_bench)(kernel)


def test_the_autotuner_times_the_best_and_the_unjudged_and_compiles_none_again(launches):
    shapes = [(32, 1, False), (2048, 4, False), (64, 2, True), (32, 8, False)]
    configs = [triton.Config({"BLOCK": block, "WALKS": walks}, num_warps=warps) for block, warps, walks in shapes]
    kernel, before = autotuned(copy_or_walk, configs, prune(1)), cached()
    kernel[blocks](*VECTORS[:2], n=N)
    assert list(kernel.configs_timings) == configs[1:3]
    assert {it.num_warps for it in launches} == {4, 2}
    assert len(cached() - before) == len(configs)


def test_a_hook_that_cannot_rank_keeps_every_config(launches):
    configs = [triton.Config({"BLOCK": block}) for block in (256, 512, 1024)]
    kernel = autotuned(copy, configs, prune(1, device="no-such", first=lambda configs, *_, **__: configs[1:]))
    with pytest.warns(UserWarning, match="no-such"):
        kernel[blocks](*VECTORS)
    assert list(kernel.configs_timings) == configs[1:]


def test_a_compiled_kernel_brings_its_block_and_its_arguments(launches, monkeypatch):
    # The disassembler is then that of Triton's wheel.
    monkeypatch.setenv("PATH", "")
    compiled = copy.warmup(*VECTORS, BLOCK=1024, num_warps=8, num_stages=2, grid=(1,))
    [launch] = warpwave.predict(compiled, grid=N // 1024, args=VECTORS)
    assert (launch.name, launch.variant, launch.block_size) == ("copy", "num_warps=8 num_stages=2", [256, 1, 1])
    assert launch.dram_write_bytes == pytest.approx(4 * N, rel=0.01)
    assert warpwave.analyze(compiled.asm["cubin"])[0].target == "sm_80"
    for args, said in [({}, "lacks `n`"), ({"n": 1000}, "multiple of 16"), ({"n": N, "BLOCK": 64}, "`BLOCK` = 1024")]:
        with pytest.raises(warpwave.Error, match=said):
            warpwave.predict(compiled, grid=1, args=args)


def test_the_command_tells_a_caches_kernels_apart(monkeypatch, folder):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(folder / "cache"))
    for device in ("a100", "mi300x"):
        rank(copy, [{"BLOCK": 512, "num_warps": it, "num_stages": 3} for it in (2, 4)], blocks, VECTORS, device=device)
    words = [sys.executable, "-m", "warpwave", "analyze", "cache", "--summary"]
    table = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert [table.count(f"num_warps={warps} num_stages=3") for warps in (2, 4)] == [2, 2]


@pytest.mark.parametrize("device", ["a100", "mi300x"])
def test_the_gate_fails_a_scattered_copy(device, monkeypatch):
    def gate(**more):
        configs = [{"BLOCK": block, **more} for block in (512, 1024)]
        return assert_no_regression(copy, configs, blocks, VECTORS, device=device, baseline="new/copy.json")

    with pytest.raises(AssertionError, match="WARPWAVE_UPDATE_BASELINE=1"):
        gate()
    with monkeypatch.context() as patch:
        patch.setenv("WARPWAVE_UPDATE_BASELINE", "1")
        gate()
    assert [it.file for it in gate().kernels if it.file.startswith("/")] == [] and len(gate().kernels) == 2
    with pytest.raises(AssertionError, match="the time rose"):
        gate(STRIDE=33)
