"""Compare the backward pass with finite differences."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .arrays import Array
from .graph import no_grad, value_of
from .scalar import Value
from .tensor import Tensor


def gradcheck(
    f: Callable[..., Any], *inputs: Any, h: float = 1e-6, rtol: float = 1e-5, atol: float = 1e-7
) -> bool:
    """Return True if the gradients of `f(*inputs)` match central differences; raise if not.

    Inputs come one by one or, as in PyTorch, in one list. Those that need gradients are checked,
    in float64, and left as they were. If none does, every input is checked.

    >>> gradcheck(lambda X, w: (X @ w).tanh(), np.eye(2), np.array([0.5, -1.0]))
    True
    """
    first = inputs[0] if len(inputs) == 1 else None
    if isinstance(first, (list, tuple)) and any(isinstance(x, (Value, Tensor)) for x in first):
        inputs = tuple(first)
    if not inputs:
        raise ValueError("gradcheck needs the inputs at which to check: gradcheck(f, x).")
    if not any(map(_needs_gradient, inputs)):
        inputs = tuple(Tensor(value_of(x), requires_grad=True) for x in inputs)
    inputs = tuple(_as_leaf(x) if _needs_gradient(x) and not x.is_parameter else x for x in inputs)
    leaves = {x: i for i, x in enumerate(inputs) if _needs_gradient(x)}
    with _on_loan(leaves):
        _compare(lambda: f(*inputs), leaves, h, rtol, atol)
    return True


def _needs_gradient(x: Any) -> bool:
    return isinstance(x, (Value, Tensor)) and x.requires_grad


def _as_leaf(x: Value | Tensor) -> Value | Tensor:
    return Value(x.data) if isinstance(x, Value) else Tensor(x.data, requires_grad=True)


@contextmanager
def _on_loan(leaves: Iterable[Any]) -> Iterator[None]:
    """Nudge the leaves themselves, since `f` may reach them through a model, then restore them."""
    saved = [(x, x.grad, x.data) for x in leaves]
    try:
        for x, _, data in saved:
            x.grad = None
            if isinstance(x, Tensor) and x.dtype != np.float64:
                x.data = data.astype(np.float64)
        yield
    finally:
        for x, grad, data in saved:
            x.data = data
            x.grad = grad


def _compare(
    f: Callable[[], Any], leaves: dict[Any, int], h: float, rtol: float, atol: float
) -> None:
    out = f()
    # Unequal weights on the outputs: a plain sum would hide a transposed gradient.
    weights = np.random.default_rng(0).uniform(0.5, 1.5, np.shape(value_of(out)))
    if isinstance(out, Value):
        (out * weights.item()).backward()
    else:
        out.backward(weights)

    def loss() -> float:
        with no_grad():
            return float(np.sum(value_of(f()) * weights))

    rounding = 4 * np.finfo(float).eps * abs(loss()) / h  # what differences cannot resolve
    for leaf, i in leaves.items():
        measured = _central_differences(loss, leaf, h)
        computed = np.zeros(measured.shape) if leaf.grad is None else np.asarray(leaf.grad)
        wrong = ~(np.abs(computed - measured) <= atol + rounding + rtol * np.abs(measured))
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            raise AssertionError(
                f"Input {i}, entry {at}: backward gives {computed[at]:.8g}, "
                f"but finite differences give {measured[at]:.8g}."
            )


def _central_differences(loss: Callable[[], float], leaf: Any, h: float) -> Array:
    array = np.asarray(leaf.data)  # a Tensor's own, so that its views are nudged with it

    def loss_with(at: tuple[int, ...], x: float) -> float:
        array[at] = x
        leaf.data = array.item() if isinstance(leaf, Value) else array
        return loss()

    slopes = np.empty(array.shape)
    for at in np.ndindex(array.shape):
        x = array[at]
        try:
            slopes[at] = (loss_with(at, x + h) - loss_with(at, x - h)) / ((x + h) - (x - h))
        finally:
            array[at] = x
            leaf.data = array.item() if isinstance(leaf, Value) else array
    return slopes
