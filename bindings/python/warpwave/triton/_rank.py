"""Orders a kernel's configs by the time that each is predicted to take."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from typing import Any, Literal

from .._commands import predict
from .._native import CannotLaunch, Error
from .._record import Row, html_table
from ..findings import LaunchReport
from ..options import File
from ._compile import Args, Built, CannotCompile, Grid, build, configs_of, describe, keywords_of
from ._devices import Device, choose

Status = Literal["timed", "not judged", "cannot run"]
ORDER: list[Status] = ["timed", "not judged", "cannot run"]


@dataclass(frozen=True)
class Ranked:
    # As it was given.
    config: Any
    status: Status
    # These two are None unless it is timed, and `reason` is None if it is.
    microseconds: float | None = None
    bottleneck: str | None = None
    reason: str | None = None
    launch: LaunchReport | None = None

    def __repr__(self) -> str:
        return f"Ranked({', '.join(self._cells())})"

    def _cells(self) -> list[str]:
        time = self.status if self.microseconds is None else f"~{self.microseconds:.1f} µs"
        return [describe(self.config), time, self.reason or str(self.bottleneck).replace("_", " ")]

    def row(self) -> Row:
        own = {"status": self.status, "microseconds": self.microseconds, "bottleneck": self.bottleneck}
        return keywords_of(self.config) | own | {"reason": self.reason}


class Ranking(list[Ranked]):
    def rows(self) -> list[Row]:
        """For `pandas.DataFrame`."""
        return [ranked.row() for ranked in self]

    def _cells(self) -> list[list[str]]:
        return [["Config", "Time", "Bound by"], *(ranked._cells() for ranked in self)]

    def __str__(self) -> str:
        rows = self._cells()
        left, middle = (max(len(row[column]) for row in rows) for column in (0, 1))
        return "\n".join(f"{config:<{left}}  {time:>{middle}}  {why}" for config, time, why in rows)

    def _repr_html_(self) -> str:
        return html_table(self._cells())


def rank(
    kernel: Any,
    configs: Sequence[Any] | None,
    grid: Grid,
    args: Args,
    *,
    device: str | None = None,
    model: File | Sequence[File] = (),
    cache: Literal["cold", "warm"] = "cold",
    workers: int | None = None,
) -> Ranking:
    """The fastest first, then those that cannot be judged, and last those that cannot compile or launch.

    `grid` and `args` are those of `kernel[grid](*args)`, and `args` may go by name. With no `configs`, those of the
    kernel's `@triton.autotune` are ranked; with no `device`, for the running GPU.
    """
    if cache not in ("cold", "warm"):
        raise Error(f"cache is cold or warm, not {cache!r}")
    chosen, configs = choose(device, model), configs_of(kernel, configs)

    def judge(config: Any) -> Ranked:
        try:
            return timed(config, build(kernel, config, grid, args, chosen), chosen, cache)
        except (CannotCompile, CannotLaunch) as error:
            return Ranked(config, "cannot run", reason=str(error))
        except Error as error:
            return Ranked(config, "not judged", reason=str(error))

    with ThreadPoolExecutor(workers or cpu_count()) as pool:
        return Ranking(sorted(pool.map(judge, configs), key=lambda it: (ORDER.index(it.status), it.microseconds or 0)))


def timed(config: Any, built: Built, device: Device, cache: Literal["cold", "warm"] = "cold") -> Ranked:
    grid, args, models = built.grid, built.args, device.models
    [launch] = predict(built.kernel, grid=grid, args=args, device=device.id, model=models, cache=cache, advice=False)
    doubts = [it.message for it in launch.diagnostics if it.severity == "doubt"]
    if doubts or launch.guessed_loops:
        reason = doubts[0] if doubts else "the length of a loop depends on data"
        return Ranked(config, "not judged", reason=reason, launch=launch)
    return Ranked(config, "timed", launch.microseconds, launch.bottleneck, launch=launch)
