"""Gives the objects of a command's JSON the attributes that their classes declare."""

import copy
import sys
from functools import cache
from html import escape
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

Row = dict[str, Any]
# The objects whose own fields go into a row too.
PARTS = ("hot_region", "resources", "occupancy", "rounds", "before", "after")


class Record:
    def __init__(self, data: dict[str, Any]) -> None:
        self._data = data

    def to_dict(self) -> dict[str, Any]:
        """The same as in the command's JSON."""
        return copy.deepcopy(self._data)

    def row(self) -> Row:
        """Its plain fields and those of its main parts. A name that is taken gets its part's in front."""
        row = _plain(self._data)
        for part in PARTS:
            for name, value in _plain(self._data.get(part) or {}).items():
                row[f"{part}_{name}" if name in row or part in ("before", "after") else name] = value
        if isinstance(self._data.get("device"), dict):
            row["device"] = self._data["device"]["id"]
        if "diagnostics" in self._data:
            row["diagnostics"] = " ".join(it["code"] for it in self._data["diagnostics"])
        return row

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self._data == other._data

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._data]

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in _plain(self._data).items())
        return f"{type(self).__name__}({fields}, ...)"

    def _repr_html_(self) -> str:
        return html_table([["Field", "Value"], *map(list, self.row().items())])

    # A type checker would take any name for a field.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_") or name not in _hints(type(self)):
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return _typed(self._data.get(name), _hints(type(self))[name])


def _plain(data: dict[str, Any]) -> Row:
    return {name: value for name, value in data.items() if not isinstance(value, dict | list)}


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, vars(sys.modules["warpwave.findings"]))


def _typed(value: Any, hint: Any) -> Any:
    """`hint` is a class, a list of one, or either of those or None."""
    options = [hint, *get_args(hint)]
    if isinstance(value, list):
        item = next((get_args(it)[0] for it in options if get_origin(it) is list), Any)
        return [_typed(own, item) for own in value]
    records = [it for it in options if not get_origin(it) and isinstance(it, type) and issubclass(it, Record)]
    return records[0](value) if records and value is not None else copy.deepcopy(value)


def html_table(rows: list[list[Any]]) -> str:
    """The first row is the header."""

    def cells(tag: str, row: list[Any]) -> str:
        return "".join(f"<{tag}>{'' if it is None else escape(str(it))}</{tag}>" for it in row)

    body = "".join(f"<tr>{cells('td', row)}</tr>" for row in rows[1:])
    return f"<table><thead><tr>{cells('th', rows[0])}</tr></thead><tbody>{body}</tbody></table>"
