#!/usr/bin/env python3
"""Builds kernels.cu, times its loops on the first NVIDIA GPU, and saves the timings beside the binary's listing.

Building needs nvcc and cuobjdump. Timing needs only the driver, so the two can happen on different machines.
"""

import argparse
import ctypes
import json
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
CUBIN, LISTING, COMPILER = "kernels.cubin", "kernels.sass", "compiler.txt"
BUFFER_BYTES = 4 << 20
WAVES_PER_SIMD = (1, 2, 4, 8)
ITERATIONS, REPEATS = 500, 5
# From cuda.h.
DEVICE_SMS, DEVICE_MAJOR, DEVICE_MINOR, FUNCTION_MAX_THREADS = 16, 75, 76, 0


class Gpu:
    """The few calls of the CUDA driver API that timing needs."""

    def __init__(self) -> None:
        try:
            self.driver = ctypes.CDLL("libcuda.so.1")
        except OSError:
            sys.exit("no NVIDIA driver found; use --build-only TARGET to build without a GPU")
        self.call("cuInit", 0)
        self.device = self.integer("cuDeviceGet", 0)
        self.call("cuCtxSetCurrent", self.handle("cuDevicePrimaryCtxRetain", self.device))
        name = ctypes.create_string_buffer(256)
        self.call("cuDeviceGetName", name, len(name), self.device)
        self.name = name.value.decode()
        self.sms, major, minor = (
            self.integer("cuDeviceGetAttribute", key, self.device) for key in (DEVICE_SMS, DEVICE_MAJOR, DEVICE_MINOR)
        )
        self.target = f"sm_{major}{minor}"
        self.simds = 2 if self.target == "sm_60" else 4
        self.input, self.output, self.stamps = (
            self.handle("cuMemAlloc_v2", ctypes.c_size_t(BUFFER_BYTES)) for _ in range(3)
        )
        self.call("cuMemsetD8_v2", self.input, 0, ctypes.c_size_t(BUFFER_BYTES))

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.driver, function)(*arguments):
            sys.exit(f"{function} failed with CUDA error {status}")

    def integer(self, function: str, *arguments: object) -> int:
        result = ctypes.c_int()
        self.call(function, ctypes.byref(result), *arguments)
        return result.value

    def handle(self, function: str, *arguments: object) -> ctypes.c_void_p:
        result = ctypes.c_void_p()
        self.call(function, ctypes.byref(result), *arguments)
        return result

    def elapsed(self, kernel: ctypes.c_void_p, threads: int, blocks: int, iterations: int) -> float | None:
        """Median cycles from an SM's first start to its last end, over the SMs that got exactly `blocks` blocks."""
        count = ctypes.c_int(iterations)
        pointers = map(ctypes.addressof, (self.input, self.output, self.stamps, count))
        arguments = (ctypes.c_void_p * 4)(*pointers)
        self.call("cuLaunchKernel", kernel, blocks * self.sms, 1, 1, threads, 1, 1, 0, None, arguments, None)
        self.call("cuCtxSynchronize")
        warps = blocks * threads // 32
        stamps = (ctypes.c_longlong * 3 * (warps * self.sms))()
        self.call("cuMemcpyDtoH_v2", stamps, self.stamps, ctypes.c_size_t(ctypes.sizeof(stamps)))
        by_sm: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for start, end, sm in stamps:
            by_sm[sm].append((start, end))
        spans = [max(e for _, e in own) - min(s for s, _ in own) for own in by_sm.values() if len(own) == warps]
        return statistics.median(spans) if spans else None


def output_of(*command: object) -> str:
    try:
        return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}; building needs nvcc and cuobjdump from CUDA 12")


def build(target: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arch = "sm_90a" if target == "sm_90" else target
    flags = ("-cubin", "-O3", "-std=c++17", "-Wno-deprecated-gpu-targets", f"-arch={arch}")
    output_of("nvcc", *flags, HERE / "kernels.cu", "-o", folder / CUBIN)
    (folder / LISTING).write_text(output_of("cuobjdump", "-sass", "-res-usage", folder / CUBIN))
    (folder / COMPILER).write_text(output_of("nvcc", "--version").splitlines()[-2])


def time_kernel(gpu: Gpu, module: ctypes.c_void_p, name: str) -> Iterator[dict[str, object]]:
    kernel = gpu.handle("cuModuleGetFunction", module, name.encode())
    threads = gpu.integer("cuFuncGetAttribute", FUNCTION_MAX_THREADS, kernel)
    most_blocks = gpu.integer("cuOccupancyMaxActiveBlocksPerMultiprocessor", kernel, threads, ctypes.c_size_t(0))
    for waves in WAVES_PER_SIMD:
        blocks, remainder = divmod(waves * gpu.simds * 32, threads)
        if remainder or blocks > most_blocks:
            continue
        # The difference between two lengths leaves out the start and the end of the loop.
        runs = [[gpu.elapsed(kernel, threads, blocks, n * ITERATIONS) for n in (1, 2)] for _ in range(REPEATS)]
        samples = [(long - short) / (ITERATIONS * waves) for short, long in runs if short and long]
        if not samples:
            print(f"{name}, {waves} waves: the blocks were not spread evenly; skipped", file=sys.stderr)
            continue
        yield {
            "id": f"{name}-w{waves}",
            "group": name.split("_")[0],
            "target": gpu.target,
            "waves": waves,
            "block_size": threads,
            "listing": LISTING,
            "kernel": name,
            "cycles": round(statistics.median(samples), 2),
            "spread": round(max(samples) - min(samples), 2),
        }


def measure(gpu: Gpu, built: Path, sets: Path) -> Path:
    listing = (built / LISTING).read_text()
    module = gpu.handle("cuModuleLoad", bytes(built / CUBIN))
    names = sorted(re.findall(r"Function : (\w+)", listing))
    rows = [row for name in names for row in time_kernel(gpu, module, name)]
    about = {
        "hardware": gpu.name,
        "measured_by": "validation/measure.py",
        "compiler": (built / COMPILER).read_text(),
        "driver": gpu.integer("cuDriverGetVersion"),
        "mean_error_limits": {"compute": 0.05},
    }
    folder = sets / re.sub(r"[^a-z0-9]+", "-", gpu.name.lower())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / LISTING).write_text(listing)
    (folder / "timings.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "set.json").write_text(json.dumps(about, indent=2) + "\n")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    stage = parser.add_mutually_exclusive_group()
    stage.add_argument("--build-only", metavar="TARGET", help="build for a target such as sm_90; needs no GPU")
    stage.add_argument("--prebuilt", action="store_true", help="time what --build-only left; needs no compiler")
    parser.add_argument("--build-folder", type=Path, default=HERE / "build")
    parser.add_argument("--sets", type=Path, default=HERE / "sets", help="where the new set's folder goes")
    options = parser.parse_args()
    if options.build_only:
        build(options.build_only, options.build_folder / options.build_only)
        return
    gpu = Gpu()
    built = options.build_folder / gpu.target
    if not options.prebuilt:
        build(gpu.target, built)
    elif not (built / CUBIN).exists():
        sys.exit(f"nothing is built for this GPU; run with --build-only {gpu.target} first")
    print(f"saved {measure(gpu, built, options.sets)}")


if __name__ == "__main__":
    main()
