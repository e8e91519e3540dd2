"""Holds what the commands return. `print` shows each as the terminal does, and a notebook as a table or a chart."""

import copy
import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from . import _native, findings
from ._record import Record, Row, html_table

Found = TypeVar("Found", bound=Record)


def _table(rows: list[Row], columns: Sequence[str]) -> str:
    shown = [name for name in columns if any(row.get(name) not in (None, "") for row in rows)]
    return html_table([shown, *([row.get(name) for name in shown] for row in rows)])


class Results(list[Found]):
    _columns: ClassVar[str]

    def __init__(self, items: Sequence[Found], data: dict[str, Any], text: str) -> None:
        super().__init__(items)
        self._data, self._text = data, text

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return copy.deepcopy(self._data)

    def rows(self) -> list[Row]:
        """For `pandas.DataFrame`."""
        return [item.row() for item in self]

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return _table(self.rows(), self._columns.split())


class Kernels(Results[findings.KernelReport]):
    _columns = "name variant device fma_utilization bottleneck cycles vector_registers waves_per_simd diagnostics"


class Launches(Results[findings.LaunchReport]):
    _columns = "label name variant device microseconds tflops dram_gb_per_s bottleneck diagnostics"


class Verdict(findings.Verdict):
    def __init__(self, data: dict[str, Any], text: str) -> None:
        super().__init__(data)
        self._text = text

    @property
    def passed(self) -> bool:
        """False also where the gate cannot tell."""
        return self.outcome == "pass"

    def __bool__(self) -> bool:
        """So `assert warpwave.check(...)` cannot pass by mistake."""
        return self.passed

    def rows(self) -> list[Row]:
        return [it.row() | {"findings": ". ".join(own.message for own in it.findings)} for it in self.kernels]

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        columns = ["name", "variant", "target", "outcome", "change", "time_change", "fma_utilization", "findings"]
        return _table(self.rows(), columns) + _table([it.row() for it in self.problems], ["file", "line", "message"])


class Tuning(findings.Tuning):
    def __init__(self, data: dict[str, Any], text: str, listing: str) -> None:
        super().__init__(data)
        self._text = text
        self.listing = listing

    def rows(self) -> list[Row]:
        return [kernel.row() for kernel in self.kernels]

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return _table(
            self.rows(), ["name", "target", "before_cycles", "after_cycles", "after_fma_utilization", "refusal"]
        )


@dataclass(frozen=True)
class Chart:
    svg: str = field(repr=False)
    csv: str = field(repr=False)

    def png(self) -> bytes:
        return _native.png(self.svg)

    def rows(self) -> list[Row]:
        """Its data. An empty cell is None."""

        def typed(name: str, cell: str) -> str | float | None:
            try:
                return cell if name in ("name", "label") else float(cell)
            except ValueError:
                return cell or None

        rows = csv.DictReader(io.StringIO(self.csv))
        return [{name: typed(name, cell) for name, cell in row.items()} for row in rows]

    def save(self, path: str | PathLike[str]) -> None:
        """As SVG or PNG, by the name. It replaces nothing but an earlier output."""
        kind = Path(path).suffix.lower()
        if kind not in (".svg", ".png"):
            raise _native.Error("the output's name must end in .svg or .png")
        _native.write(Path(path), self.png() if kind == ".png" else self.svg.encode())

    def _repr_svg_(self) -> str:
        return self.svg
