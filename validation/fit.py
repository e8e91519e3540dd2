#!/usr/bin/env python3
"""Fits the launch numbers of seven devices to timed streams, and prints the errors of `warpwave predict`.

It needs warpwave on PATH. With --sources it also needs CUDA 12, to compile the kernels of launches/published.jsonl.
Their sources and listings are other people's, and stay outside this repository.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

Row = dict[str, Any]
LAUNCHES = Path(__file__).parent / "launches"
# The clocks were not stated, and no stream that both reads and writes fills the DRAM of these two.
KEPT = ["launch.light_clock", "gh200:memory.dram_efficiency", "mi300x:memory.dram_efficiency"]
SGEMM_PARAMETERS = "(int, int, int, float, float *, float *, float, float *)"


def warpwave(*words: object) -> Row:
    result: Row = json.loads(subprocess.check_output(["warpwave", *map(str, words), "--format", "json"]))
    return result


def fit_streams(plot: Path | None) -> None:
    """Prints each device's errors, and its fitted numbers as a model file has them."""
    words = ["calibrate", "--launches", LAUNCHES / "streams.yaml", "--model", LAUNCHES / "assumed.yaml"]
    devices = warpwave(*words, *(f"--keep={number}" for number in KEPT), *(["--plot", plot] if plot else []))["devices"]
    for device in devices:
        errors = ", ".join(f"{device[key]:.1%} {key}" for key in ("error_before", "fitted_error", "held_out_error"))
        print(f"{device['id']}: {len(device['launches'])} launches, {errors}")
        print("  " + ", ".join(f"{number['path']}: {number['value']:g}" for number in device["parameters"]))
    for key in ("before", "fitted", "held_out"):
        found = [abs(row[key] / row["measured"] - 1) for device in devices for row in device["launches"]]
        print(f"all streams, {key}: {mean(found):.1%} on average, {max(found):.0%} at worst")


def compiled(row: Row, sources: Path, target: str, folder: Path) -> Path:
    """The cubin of a row's kernel. `sources` holds a checkout of each repository, under its name."""
    source = (sources / row["repository"].split("/")[1] / row["source"]).resolve()
    instance = f"template __global__ void {row['kernel']}{SGEMM_PARAMETERS};" if "<" in row["kernel"] else ""
    defines = [f"-D{name}={value}" for name, value in row.get("defines", {}).items()]
    cubin = folder / ("".join(filter(str.isalnum, str([row["kernel"], defines, target]))) + ".cubin")
    if not cubin.exists():
        (folder / "kernel.cu").write_text(f'#include "{source}"\n{instance}\n')
        # The SGEMMs include this header and use nothing of it.
        (folder / "cublas_v2.h").touch()
        command = ["nvcc", "-cubin", "-O3", "-w", "-Wno-deprecated-gpu-targets", f"-arch={target}", f"-I{folder}"]
        subprocess.run([*command, *defines, folder / "kernel.cu", "-o", cubin], check=True)
    return cubin


def compare(name: str, rows: list[Row], device: str, target: str, sources: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        launches = [
            {"listing": str(compiled(row, sources, target, folder)), "kernel": row["kernel"].split("<")[0] + "*"}
            | {"device": device, "grid": row["grid"], "block_size": row["block"], "args": row["args"]}
            for row in rows
        ]
        (folder / "launches.yaml").write_text(json.dumps({"launches": launches}))
        predicted = [
            it["microseconds"] for it in warpwave("predict", "--launches", folder / "launches.yaml")["launches"]
        ]
    measured = [row["microseconds"] for row in rows]
    errors = [abs(ours / theirs - 1) for ours, theirs in zip(predicted, measured, strict=True)]
    print(f"{name} on {device}: {len(rows)} launches, {mean(errors):.1%} on average, {max(errors):.0%} at worst")
    kernels = dict.fromkeys(row["kernel"] for row in rows)
    if len(kernels) == 1:
        first = measured[predicted.index(min(predicted))]
        print(f"  the one ranked first has {min(measured) / first:.0%} of the best one's speed")
    for kernel in kernels:
        ratios = [ours / row["microseconds"] for ours, row in zip(predicted, rows) if row["kernel"] == kernel]
        print(f"  {kernel}: predicted over measured {min(ratios):.2f} to {max(ratios):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="draw the streams' predicted against measured times in this file")
    parser.add_argument("--sources", type=Path, help="a folder with NVIDIA_SGEMM_PRACTICE and benchmark_hub")
    arguments = parser.parse_args()
    fit_streams(arguments.plot)
    if arguments.sources:
        rows = [json.loads(line) for line in (LAUNCHES / "published.jsonl").read_text().splitlines()]
        sgemms = [row for row in rows if "defines" not in row]
        compare("convolutions", [row for row in rows if "defines" in row], "rtx-3090", "sm_86", arguments.sources)
        compare("SGEMMs", sgemms, "rtx-3090", "sm_86", arguments.sources)
        # docs/accuracy.md says why.
        compare("SGEMMs", sgemms, "v100", "sm_70", arguments.sources)


if __name__ == "__main__":
    main()
