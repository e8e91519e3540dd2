"""Finds the disassemblers that other wheels bring, without importing those."""

from importlib.util import find_spec
from pathlib import Path

FOLDERS = {"triton": "backends/nvidia/bin", "nvidia": "*/bin", "_rocm_sdk_core": "lib/llvm/bin"}


def in_wheels() -> list[Path]:
    found: list[Path] = []
    for package, pattern in FOLDERS.items():
        spec = find_spec(package)
        for root in (spec and spec.submodule_search_locations) or []:
            found += sorted(Path(root).glob(pattern))
    return found
