"""Runs the commands. A listing is a path, text, a binary's bytes or a compiled Triton kernel; a list of them is a batch."""

from __future__ import annotations

import json
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _compiled, _inputs, _keywords, _native
from ._inputs import Listing, Listings
from ._results import Chart, Kernels, Launches, Tuning, Verdict
from .findings import KernelReport, LaunchReport
from .options import AnalyzeOptions, CheckOptions, PlotOptions, PredictOptions, ReportOptions, TuneOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack


def analyze(listing: Listings, **options: Unpack[AnalyzeOptions]) -> Kernels:
    """The verdict on each kernel's hot loop."""
    return _kernels(run("analyze", AnalyzeOptions, listing, options))


def compare(*listings: Listings, **options: Unpack[AnalyzeOptions]) -> Kernels:
    """The same results, which print with one column for each kernel."""
    return _kernels(run("compare", AnalyzeOptions, [one for own in listings for one in _inputs.each(own)], options))


def predict(listing: Listings = None, **options: Unpack[PredictOptions]) -> Launches:
    """The time of a launch of each kernel, or of those in a `launches` file."""
    batch = _inputs.each(listing)
    # Each Triton kernel has other arguments compiled in.
    parts = [[one] for one in batch] if len(_argument_lists(batch, options)) > 1 else [batch]
    with ThreadPoolExecutor(cpu_count()) as pool:
        outputs = list(pool.map(lambda part: run("predict", PredictOptions, part, options), parts))
    data = json.loads(outputs[0]["data"])
    data["launches"] = [launch for output in outputs for launch in json.loads(output["data"])["launches"]]
    return Launches([LaunchReport(it) for it in data["launches"]], data, "\n".join(it["text"] for it in outputs))


def check(listing: Listings = None, **options: Unpack[CheckOptions]) -> Verdict:
    """The gate's verdict, which is true only if it passes. A failure raises nothing."""
    output = run("check", CheckOptions, listing, options)
    return Verdict(json.loads(output["data"]), output["text"])


def tune(listing: Listing, **options: Unpack[TuneOptions]) -> Tuning:
    """The listing with its hot loop rescheduled."""
    output = run("tune", TuneOptions, listing, options)
    return Tuning(json.loads(output["data"]), output["text"], output["listing"])


def plot(listing: Listings = None, **options: Unpack[PlotOptions]) -> Chart:
    """A chart, which is also saved to any `output`."""
    output = run("plot", PlotOptions, listing, options)
    chart = Chart(output["text"], output["data"])
    if path := options.get("output"):
        chart.save(path)
    return chart


def report(listing: Listings = None, **options: Unpack[ReportOptions]) -> str:
    """The HTML page, which is also saved to any `output`."""
    page: str = run("report", ReportOptions, listing, options)["text"]
    if path := options.get("output"):
        _native.write(Path(path), page.encode())
    return page


def _kernels(output: dict[str, Any]) -> Kernels:
    data = json.loads(output["data"])
    return Kernels([KernelReport(kernel) for kernel in data["kernels"]], data, output["text"])


def _argument_lists(batch: list[Listing], options: Mapping[str, Any]) -> set[str]:
    compiled = [one for one in batch if isinstance(one, _compiled.CompiledKernel) and options.get("grid") is not None]
    return {_compiled.arguments(kernel, options.get("args")) for kernel in compiled}


def run(command: str, declared: type, listings: Listings, options: Mapping[str, Any]) -> dict[str, Any]:
    batch = _inputs.each(listings)
    lists = _argument_lists(batch, options)
    if len(lists) > 1:
        raise _native.Error("these Triton kernels take different arguments; give each a call of its own")
    keywords = _keywords.as_json(command, declared, {**options, "args": lists.pop()} if lists else options)
    with _inputs.as_files(batch) as files:
        try:
            output: dict[str, Any] = json.loads(_native.run(command, files.paths, keywords))
        except _native.Error as error:
            raise type(error)(files.hidden_in(str(error))) from None
    for warning in output.pop("warnings"):
        warnings.warn(files.hidden_in(warning), stacklevel=3)
    return {name: files.hidden_in(text) for name, text in output.items()}
