"""Layers, and the `Module` that finds, saves and restores their parameters."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import ops
from ..arrays import Array, float_array
from ..graph import value_of
from ..scalar import Value
from ..tensor import Operand, Tensor, apply

BUFFERS = "_buffers"


class Parameter(Tensor):
    """A tensor to train: PyTorch's name for `Tensor(values, requires_grad=True)`.

    >>> Parameter([1.0, 2.0], requires_grad=False).is_parameter  # frozen, but still one
    True
    """

    __slots__ = ()

    def __init__(
        self, data: Operand, requires_grad: bool = True, dtype: DTypeLike | None = None
    ) -> None:
        super().__init__(value_of(data), True, dtype)
        if isinstance(data, Tensor) and data.dtype == self.dtype:
            self.data = data  # as in PyTorch, the two share their memory
        self.requires_grad = requires_grad


class Module:
    """A function with parameters. Subclass it, keep layers as attributes, and write `forward`."""

    forward: Callable[..., Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.forward(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        """A constant stays in the model's state when it is replaced, as by `mean = 0.9 * mean`."""
        if isinstance(value, Tensor) and not value.is_result and not value.is_parameter:
            vars(self).setdefault(BUFFERS, set()).add(name)
        super().__setattr__(name, value)

    def named_parameters(self) -> list[tuple[str, Any]]:
        """Each parameter once, with its path, however often the model uses it."""
        return [(name, p) for name, p in _leaves(self, "", set()) if p.is_parameter]

    def parameters(self) -> list[Any]:
        """The parameters, to hand to an optimizer."""
        return [p for _, p in self.named_parameters()]

    def zero_grad(self) -> None:
        """Set each parameter's `grad` to None."""
        for p in self.parameters():
            p.grad = None

    def state_dict(self) -> dict[str, Array]:
        """A copy, by name, of every parameter and every constant Tensor.

        Keep other state, such as a running mean, in a constant Tensor.
        """
        return {name: np.array(value_of(p)) for name, p in _leaves(self, "", set())}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Restore every parameter or, if anything does not fit, none of them."""
        leaves = dict(_leaves(self, "", set()))
        if set(state) != set(leaves):
            raise ValueError(f"The checkpoint holds {list(state)}; the model needs {list(leaves)}.")
        arrays = {name: float_array(state[name]) for name in leaves}
        for name, p in leaves.items():
            if arrays[name].shape != (shape := np.shape(value_of(p))):
                raise ValueError(
                    f"{name} has shape {arrays[name].shape} in the checkpoint "
                    f"and {shape} in the model."
                )
        for name, p in leaves.items():
            p.assign(arrays[name].item() if isinstance(p, Value) else arrays[name])


def _leaves(x: Any, path: str, seen: set[int], buffer: bool = False) -> Iterator[tuple[str, Any]]:
    """The parameters and constants inside x, but not the results that a layer has kept."""
    if id(x) in seen:
        return
    if isinstance(x, (Tensor, Value)):
        if x.is_parameter or (isinstance(x, Tensor) and (buffer or not x.is_result)):
            seen.add(id(x))
            yield path.removeprefix("."), x
    elif parts := _parts(x):
        seen.add(id(x))
        for key, part in parts.items():
            yield from _leaves(part, f"{path}.{key}", seen, key in parts.get(BUFFERS, ()))


def _parts(x: Any) -> Mapping[Any, Any]:
    if isinstance(x, (list, tuple)):
        return dict(enumerate(x))
    if isinstance(x, dict):
        return x
    if isinstance(x, type):
        return {}
    if not isinstance(x, Module) and callable(getattr(x, "parameters", None)):
        return dict(enumerate(x.parameters()))  # a layer in micrograd's manner
    return getattr(x, "__dict__", {}) if callable(x) else {}


class Linear(Module):
    """`X @ weight + bias`, with a weight of shape (n_in, n_out).

    As in PyTorch, both start uniform within ±1/√n_in. `rng` is a generator or a seed.

    >>> Linear(3, 2, rng=0)(np.ones((5, 3))).shape
    (5, 2)
    """

    def __init__(
        self,
        n_in: int,
        n_out: int,
        *,
        rng: np.random.Generator | int | None = None,
        dtype: DTypeLike = "float64",
    ) -> None:
        if not all(isinstance(n, Integral) and n > 0 for n in (n_in, n_out)):
            raise ValueError(f"A layer's sizes must be positive integers, not {n_in} and {n_out}.")
        rng, bound = np.random.default_rng(rng), n_in**-0.5
        self.weight = Tensor(rng.uniform(-bound, bound, (n_in, n_out)), True, dtype)
        self.bias = Tensor(rng.uniform(-bound, bound, n_out), True, dtype)

    def forward(self, X: Operand) -> Tensor:
        return linear(X, self.weight, self.bias)


def linear(X: Operand, W: Tensor, b: Tensor) -> Tensor:
    shape = X.shape if isinstance(X, (Tensor, np.ndarray)) else np.shape(X)
    if not shape or shape[-1] != len(W.peek()):
        raise ValueError(
            f"This layer takes {W.shape[0]} features, but its input has shape {shape}."
        )
    return apply(ops.linear, X, W, b) if len(shape) == 2 else apply(ops.matmul, X, W) + b


class ReLU(Module):
    """max(x, 0), entry by entry."""

    def forward(self, x: Operand) -> Tensor:
        return apply(ops.relu, x)


class Tanh(Module):
    """tanh(x), entry by entry."""

    def forward(self, x: Operand) -> Tensor:
        return apply(ops.tanh, x)


class Sequential(Module):
    """Layers applied one after another. `model[i]` is the i-th."""

    def __init__(self, *layers: Callable[[Any], Any]) -> None:
        if not all(map(callable, layers)):
            raise TypeError("Sequential takes layers one by one: Sequential(*layers).")
        self.layers = layers

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x

    def __getitem__(self, i: int | slice) -> Any:
        return Sequential(*self.layers[i]) if isinstance(i, slice) else self.layers[i]

    def __len__(self) -> int:
        return len(self.layers)
