"""Arithmetic on plain floats that answers as arrays do: exp(1000) is inf, and not an error."""

import math
from collections.abc import Callable
from numbers import Real
from operator import truediv

import numpy as np


def number(x: object) -> float:
    if isinstance(x, (float, int, Real, np.bool_)) and not isinstance(x, np.float16):
        return float(x)
    raise TypeError(
        f"A Value holds one real number, not a {type(x).__name__}. Convert it with float(x), "
        "or use a Tensor for an array."
    )


def _like_numpy(fast: Callable[..., float], careful: np.ufunc) -> Callable[..., float]:
    def function(*numbers: float) -> float:
        try:
            return fast(*numbers)
        except (ArithmeticError, ValueError):
            with np.errstate(all="ignore"):
                return float(careful(*numbers))

    return function


divide, power = _like_numpy(truediv, np.divide), _like_numpy(math.pow, np.power)
exp, log = _like_numpy(math.exp, np.exp), _like_numpy(math.log, np.log)
sin, cos = _like_numpy(math.sin, np.sin), _like_numpy(math.cos, np.cos)
sqrt, tanh = _like_numpy(math.sqrt, np.sqrt), math.tanh


class _Closed(float):
    def __mul__(self, gradient: float) -> float:
        return 0.0


CLOSED = _Closed()  # the slope of a branch not taken: 0 even of an infinite gradient, not nan
