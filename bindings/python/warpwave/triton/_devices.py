"""Chooses the device to compile and predict for."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike, fspath
from typing import Any

from triton.backends.compiler import GPUTarget
from triton.runtime import driver

from .. import _native
from ..options import File


@dataclass(frozen=True)
class Device:
    id: str
    target: str
    # The files that describe or calibrate it.
    models: tuple[str, ...]

    def for_triton(self) -> Any:
        if self.target.startswith("sm_"):
            return GPUTarget("cuda", int(self.target[3:]), 32)
        return GPUTarget("hip", self.target, 32 if re.fullmatch(r"gfx1\w{3}", self.target) else 64)


def choose(name: str | None, model: File | Sequence[File] = ()) -> Device:
    """A device or a target. With none, the GPU that Triton runs on."""
    models = tuple(fspath(file) for file in ([model] if isinstance(model, str | PathLike) else model))
    devices = _all(models)
    if name is None:
        return _running(devices)
    found = [it for it in devices if it.id == name.lower()] or [it for it in devices if it.target == name.lower()]
    if not found:
        raise _native.Error(f"no device or target `{name}`; `warpwave models` lists them")
    return found[0]


@cache
def _all(models: tuple[str, ...]) -> list[Device]:
    """Each target's default comes first."""
    targets = json.loads(json.loads(_native.run("models", [], json.dumps({"model": models})))["data"])["targets"]
    devices = [Device(device["id"], target["target"], models) for target in targets for device in target["devices"]]
    defaults = {target["default_device"] for target in targets}
    return sorted(devices, key=lambda it: it.id not in defaults)


def _running(devices: list[Device]) -> Device:
    try:
        gpu = driver.active.get_current_target()
    except (RuntimeError, ImportError):
        raise _native.Error('there is no GPU to take the device from; give one, such as device="h100"') from None
    target = f"sm_{gpu.arch}" if gpu.backend == "cuda" else gpu.arch
    torch = sys.modules.get("torch")
    words = set(re.findall(r"[a-z0-9]+", torch.cuda.get_device_name().lower() if torch else ""))
    of_target = [it for it in devices if it.target == target]
    if not of_target:
        raise _native.Error(f"there is no model of {target}")
    # The RTX 3090 Ti has all the words of the RTX 3090, and one more.
    return max(of_target, key=lambda it: len(it.id) if words.issuperset(it.id.split("-")) else 0)
