#!/usr/bin/env python3
"""Runs analyze, check and report on a seeded sample of the kernels that cuBLASLt and rocBLAS ship, for every target.

Shipped code is taken to be right, so the run fails on an alarm, a doubt, a lost kernel or a lost loop. What to expect
comes from the vendors' tools and the kernels' names. It needs warpwave, cuobjdump and LLVM 22 on PATH.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Report = dict[str, Any]
ALARMS = {
    "missing-wait",
    "short-stall",
    "stale-reuse",
    "shared-race",
    "unknown-instruction",
    "unreadable-line",
    "illegal-instruction",
    "undeclared-register",
}
# Hazards that the code really has, by kernel name and message. docs/libraries.md describes each.
REAL_HAZARDS = [
    ("_DB_.*_ISA90a_", r" while the ds_read_b32 "),
    ("_ASEM32_.*_DTVA1_.*_ISA90a_", r" while the buffer_load_dwordx4 "),
    ("_MI32x32x.*_ISA90a_", r"^a0 is read after only 76 of the 80 "),
    (r"_int32_i\d+gemm_int8_", r"is read while the LDG"),
]
MULTIPLY_ADD = re.compile(r"(?:[FD]FMA|HFMA2|IDP|[HIDQO]G?MMA|UTC[HIQO]MMA)\b(?!.*-?RZ, -?RZ)")


@dataclass
class Sample:
    """Some kernels of one target."""

    target: str
    # What selects them on warpwave's command line.
    arguments: list[str]
    names: list[str]
    # Says what is wrong with a kernel's loops, if anything is.
    lost_loop: Callable[[Report], str | None]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout


def cublas_samples(library: Path, count: int, seed: int, folder: Path) -> Iterator[Sample]:
    """Each sample is dumped once, since that takes far longer than all three commands."""
    names = defaultdict(set)
    for name, target in re.findall(r"-([^-]+)\.(sm_\d+)[af]?\.elf\.bin", output_of("cuobjdump", "-ltext", library)):
        names[target].add(name)

    def sample(target: str) -> Sample:
        chosen = random.Random(seed).sample(sorted(names[target]), min(count, len(names[target])))
        listing = folder / f"{library.name}.{target}.{count}.{seed}.sass"
        if not listing.exists():
            batches = (",".join(chosen[start : start + 100]) for start in range(0, len(chosen), 100))
            dump = ("cuobjdump", "-sass", "-res-usage", "-arch", target, "-fun")
            listing.write_text("".join(output_of(*dump, batch, library) for batch in batches))
        text = listing.read_text()
        loops = dict(working_loops(text))
        return Sample(target, [str(listing)], re.findall(r"Function : (\S+)", text), lambda it: sass_fault(it, loops))

    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(sample, sorted(names, key=lambda target: int(target[3:])))


def working_loops(listing: str) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """For each kernel's line: the backward branches that span multiply-adds and no other branch, as lines."""
    loops: list[tuple[int, int]] = []
    lines: dict[int, int] = {}
    last_work = last_branch = 0
    for number, line in enumerate(listing.split("\n"), 1):
        if "Function : " in line:
            loops, lines = [], {}
            yield number, loops
        elif found := re.match(r"\s*/\*(\w+)\*/[\s{]*(?:@\S+\s+)?([^;]*)", line):
            address, text = int(found[1], 16), found[2]
            lines[address] = number
            if MULTIPLY_ADD.match(text):
                last_work = number
            elif branch := re.match(r"(?:BRA|EXIT|RET|BRX|SYNC|BRK)\b(?:.*0x([0-9a-f]+))?", text):
                start = lines.get(int(branch[1], 16), 0) if branch[1] and text.startswith("BRA") else 0
                if last_branch < start <= last_work:
                    loops.append((start, number))
                last_branch = number


def sass_fault(kernel: Report, loops: dict[int, list[tuple[int, int]]]) -> str | None:
    for first, last in loops[kernel["line"]]:
        if not any(it["first_line"] <= first and last <= it["last_line"] for it in kernel["loops"]):
            return f"the loop in lines {first}-{last} is not listed"
        if kernel["hot_region"]["kind"] != "loop" or kernel["hot_region"]["fma_instructions"] == 0:
            return f"the loop in lines {first}-{last} has multiply-adds, and the hot region is no such loop"
    return None


def rocblas_samples(folder: Path, count: int, seed: int) -> Iterator[Sample]:
    for library in sorted(folder.glob("**/TensileLibrary_gfx*.co")):
        names = re.findall(r" T (\S+)", output_of("llvm-nm-22", "-D", library))
        chosen = random.Random(seed).sample(sorted(names), min(count, len(names)))
        arguments = [str(library), *(f"--kernel={name}" for name in chosen if count < len(names))]
        yield Sample(library.stem.split("_")[-1], arguments, chosen, tensile_fault)


def tensile_fault(kernel: Report) -> str | None:
    """The name has the block's tile and the depth in K. The main loop does that once or twice, and a tail loop less."""
    tile = re.search(r"_MT(\d+)x(\d+)x(\d+)_.*_WG(\d+)_(\d+)_(\d+)", kernel["name"])
    assert tile, kernel["name"]
    rows, columns, depth, *block = map(int, tile.groups())
    waves = block[0] * block[1] * block[2] / kernel["wave_size"]
    # A complex product is four real ones, and so is one of four packed bytes.
    products = 4 if re.search(r"_([CZ]B|4xi8II)_", kernel["name"]) else 1
    expected, found = 2 * products * rows * columns * depth / waves, kernel["hot_region"]["flops"]
    if kernel["hot_region"]["kind"] == "loop" and found in (expected, 2 * expected):
        return None
    return f"the hot region has {found} FLOPs, and the name asks for {expected:.0f}"


def judge(sample: Sample, folder: Path, tally: Counter[str]) -> Iterator[str]:
    """Yields the faults."""

    def run(command: str, *options: object) -> subprocess.CompletedProcess[str]:
        words = ["warpwave", command, *sample.arguments, *map(str, options)]
        return subprocess.run(words, check=False, capture_output=True, text=True)

    analysis = run("analyze", "--format=json")
    kernels = json.loads(analysis.stdout)["kernels"] if analysis.returncode == 0 else []
    if sorted(kernel["name"] for kernel in kernels) != sorted(sample.names):
        yield f"{len(kernels)} kernels were read, not the {len(sample.names)} in the file. {analysis.stderr}"
    unsure, hazardous = set(), set()
    for kernel in kernels:
        name, diagnostics = kernel["name"], kernel["diagnostics"]
        tally.update(kernels=1, instructions=kernel["instructions"])
        alarms = [it for it in diagnostics if it["code"] in ALARMS]
        known = [message for pattern, message in REAL_HAZARDS if re.search(pattern, name)]
        false = [it for it in alarms if not any(re.search(message, it["message"]) for message in known)]
        if len(false) < len(alarms):
            hazardous.add(name)
        doubts = [it for it in diagnostics if it["severity"] == "doubt"]
        # A tcgen05 descriptor that is no constant has no shape, and the gate rightly says so.
        if any(it["code"] == "unknown-matrix-shape" for it in doubts):
            unsure.add(name)
        for fault in [*false, *(it for it in doubts if it["code"] != "unknown-matrix-shape")][:1]:
            yield f"{name}, line {fault['line']}: {fault['message']}"
        if lost := sample.lost_loop(kernel):
            yield f"{name}: {lost}"
    tally["with a real hazard"] += len(hazardous)
    tally["of unknown matrix shape"] += len(unsure)

    baseline, policy, page = (folder / f"{sample.target}.{ending}" for ending in ("json", "yaml", "html"))
    waivers = [{"kernel": name, "check": "doubt", "reason": "tensor memory"} for name in unsure]
    waivers += [{"kernel": name, "check": "max_missing_waits", "reason": "as shipped"} for name in hazardous]
    policy.write_text(json.dumps({"version": 1, "waivers": waivers}))
    baseline.unlink(missing_ok=True)
    gate = run("check", "--policy", policy, "--baseline", baseline, "--update-baseline")
    stored = json.loads(baseline.read_text())["kernels"] if gate.returncode == 0 else []
    if {entry["name"] for entry in stored} != set(sample.names):
        yield f"check exits with {gate.returncode}, or its baseline lacks kernels: {gate.stdout[-500:]}"
    if (report := run("report", "-o", page)).returncode != 0:
        yield f"report exits with {report.returncode}: {report.stderr}"


def sampling_parser(description: str | None, kernels: int, kernels_help: str, kept: str) -> argparse.ArgumentParser:
    """Has the options that choose a sample of the libraries."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--cublas", type=Path, help="libcublasLt.so.12, from the wheel nvidia-cublas-cu12")
    parser.add_argument("--rocblas", type=Path, help="a folder with TensileLibrary_*.co, from Debian's librocblas0")
    parser.add_argument("--kernels", type=int, default=kernels, help=kernels_help)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help=f"a folder for the {kept}, which later runs reuse")
    return parser


def main() -> int:
    parser = sampling_parser(__doc__, 150, "for each target", "dumps and reports")
    options = parser.parse_args()
    if not (options.cublas or options.rocblas):
        parser.error("give --cublas, --rocblas or both")
    faults = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder, choice = options.keep or Path(temporary), (options.kernels, options.seed)
        folder.mkdir(parents=True, exist_ok=True)
        for library, samples in (
            ("cuBLASLt", options.cublas and cublas_samples(options.cublas, *choice, folder)),
            ("rocBLAS", options.rocblas and rocblas_samples(options.rocblas, *choice)),
        ):
            tally: Counter[str] = Counter()
            for sample in samples or ():
                for fault in judge(sample, folder, tally):
                    print(f"{sample.target}: {fault}", flush=True)
                    tally["faults"] += 1
                tally["targets"] += 1
            if samples:
                faults += tally.setdefault("faults", 0) + (tally["kernels"] == 0)
                print(f"{library}: " + ", ".join(f"{count:,} {what}" for what, count in tally.items()), flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
