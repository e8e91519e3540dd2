"""Spells Python's values as the command line has them."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from math import inf
from numbers import Integral, Real
from operator import index
from os import PathLike, fspath
from typing import Any

from ._native import Error

LISTS = ("device", "kernel", "include", "model", "label")
SIZES = ("block_size", "grid", "size")
COUNTS = ("shared_bytes", "registers", "waves", "wave_size", "top")


def as_json(function: str, declared: type, keywords: Mapping[str, Any]) -> str:
    """A keyword that is None is left out."""
    for name in keywords:
        if name not in declared.__annotations__:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
    spelt: dict[str, Any] = {}
    for name, value in keywords.items():
        try:
            spelt |= {} if value is None else {name: _spelt(name, value)}
        except (TypeError, ValueError, AttributeError) as error:
            raise Error(f"invalid value {value!r} for {name}: {error}") from None
    return json.dumps(spelt, default=fspath)


def _spelt(name: str, value: Any) -> Any:
    if name in LISTS:
        return [fspath(it) for it in ([value] if isinstance(value, str | PathLike) else value)]
    if name in SIZES:
        return sizes(value)
    if name in COUNTS:
        return int(value) if isinstance(value, str) else index(value)
    if name in ("trips", "define"):
        return {str(key): index(count) for key, count in value.items()}
    if name == "lines":
        first, last = map(int, re.split(r"-|\.\.|:", value) if isinstance(value, str) else value)
        return first, last
    if name == "args" and isinstance(value, Mapping):
        raise TypeError("only a Triton kernel's arguments have names")
    if name == "args" and not isinstance(value, str):
        return ",".join(map(argument, value))
    if name in ("memory", "cache"):
        return value.lower()
    return str(value) if name in ("loop", "min_fma_utilization") else value


def sizes(value: Any) -> str:
    if isinstance(value, str | Integral):
        return str(value)
    return "x".join(str(index(size)) for size in value)


def argument(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        # With no exponent, and with a point.
        return f"{Decimal(repr(float(value))):f}" + ".0" * (1e16 <= abs(float(value)) < inf)
    if hasattr(value, "data_ptr") or hasattr(value, "shape"):
        return "ptr"
    raise TypeError(f"{value!r} is no tensor or number")
