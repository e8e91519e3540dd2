"""Compiles one config ahead of time, as a launch with these arguments would. So that launch finds it in Triton's cache."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from numbers import Integral
from typing import Any

import triton
from triton.backends.compiler import BaseBackend
from triton.compiler import ASTSource, make_backend
from triton.runtime import Heuristics, JITFunction
from triton.runtime.jit import create_function_from_signature

from .. import _compiled, _keywords, _native
from ._devices import Device
from ._tensor import for_triton

Grid = Sequence[int] | int | Callable[[dict[str, Any]], Sequence[int]]
Args = Sequence[Any] | Mapping[str, Any]
OLDEST = (3, 6)
MOST_LATER_SIDE = 65535


class CannotCompile(Exception):
    pass


@dataclass(frozen=True)
class Built:
    kernel: _compiled.CompiledKernel
    # As the command line spells them.
    grid: str
    args: str


def configs_of(kernel: Any, configs: Sequence[Any] | None) -> list[Any]:
    """Those that are given, as `triton.Config` or as its keywords, or else those of the kernel's `@triton.autotune`."""
    if tuple(map(int, triton.__version__.split(".")[:2])) < OLDEST:
        raise _native.Error(f"this needs Triton {OLDEST[0]}.{OLDEST[1]} or later, not {triton.__version__}")
    own = [layer.configs for layer in _layers(kernel) if hasattr(layer, "configs")]
    if isinstance(configs, Mapping | triton.Config):
        raise TypeError("configs is a list, also where there is one")
    return list(configs if configs is not None else own[0] if own else [{}])


def keywords_of(config: Any) -> dict[str, Any]:
    return dict(config if isinstance(config, Mapping) else config.all_kwargs())


def describe(config: Any) -> str:
    """`BM=64 num_warps=4 num_stages=3`"""
    return " ".join(
        f"{name}={value}" for name, value in keywords_of(config).items() if (name, value) != ("num_ctas", 1)
    )


def build(kernel: Any, config: Any, grid: Grid, args: Args, device: Device) -> Built:
    function, target = _layers(kernel)[-1], device.for_triton()
    keywords, backend = _arguments(kernel, config, args), _backend(target)
    keywords.setdefault("debug", bool(function.debug))
    bind = create_function_from_signature(function.signature, function.params, backend)
    bind.__qualname__ = function.__name__
    bound, specialization, options = bind(**keywords)
    try:
        options, signature, constants, hints = function._pack_args(backend, keywords, bound, specialization, options)
        compiled = triton.compile(ASTSource(function, signature, constants, hints), target, options.__dict__)
    except Exception as error:
        # Triton wraps the error in one for each call that led to it.
        first: BaseException = error
        while first.__cause__:
            first = first.__cause__
        lines = (getattr(first, "error_message", None) or str(first)).strip().splitlines()
        raise CannotCompile(f"it does not compile: {type(first).__name__}: {lines[0] if lines else ''}") from error
    blocks: Any = grid(bound) if callable(grid) else grid
    sides: list[Any] = [blocks] if isinstance(blocks, Integral) else list(blocks)
    if target.backend == "cuda" and max(sides[1:], default=0) > MOST_LATER_SIDE:
        raise _native.CannotLaunch(f"the grid's second and third sides go up to {MOST_LATER_SIDE}")
    return Built(compiled, _keywords.sizes(sides), _compiled.arguments(compiled, bound))


def _layers(kernel: Any) -> list[Any]:
    """From the outermost decorator to the function."""
    if isinstance(kernel, JITFunction):
        return [kernel]
    if not hasattr(kernel, "fn"):
        raise TypeError(f"expected a @triton.jit kernel, not {type(kernel).__name__}")
    return [kernel, *_layers(kernel.fn)]


def _arguments(kernel: Any, config: Any, args: Args) -> dict[str, Any]:
    """By name, with the config's and those of `@triton.heuristics`."""
    layers = _layers(kernel)
    names = layers[-1].arg_names
    if not isinstance(args, Mapping) and len(args) > len(names):
        raise TypeError(f"{len(args)} arguments are too many for {', '.join(names)}")
    given = args.items() if isinstance(args, Mapping) else zip(names, args)
    named = {name: for_triton(value) for name, value in given}
    for name in named.keys() & keywords_of(config).keys() & set(names):
        raise TypeError(f"`{name}` is given both in args and in a config")
    # A config's hook sets the blocks of tensor descriptors, which each config must then have to itself.
    descriptors = {name: copy.copy(value) for name, value in named.items() if hasattr(value, "block_shape")}
    named |= descriptors | keywords_of(config)
    if descriptors and getattr(config, "pre_hook", None):
        config.pre_hook(named)
    for layer in layers:
        for name, heuristic in layer.values.items() if isinstance(layer, Heuristics) else []:
            named[name] = heuristic(named)
    return named


def _backend(target: Any) -> Any:
    """Some versions' AMD backend asks PyTorch for a tensor's size, even where the tensor can tell."""
    backend = make_backend(target)

    def specialization(tensor: Any, **options: Any) -> str:
        is_small = triton.knobs.amd.use_buffer_ops and hasattr(tensor, "ptr_range") and tensor.ptr_range() < 2**31
        return str(BaseBackend.get_tensor_specialization(tensor, **options)) + "S" * is_small

    if target.backend == "hip" and not find_spec("torch"):
        backend.get_tensor_specialization = specialization
    return backend
