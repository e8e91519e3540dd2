"""Stands for a tensor of which only the shape and the type are known."""

from collections.abc import Sequence
from math import prod
from numbers import Number
from typing import Any

import triton.language as tl

NAMES = {
    "float8_e4m3fn": "float8e4nv",
    "float8_e5m2": "float8e5",
    "float8_e4m3fnuz": "float8e4b8",
    "float8_e5m2fnuz": "float8e5b16",
    "bool": "int1",
}


class Tensor:
    """Dense, row-major and aligned. `dtype` is Triton's, PyTorch's or NumPy's, or a name such as "float16"."""

    def __init__(self, shape: int | Sequence[int], dtype: Any) -> None:
        self.shape = (shape,) if isinstance(shape, int) else tuple(shape)
        name = getattr(dtype, "__name__", str(dtype)).removeprefix("torch.")
        known = getattr(tl, NAMES.get(name, name), None)
        if not isinstance(known, tl.dtype) and not tl.dtype.is_dtype(name):
            raise ValueError(f"Triton has no type {name!r}")
        self.dtype = known if isinstance(known, tl.dtype) else tl.dtype(name)

    def stride(self, axis: int | None = None) -> Any:
        strides = tuple(prod(self.shape[after:]) for after in range(1, len(self.shape) + 1))
        return strides if axis is None else strides[axis]

    def numel(self) -> int:
        return prod(self.shape)

    def element_size(self) -> int:
        return max(1, int(self.dtype.primitive_bitwidth) // 8)

    def data_ptr(self) -> int:
        return 0

    def ptr_range(self) -> int:
        """Its bytes. Below 2 GiB, Triton uses AMD's buffer loads."""
        return self.numel() * self.element_size()

    def __repr__(self) -> str:
        return f"Tensor({self.shape}, {self.dtype})"


def for_triton(value: Any) -> Any:
    """Triton knows neither the arrays of NumPy, CuPy and JAX, nor their numbers."""
    if hasattr(value, "data_ptr") or not (hasattr(value, "shape") and hasattr(value, "dtype")):
        return value
    is_number = isinstance(value, Number)
    return value.item() if is_number else Tensor(value.shape, value.dtype)
