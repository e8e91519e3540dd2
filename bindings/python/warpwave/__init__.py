"""Times NVIDIA and AMD GPU kernels with no GPU. Each function does what the command of its name does."""

from . import _native, _tools
from ._commands import analyze, check, compare, plot, predict, report, tune
from ._native import CannotLaunch, Error
from ._results import Chart, Kernels, Launches, Tuning, Verdict
from .findings import KernelReport, LaunchReport

__all__ = [
    "CannotLaunch",
    "Chart",
    "Error",
    "KernelReport",
    "Kernels",
    "LaunchReport",
    "Launches",
    "Tuning",
    "Verdict",
    "analyze",
    "check",
    "compare",
    "plot",
    "predict",
    "report",
    "tune",
]
__version__ = _native.VERSION

_native.look_for_tools_in(_tools.in_wheels())
