"""Gradient clipping: call one of these between `backward()` and `step()`."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..scalar import Value
from .parameters import distinct_leaves, require_some


def clip_grad_norm(params: Iterable[Any], max_norm: float) -> float:
    """Shrink all gradients by one factor until their joint norm is at most `max_norm`.

    Returns the norm that they had. Their direction does not change.

    >>> x, y = Value(0.0), Value(0.0)
    >>> (3 * x + 4 * y).backward()
    >>> clip_grad_norm([x, y], max_norm=2.5), x.grad, y.grad
    (5.0, 1.5, 2.0)
    """
    params = _with_finite_grads(params, "max_norm", max_norm)
    norm = math.hypot(*(_norm(p.grad) for p in params))
    if norm > max_norm:
        for p in params:
            p.grad *= max_norm / norm
    return norm


def clip_grad_value(params: Iterable[Any], limit: float) -> None:
    """Cut each entry of each gradient to a size of `limit`, which can change the direction."""
    for p in _with_finite_grads(params, "limit", limit):
        clipped = np.clip(p.grad, -limit, limit)
        p.grad = float(clipped) if isinstance(p, Value) else clipped


def _norm(g: Any) -> float:
    largest = float(np.abs(g).max(initial=0))  # divide by it first, or a square could overflow
    return largest * float(np.linalg.norm(g / largest)) if largest else 0.0


def _with_finite_grads(params: Iterable[Any], name: str, bound: float) -> list[Any]:
    if not bound > 0:
        raise ValueError(f"{name} must be above 0, not {bound}.")
    leaves = distinct_leaves(params)
    require_some(leaves)
    for i, p in enumerate(leaves):
        if p.grad is not None and not np.isfinite(p.grad).all():
            raise FloatingPointError(
                f"Parameter {i} has a gradient that is nan or inf, which clipping cannot repair. "
                "Nothing was changed. Skip this batch with zero_grad()."
            )
    return [p for p in leaves if p.grad is not None]
