"""`Value`: one number that can work out its own derivatives.

Each operation computes its result and, on the spot, its slope with respect to each input.
The backward pass then only multiplies slopes and adds them up, which is the chain rule.
"""

from __future__ import annotations

from operator import attrgetter
from typing import Any

from . import floats
from .arrows import Pairs, WithInputs
from .floats import CLOSED, divide, number, power
from .graph import LEAF, NO_GRAPH, deliveries_owed, paused


class Value(WithInputs):
    """A number, `data`, and after a backward pass the derivative with respect to it, `grad`.

    `a += b` changes `a` itself under `no_grad`, and elsewhere makes a new Value.

    >>> w, b = Value(2.0), Value(1.0)
    >>> loss = (w * 3 + b - 5) ** 2
    >>> loss.backward()
    >>> loss.data, w.grad, b.grad
    (4.0, 12.0, 4.0)
    """

    __slots__ = ("_data", "grad", "is_parameter", "requires_grad")

    def __init__(self, data: float, inputs: Pairs = ()) -> None:
        self._data = data if type(data) is float else number(data)
        self.grad: Any = None
        self.is_parameter = not inputs
        self.requires_grad = self.connect(inputs) or self.is_parameter

    def assign(self, data: Any) -> None:
        """Change the number itself. Results that were computed from it are then out of date."""
        self._data, self.edits = number(data.item() if _is_single(data) else data), self.edits + 1

    data = property(attrgetter("_data"), assign)

    def backward(self) -> None:
        """Add d(self)/d(leaf) to the `grad` of every leaf that this value depends on."""
        if not self.requires_grad:
            raise RuntimeError(NO_GRAPH)
        owed = deliveries_owed(self)
        for node in owed:
            if not node.is_parameter or (node.grad is None and node.requires_grad):
                node.grad = 0.0  # only a leaf keeps what earlier passes left
        self.grad += 1.0
        ready = [self]
        for node in ready:  # the list grows as we walk it
            for source, slope in node.inputs:
                if source.requires_grad:
                    source.grad += slope * node.grad
                owed[source] = left = owed[source] - 1
                if left == 0:
                    ready.append(source)

    def __add__(self, other: Value | float) -> Value:
        other = as_value(other)
        return Value(self.data + other.data, ((self, 1.0), (other, 1.0)))

    def __mul__(self, other: Value | float) -> Value:
        other = as_value(other)
        a, b = self.data, other.data
        return Value(a * b, ((self, b), (other, a)))

    def __sub__(self, other: Value | float) -> Value:
        other = as_value(other)
        return Value(self.data - other.data, ((self, 1.0), (other, -1.0)))

    def __truediv__(self, other: Value | float) -> Value:
        other = as_value(other)
        out = divide(self.data, other.data)
        return Value(out, ((self, divide(1, other.data)), (other, divide(-out, other.data))))

    def __pow__(self, other: Value | float) -> Value:
        other = as_value(other)
        a, b = self.data, other.data
        out = power(a, b)
        by_a = b * power(a, b - 1) if b != 0 else CLOSED  # a**0 is flat, even at a = 0
        by_b = out * floats.log(a) if other.requires_grad and not a == 0 <= b else 0.0
        return Value(out, ((self, by_a), (other, by_b)))

    __radd__, __rmul__ = __add__, __mul__

    def __rsub__(self, other: float) -> Value:
        return as_value(other) - self

    def __rtruediv__(self, other: float) -> Value:
        return as_value(other) / self

    def __rpow__(self, other: float) -> Value:
        return as_value(other) ** self

    def _then(self, out: float, slope: float) -> Value:
        """The result of a function of this value alone."""
        return Value(out, ((self, slope),))

    def __neg__(self) -> Value:
        return self._then(-self.data, -1.0)

    def abs(self) -> Value:
        return self._then(abs(self.data), (self.data > 0) - (self.data < 0))

    __abs__ = abs

    def exp(self) -> Value:
        return self._then(out := floats.exp(self.data), out)

    def log(self) -> Value:
        return self._then(floats.log(self.data), divide(1, self.data))

    def sqrt(self) -> Value:
        return self._then(out := floats.sqrt(self.data), divide(0.5, out))

    def sin(self) -> Value:
        return self._then(floats.sin(self.data), floats.cos(self.data))

    def cos(self) -> Value:
        return self._then(floats.cos(self.data), -floats.sin(self.data))

    def tanh(self) -> Value:
        return self._then(out := floats.tanh(self.data), 1 - out * out)

    def sigmoid(self) -> Value:
        return self._then(out := 1 / (1 + floats.exp(-self.data)), out * (1 - out))

    def relu(self) -> Value:
        return self._then(0.0, CLOSED) if self.data <= 0 else self._then(self.data, 1.0)

    def item(self) -> float:
        """The plain number, outside the graph."""
        return self._data

    peek = item

    def in_place(self, operation: Any, other: Any) -> Value:
        if paused.get():
            self.data = operation(self, other)
            return self
        if self.is_parameter and self.grad is not None and not isinstance(other, Value):
            raise RuntimeError(LEAF)  # `p -= 0.1 * p.grad` would leave the model as it was
        return operation(self, other)

    def __repr__(self) -> str:
        return f"Value({self.data}, grad={self.grad})"


def _is_single(x: Any) -> bool:
    """A Value, or an array with no axes, as a rule gives for one."""
    return isinstance(x, Value) or getattr(x, "shape", None) == ()


def as_value(x: Value | float) -> Value:
    """A plain number becomes a constant: a Value that needs no gradient."""
    if isinstance(x, Value):
        return x
    constant = Value(x)
    constant.requires_grad = constant.is_parameter = False
    return constant
