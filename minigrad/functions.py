"""Operations on several tensors at once, with NumPy's signatures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import ops
from .graph import value_of
from .scalar import Value
from .tensor import Operand, Tensor, apply
from .torch_names import refuse_keywords


def maximum(a: Any, b: Any) -> Any:
    """The larger of `a` and `b`, entry by entry. A tie shares the gradient equally.

    >>> maximum(Tensor([-1.0, 2.0]), 0)
    Tensor([0., 2.])
    """
    if isinstance(a, Value) or isinstance(b, Value):
        return where(a > b, a, b) if a > b or b > a else 0.5 * a + 0.5 * b
    return apply(ops.maximum, a, b)


def minimum(a: Any, b: Any) -> Any:
    """The smaller of `a` and `b`, entry by entry. A tie shares the gradient equally."""
    if isinstance(a, Value) or isinstance(b, Value):
        return -maximum(-a, -b)
    return apply(ops.minimum, a, b)


def where(condition: Any, a: Any, b: Any) -> Any:
    """`a` where the condition holds and `b` elsewhere.

    Both sides are still differentiated, so a nan slope on the side not taken reaches the gradient.
    """
    if isinstance(a, Value) or isinstance(b, Value):
        taken, other = (a, b) if condition else (b, a)
        # other**0 is 1 with slope 0, so the side not taken gets a gradient of 0 and not None.
        return taken * other**0
    return apply(ops.where, a, b, mask=np.array(value_of(condition), dtype=bool))


def concatenate(tensors: Iterable[Operand], axis: int | None = 0, **others: Any) -> Tensor:
    """Join tensors along an axis that they have, or end to end if `axis` is None."""
    refuse_keywords(others)
    if axis is None:
        tensors, axis = [apply(ops.reshape, x, shape=(-1,)) for x in tensors], 0
    return apply(ops.concatenate, *tensors, axis=axis)


def stack(tensors: Iterable[Operand], axis: int = 0, **others: Any) -> Tensor:
    """Join tensors of one shape along a new axis."""
    refuse_keywords(others)
    return apply(ops.stack, *tensors, axis=axis)
