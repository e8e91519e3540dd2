"""Holds a Triton kernel to a baseline, in a test."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .. import _compiled
from .._commands import check
from .._native import Error
from .._results import Verdict
from ..options import File
from ._compile import Args, CannotCompile, Grid, build, configs_of, describe
from ._devices import choose

UPDATE = "WARPWAVE_UPDATE_BASELINE"


def assert_no_regression(
    kernel: Any,
    configs: Sequence[Any] | None,
    grid: Grid,
    args: Args,
    *,
    device: str,
    baseline: File,
    policy: File | None = None,
    model: File | Sequence[File] = (),
) -> Verdict:
    """Raises AssertionError where a config is slower than in `baseline`, is wrong, or cannot be judged.

    The first four are as for `rank`. Each call needs a baseline of its own, which WARPWAVE_UPDATE_BASELINE=1 writes.
    """
    __tracebackhide__ = True
    chosen, configs = choose(device, model), configs_of(kernel, configs)
    with TemporaryDirectory(prefix="warpwave") as folder, ThreadPoolExecutor(os.cpu_count()) as pool:

        def write(number: int, config: Any) -> Path:
            try:
                built, place = build(kernel, config, grid, args, chosen), Path(folder, str(number))
            except CannotCompile as error:
                raise AssertionError(f"{describe(config)}: {error}") from error
            place.mkdir()
            return _compiled.write(
                built.kernel, place, {"variant": describe(config), "grid": built.grid, "args": built.args}
            )

        def reworded(text: object) -> str:
            return (
                str(text)
                .replace(folder + os.sep, "")
                .replace("warpwave.check(..., update_baseline=True)", f"{UPDATE}=1 pytest")
            )

        paths, updates = list(pool.map(write, range(len(configs)), configs)), os.environ.get(UPDATE) == "1"
        if updates:
            Path(baseline).parent.mkdir(parents=True, exist_ok=True)
        # The current folder's policy is for other inputs.
        empty = Path(folder, "policy.yaml")
        empty.write_text("version: 1")
        try:
            verdict = check(
                paths,
                device=chosen.id,
                model=chosen.models,
                baseline=baseline,
                policy=policy or empty,
                update_baseline=updates,
            )
        except Error as error:
            raise AssertionError(reworded(error)) from None
    verdict = Verdict(json.loads(reworded(json.dumps(verdict.to_dict()))), reworded(verdict))
    if not verdict.passed:
        raise AssertionError(f"\n{verdict}")
    return verdict
