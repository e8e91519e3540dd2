"""Gives the native module a file for each input, and keeps the names of temporary ones out of its results."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import IOBase
from pathlib import Path
from tempfile import TemporaryDirectory

from . import _compiled
from ._compiled import CompiledKernel

# A path, a listing's text, a binary's bytes, or a compiled Triton kernel.
Listing = str | os.PathLike[str] | bytes | CompiledKernel
Listings = Listing | Sequence[Listing] | None


def each(listings: Listings) -> list[Listing]:
    if listings is None:
        return []
    if isinstance(listings, bytearray | memoryview):
        return [bytes(listings)]
    if isinstance(listings, str | bytes | os.PathLike | CompiledKernel):
        return [listings]
    if isinstance(listings, IOBase) or not isinstance(listings, Iterable):
        raise _of_wrong_type(listings)
    return list(listings)


def _of_wrong_type(listing: object) -> TypeError:
    return TypeError(f"expected a path, text, bytes or a compiled Triton kernel, not {type(listing).__name__}")


@dataclass(frozen=True)
class Files:
    paths: list[Path]
    prefix: str

    def hidden_in(self, text: str) -> str:
        return text.replace(self.prefix, "").replace(json.dumps(self.prefix)[1:-1], "")


@contextmanager
def as_files(listings: list[Listing]) -> Iterator[Files]:
    with TemporaryDirectory(prefix="warpwave") as folder:
        places = [Path(folder, str(number) if len(listings) > 1 else "") for number in range(len(listings))]
        yield Files([_as_file(listing, place) for listing, place in zip(listings, places)], folder + os.sep)


def _as_file(listing: Listing, folder: Path) -> Path:
    if isinstance(listing, os.PathLike) or (isinstance(listing, str) and _is_path(listing)):
        return Path(listing)
    folder.mkdir(exist_ok=True)
    if isinstance(listing, CompiledKernel):
        return _compiled.write(listing, folder)
    if not isinstance(listing, str | bytes):
        raise _of_wrong_type(listing)
    path = folder / ("listing" if isinstance(listing, str) else "binary")
    path.write_bytes(listing.encode(errors="replace") if isinstance(listing, str) else listing)
    return path


def _is_path(text: str) -> bool:
    """Even a listing of one line has operands."""
    return "\n" not in text and ("," not in text or os.path.exists(text))
