"""The one gate through which the user's numbers become the engine's arrays."""

from collections.abc import Callable
from contextvars import Context
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .graph import Differentiable

Array: TypeAlias = NDArray[Any]

# As in PyTorch, an overflow gives inf and no warning. `QUIET.copy().run(f, x)` calls f(x) as
# `with np.errstate(all="ignore")` would, at a tenth of the cost.
QUIET = Context()
QUIET.run(np.seterr, all="ignore")


def quietly(method: Callable[[Any], None]) -> Callable[[Any], None]:
    return wraps(method)(lambda self: QUIET.copy().run(method, self))


def float_array(data: Any, dtype: DTypeLike | None = None) -> Array:
    """A fresh float32 or float64 copy of `data`. Integers and booleans become float64."""
    if type(data) is np.ndarray and data.dtype.char in "fd" and data.dtype is dtype:
        return data.copy("K")
    if type(data) in (float, int) and abs(data) < 1e38 and getattr(dtype, "char", "?") in "fd":
        return np.array(data, dtype)
    if isinstance(data, Differentiable) and isinstance(data.peek(), np.ndarray):
        data = data.plain()
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise ValueError("An array needs rows of equal length, and these are ragged.") from error
    if array.dtype == object and any(isinstance(x, Differentiable) for x in array.flat):
        raise TypeError(
            "Arrays, layers and losses work on Tensors, and a Value cannot join them. "
            "Use the Value's own operations, or make it a Tensor(x, requires_grad=True)."
        )
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf" or (kind == "f" and size not in (4, 8)):
        raise TypeError(
            f"minigrad computes with float32 and float64 numbers, but this {type(data).__name__} "
            f"holds {array.dtype.name}. Convert it first, as with x.astype(float)."
        )
    if dtype is None:
        dtype = np.float32 if kind == "f" and size == 4 else np.float64
    elif dtype != array.dtype and np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError(f"dtype must be float32 or float64, not {np.dtype(dtype)}.")
    return QUIET.copy().run(array.astype, dtype)
