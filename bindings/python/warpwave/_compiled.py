"""Reads a compiled Triton kernel: its code, its block, and the arguments that its launcher would pass."""

import json
import re
from collections.abc import Iterator, Mapping
from numbers import Real
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from ._keywords import argument
from ._native import Error
from .options import Arguments

INTEGERS = re.compile(r"[iu](8|16|32|64)")
# Those that the launcher converts to 16 bits never feed an address, so their value does not matter.
OTHER_SCALARS = {
    "i1": "u8:{:d}",
    "u1": "u8:{:d}",
    "fp32": "f32:{!r}",
    "fp64": "f64:{!r}",
    "fp16": "u16:0",
    "bf16": "u16:0",
}


@runtime_checkable
class CompiledKernel(Protocol):
    """What `triton.compile`, a launch or `warmup` returns."""

    @property
    def asm(self) -> Any: ...
    @property
    def metadata(self) -> Any: ...
    @property
    def src(self) -> Any: ...


def write(kernel: CompiledKernel, folder: Path, added: Mapping[str, str] | None = None) -> Path:
    """As in Triton's cache. `added` gives the gate this config's `variant`, `grid` and `args`."""
    facts = {name: value for name, value in kernel.metadata._asdict().items() if isinstance(value, int)}
    facts |= {"warp_size": kernel.metadata.target.warp_size}
    stem = re.sub(r"\W", "_", kernel.metadata.name)[:100]
    (folder / f"{stem}.json").write_text(json.dumps({**facts, "warpwave": added}))
    kind = "cubin" if "cubin" in kernel.asm else "amdgcn"
    path = folder / f"{stem}.{kind}"
    path.write_bytes(kernel.asm[kind] if kind == "cubin" else kernel.asm[kind].encode())
    return path


def arguments(kernel: CompiledKernel, given: Arguments | None) -> str:
    """Those that were compiled in are dropped, and the launcher's own pointers are added."""
    if isinstance(given, str):
        words = [word for word in given.split(",") if word.strip()]
    else:
        maps = iter(getattr(kernel.metadata, "tensordesc_meta", None) or [])
        words = [word for name, kind, value in _bound(kernel, given or {}) for word in _words(name, kind, value, maps)]
    header = re.search(r"define .*_kernel void @.*", kernel.asm["llir"])
    added = len(re.findall(r"%[\w.]+", header[0])) - len(words) if header else 0
    return ",".join(words + ["ptr"] * (added if added <= 2 else 0))


def _bound(kernel: CompiledKernel, given: Any) -> list[tuple[str, Any, Any]]:
    """A list has all of the function's parameters up to some point, or just those that are left at run time."""
    names, signature = kernel.src.fn.arg_names, kernel.src.signature
    left = [name for name in names if signature.get(name, "constexpr") != "constexpr"]
    if not isinstance(given, Mapping):
        if len(given) > len(names) or len(given) < len(left):
            raise Error(f"{len(given)} arguments do not fit {kernel.metadata.name}, which takes {', '.join(left)}")
        given = dict(zip(left if len(given) == len(left) else names, given))
    for name in given.keys() - names:
        raise Error(f"{kernel.metadata.name} has no parameter `{name}`")
    for name, value in given.items():
        _check_specialisation(kernel, name, value)
    return [(name, signature[name], given.get(name)) for name in left]


def _check_specialisation(kernel: CompiledKernel, name: str, value: Any) -> None:
    """Triton compiles a kernel anew for a 1, a None, or a multiple of 16."""
    place = (kernel.src.fn.arg_names.index(name),)
    fixed = kernel.src.constants.get(place, value)
    if isinstance(fixed, int | None) and fixed is not value and (not isinstance(value, Real) or value != fixed):
        raise Error(f"{kernel.metadata.name} was compiled for `{name}` = {fixed}")
    if isinstance(value, int) and value % 16 and ["tt.divisibility", 16] in kernel.src.attrs.get(place, []):
        raise Error(f"{kernel.metadata.name} was compiled for a multiple of 16 in `{name}`")


def _words(name: str, kind: Any, value: Any, maps: Iterator[Any]) -> list[str]:
    if kind == "constexpr":
        return []
    if isinstance(kind, str) and kind.startswith("*"):
        return ["ptr"]
    if value is None:
        raise Error(f"args lacks `{name}`")
    if isinstance(kind, tuple):
        return [word for own, item in zip(kind, value) for word in _words(name, own, item, maps)]
    if kind.startswith("tensordesc"):
        return _of_descriptor(kind, value, next(maps, None))
    if isinstance(value, str):
        return [value]
    if not INTEGERS.fullmatch(kind) and kind not in OTHER_SCALARS or argument(value) == "ptr":
        raise Error(f"`{name}` is of type {kind}, which cannot be given as {type(value).__name__}")
    number = float(value) if kind.startswith("fp") else int(value)
    return [OTHER_SCALARS.get(kind, kind + ":{:d}").format(number)]


def _of_descriptor(kind: str, descriptor: Any, tensor_map: Any) -> list[str]:
    sizes = [f"i32:{size}" for size in descriptor.shape] + [f"i64:{stride}" for stride in descriptor.strides]
    element = re.match(r"tensordesc<[a-z]+(\d+)", kind)
    if tensor_map is None or element is None:
        raise Error("a tensor descriptor is followed only where it becomes a TMA tensor map")
    shape, tile = ("x".join(map(str, sides)) for sides in (descriptor.shape, tensor_map["block_size"]))
    return [f"tensor:u{element[1]}:{shape}:{tile}", *sizes]
