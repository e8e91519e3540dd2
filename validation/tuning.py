#!/usr/bin/env python3
"""Runs tune on the corpus and on a seeded sample of the GEMMs that cuBLASLt and rocBLAS ship, and prints its gains.

The run fails where a tuned listing is not equivalent by diff, has a new alarm, or does not assemble to
equivalent code. It needs
warpwave, cuobjdump and LLVM 22 on PATH.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

from libraries import ALARMS, output_of, sampling_parser

CORPUS = Path(__file__).resolve().parent.parent / "tests/corpus/listings"
NVIDIA_TARGETS = ["sm_50", "sm_70", "sm_80", "sm_86", "sm_90"]
AMD_TARGETS = ["gfx803", "gfx906", "gfx90a", "gfx1030", "gfx1100"]


@dataclass
class Tally:
    speedups: list[float] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    edits: Counter[str] = field(default_factory=Counter)
    refusals: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def corpus() -> Iterator[tuple[Path, str]]:
    for listing in sorted([*CORPUS.glob("*.s"), *CORPUS.glob("*.cuobjdump.txt")]):
        yield listing, listing.name.split(".")[1]


def cublas(library: Path, count: int, seed: int, folder: Path) -> Iterator[tuple[Path, str]]:
    names = defaultdict(set)
    for name, target in re.findall(r"-([^-]+)\.(sm_\d+)[af]?\.elf\.bin", output_of("cuobjdump", "-ltext", library)):
        if "gemm" in name and "split_k" not in name:
            names[target].add(name)
    for target in NVIDIA_TARGETS:
        chosen = random.Random(seed).sample(sorted(names[target]), min(count, len(names[target])))
        listing = folder / f"cublas.{target}.{count}.{seed}.sass"
        if chosen and not listing.exists():
            dump = ("cuobjdump", "-sass", "-res-usage", "-arch", target, "-fun", ",".join(chosen), library)
            listing.write_text(output_of(*dump))
        if chosen:
            yield listing, target


def rocblas(libraries: Path, count: int, seed: int, folder: Path) -> Iterator[tuple[Path, str]]:
    """Asked for a symbol, llvm-objdump stops at its first label, so each kernel is cut out by addresses."""
    for target in AMD_TARGETS:
        library = min(libraries.glob(f"**/TensileLibrary_{target}*.co"))
        starts = sorted(
            (int(at, 16), name) for at, name in re.findall(r"(\w+) T (\S+)", output_of("llvm-nm-22", "-D", library))
        )
        for index in random.Random(seed).sample(range(len(starts) - 1), min(count, len(starts) - 1)):
            listing = folder / f"rocblas.{target}.{index}.s"
            if not listing.exists():
                bounds = (f"--start-address={starts[index][0]}", f"--stop-address={starts[index + 1][0]}")
                listing.write_text(output_of("llvm-objdump-22", "-d", *bounds, library))
            yield listing, target


def tune(listing: Path, target: str, tuned: Path, tally: Tally) -> None:
    def run(*words: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run(list(map(str, words)), check=False, capture_output=True, text=True)

    options, start = ("--target", target, "--format=json"), time.perf_counter()
    done = run("warpwave", "tune", listing, "-o", tuned, "--force", *options)
    if done.returncode != 0:
        (tally.refusals if "cannot be tuned" in done.stderr else tally.faults).append(done.stderr.strip())
        return
    kernels = json.loads(done.stdout)["kernels"]
    tally.seconds.append((time.perf_counter() - start) / len(kernels))
    for kernel, pair in zip(kernels, json.loads(run("warpwave", "diff", listing, tuned, *options).stdout)["kernels"]):
        if kernel["refusal"]:
            tally.refusals.append(f"{listing.name}: {kernel['name']}: {kernel['refusal']}")
            continue
        old, new = pair["old"], pair["new"]
        tally.speedups.append(old["hot_region"]["cycles"] / new["hot_region"]["cycles"] - 1)
        tally.edits.update(edit["kind"] for edit in kernel["edits"])
        if not pair["equivalent"] or any(it["code"] in ALARMS for it in new["diagnostics"]):
            tally.faults.append(f"{listing.name}: {kernel['name']}: {pair['difference']}")
    if target.startswith("gfx") and any(kernel["edits"] for kernel in kernels):
        binary, again = tuned.with_suffix(".o"), tuned.with_suffix(".dis")
        triple = ("-triple=amdgcn-amd-amdhsa", f"-mcpu={target}")
        assembled = run("llvm-mc-22", *triple, "-filetype=obj", tuned, "-o", binary)
        again.write_text(run("llvm-objdump-22", "-d", binary).stdout)
        if (
            assembled.returncode != 0
            or '"equivalent": true' not in run("warpwave", "diff", listing, again, *options).stdout
        ):
            tally.faults.append(f"{listing.name} does not assemble to an equivalent kernel: {assembled.stderr[:300]}")


def main() -> int:
    options = sampling_parser(__doc__, 20, "for each of five targets of a library", "dumps").parse_args()
    faults = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        choice = (options.kernels, options.seed, folder)
        for name, listings in (
            ("rocBLAS", options.rocblas and rocblas(options.rocblas, *choice)),
            ("cuBLASLt", options.cublas and cublas(options.cublas, *choice)),
            ("Corpus", corpus()),
        ):
            tally = Tally()
            for listing, target in listings or ():
                tune(listing, target, folder / f"tuned.{listing.name}", tally)
            if tally.speedups:
                gains = tally.speedups
                print(*(f"refused: {it}" for it in tally.refusals), *(f"fault: {it}" for it in tally.faults), sep="\n")
                print(
                    f"{name}: {len(gains)} tuned, {len(tally.refusals)} refused; "
                    f"{', '.join(f'{sum(it >= least for it in gains)} gain {least:.0%}' for least in (0.01, 0.05))}; "
                    f"median {median(gains):.1%}, ninth decile {quantiles(gains, n=10)[-1]:.1%}, most {max(gains):.1%}, "
                    f"least {min(gains):.1%}; {median(tally.seconds):.1f} s a kernel; {dict(tally.edits)}",
                    flush=True,
                )
            faults += len(tally.faults)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
