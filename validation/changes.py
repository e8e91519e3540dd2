#!/usr/bin/env python3
"""Puts source-level changes, harmful and harmless, before the gate, and prints how often it is wrong.

Each change in changes/kernels.toml is compiled for both vendors, with a seeded choice of targets and of each kernel's
parameters. It needs warpwave, nvcc, cuobjdump and clang-22 on PATH.
"""

import argparse
import hashlib
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from string import Template

import tomllib

HERE = Path(__file__).resolve().parent
BUILD = HERE / "build/changes"
VENDORS = [
    {"sm_75": "t4", "sm_80": "a100", "sm_86": "rtx-3090", "sm_89": "rtx-4090", "sm_90": "h100"},
    {"gfx906": "mi50", "gfx90a": "mi210", "gfx942": "mi300x", "gfx1030": "rx-6900-xt", "gfx1100": "rx-7900-xtx"},
]
VERDICTS = ["passed", "failed", "cannot tell"]


@dataclass(frozen=True)
class Change:
    name: str
    label: str
    target: str
    device: str
    block: str
    args: str
    # Before and after.
    sources: tuple[str, str]
    grids: tuple[str, str]


def changes(seed: int, rounds: int) -> Iterator[Change]:
    chance = random.Random(seed)
    for name, kernel in tomllib.loads((HERE / "changes/kernels.toml").read_text()).items():
        for target, device in [it for vendor in VENDORS for it in chance.sample(sorted(vendor.items()), rounds)]:
            drawn = {key: chance.choice(values) for key, values in kernel["draw"].items()}
            for label in ("harmful", "harmless"):
                for edit, (old, new, *grid) in kernel[label].items():
                    if old not in kernel["source"]:
                        raise SystemExit(f"{name} does not have the text that {edit} replaces")
                    before = Template(kernel["source"]).substitute(drawn)
                    after = Template(kernel["source"].replace(old, new)).substitute(drawn)
                    grids = (kernel["grid"], grid[0] if grid else kernel["grid"])
                    block, args = kernel["block"], kernel["args"]
                    if before != after:
                        yield Change(f"{name}.{edit}", label, target, device, block, args, (before, after), grids)


def compiled(source: str, target: str) -> Path:
    text = (HERE / "changes/prelude.h").read_text() + source
    listing = BUILD / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.{target}.s"
    if listing.exists():
        return listing
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        file, binary, made = (Path(folder) / name for name in ("k.cu", "k.cubin", "k.s"))
        file.write_text(text)
        common: list[str | Path] = ["-O3", "-I", HERE.parent / "tests/corpus/src", file]
        if target.startswith("sm_"):
            subprocess.run(["nvcc", "-w", "-cubin", f"-arch={target}", *common, "-o", binary], check=True)
            made.write_bytes(subprocess.check_output(["cuobjdump", "-sass", "-res-usage", binary]))
        else:
            hip = ["clang-22", "-x", "hip", "--offload-device-only", "--no-gpu-bundle-output"]
            hip += ["-nogpulib", "-nogpuinc", "-S"]
            subprocess.run([*hip, f"--offload-arch={target}", *common, "-o", made], check=True)
        made.rename(listing)
    return listing


def verdict(change: Change, has_launch: bool) -> tuple[str, str]:
    """With what the gate says."""
    with tempfile.TemporaryDirectory() as folder:
        for source, grid, update in zip(change.sources, change.grids, (["--update-baseline"], []), strict=True):
            options = ["--block-size", change.block, "--device", change.device, "--baseline", "baseline.json", *update]
            launch = ["--grid", grid, "--args", change.args] if has_launch else []
            command = ["warpwave", "check", str(compiled(source, change.target)), *options, *launch]
            done = subprocess.run(command, check=False, capture_output=True, text=True, cwd=folder)
            if update and done.returncode:
                raise SystemExit(f"{change.name} on {change.target} has no baseline:\n{done.stdout}{done.stderr}")
    return VERDICTS[done.returncode], f"{' '.join(command[1:])}\n{done.stdout}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3, help="how many targets of each vendor a kernel gets")
    parser.add_argument("--verbose", action="store_true", help="also show the gate's words where it is not right")
    options = parser.parse_args()
    BUILD.mkdir(parents=True, exist_ok=True)
    cases = list(changes(options.seed, options.rounds))
    with ThreadPoolExecutor(cpu_count()) as pool:
        for has_launch, title in ((False, "With no launch"), (True, "With a launch")):
            counts: Counter[tuple[str, str]] = Counter()
            print(title)
            for change, (result, said) in zip(cases, pool.map(verdict, cases, [has_launch] * len(cases)), strict=True):
                counts[change.label, result] += 1
                if result != ("failed" if change.label == "harmful" else "passed"):
                    print(f"  {change.label} {change.name} on {change.target}: {result}", said * options.verbose)
            for label in ("harmful", "harmless"):
                print(f"  Of the {label}:", ", ".join(f"{counts[label, it]} {it}" for it in VERDICTS))


if __name__ == "__main__":
    main()
