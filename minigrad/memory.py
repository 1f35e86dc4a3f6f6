"""The numbers that a tensor shares with its views, and how a graph learns that they have changed.

An in-place operator or an optimizer adds 1 to the memory's version. A write through `.data` leaves
no such trace, so once the array has been lent out, operations keep a snapshot to compare with.
"""

from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from .arrays import Array

_lent: WeakValueDictionary[int, Array] = WeakValueDictionary()


class Memory:
    __slots__ = ("as_first_lent", "from_booleans", "version")

    def __init__(self) -> None:
        self.version = 0
        self.as_first_lent: bytes | None = None  # the snapshot for operations from before then
        self.from_booleans = False  # as an index, such a tensor is a mask

    def lend(self, array: Array) -> Array:
        if self.as_first_lent is None:
            self.as_first_lent = whole(array).tobytes()
            _lent[id(whole(array))] = whole(array)
        return array

    def has_changed(self, array: Array, version: int, snapshot: bytes | None) -> bool:
        """Since an operation saw this version and took this snapshot of `array`."""
        if version != self.version:
            return True
        if snapshot is not None:
            return snapshot != array.tobytes()
        return self.as_first_lent not in (None, whole(array).tobytes())


def whole(array: Array) -> Array:
    """The array of which this one is a view, or else itself."""
    return array.base if isinstance(array.base, np.ndarray) else array


def is_lent(x: Any) -> bool:
    """Whether x is some tensor's `.data`, or a view of that."""
    return isinstance(x, np.ndarray) and id(whole(x)) in _lent and x.dtype == whole(x).dtype


def holds(pullback: Callable[..., Any], array: Array) -> bool:
    """Whether a pullback has kept this array, or a view of it, among the variables that it uses."""
    kept = [cell.cell_contents for cell in getattr(pullback, "__closure__", None) or ()]
    for x in kept:
        if isinstance(x, np.ndarray) and np.may_share_memory(x, array):
            return True
        if isinstance(x, np.floating) and array.ndim == 0:  # NumPy's form of a result with no axes
            return True
    return any(holds(x, array) for x in kept)


Layout = tuple[tuple[int, ...], int, list[int]]


def layout(array: Array) -> Layout:
    """Where an array lies in its whole: its shape, first entry and strides, counted in entries."""
    start = (array.ctypes.data - whole(array).ctypes.data) // array.itemsize
    return array.shape, start, [stride // array.itemsize for stride in array.strides]


def laid_over(flat: Array, shape: tuple[int, ...], start: int, strides: list[int]) -> Array:
    size = flat.itemsize
    return np.ndarray(shape, flat.dtype, flat, start * size, [size * s for s in strides])


def places(view: Array, base: Array) -> Array:
    """For each entry of a view, its position in `base.ravel()`."""
    numbers = np.empty(whole(base).size, np.intp)
    laid_over(numbers, *layout(base))[...] = np.arange(base.size).reshape(base.shape)
    return laid_over(numbers, *layout(view))
