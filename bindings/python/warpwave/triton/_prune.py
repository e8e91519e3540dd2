"""Makes the hook for `@triton.autotune`."""

import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from triton.runtime import Autotuner

from ..options import File
from ._rank import rank


def prune(
    top_k: float = 8,
    *,
    device: str | None = None,
    model: File | Sequence[File] = (),
    first: Callable[..., Iterable[Any]] | None = None,
) -> dict[str, Any]:
    """For `prune_configs_by`: keeps the best `top_k` configs, or that share of them, and all that cannot be judged.

    `first` is an `early_config_prune` of your own, which runs before. Where ranking fails, all are kept with a warning.
    """
    if top_k <= 0 or isinstance(top_k, float) and top_k > 1:
        raise ValueError("top_k is a count from 1, or a share up to 1.0")

    def early_config_prune(configs: list[Any], named_args: dict[str, Any], **keywords: Any) -> list[Any]:
        configs = list(first(configs, named_args, **keywords) if first else configs)
        count = max(1, int(top_k * len(configs))) if isinstance(top_k, float) else top_k
        if len(configs) <= count:
            return configs
        args = named_args | {name: value for name, value in keywords.items() if name not in ("grid", "warmup")}
        try:
            # Heuristics above the autotuner have run already.
            ranking = rank(_calling_autotuner().fn, configs, keywords["grid"], args, device=device, model=model)
        except Exception as error:  # noqa: BLE001 - a hook must not break the launch
            warnings.warn(f"warpwave keeps all configs, since it cannot rank them: {error}", stacklevel=2)
            return configs
        best = [it.config for it in ranking if it.status == "timed"][:count]
        if not best:
            warnings.warn(f"warpwave keeps all configs, since it can time none: {ranking[0].reason}", stacklevel=2)
            return configs
        return best + [it.config for it in ranking if it.status == "not judged"]

    return {"early_config_prune": early_config_prune}


def _calling_autotuner() -> Any:
    """Triton tells a hook all but the kernel."""
    frame: Any = sys._getframe()
    while frame and not isinstance(frame.f_locals.get("self"), Autotuner):
        frame = frame.f_back
    if not frame:
        raise RuntimeError("no autotuner has called the hook")
    return frame.f_locals["self"]
