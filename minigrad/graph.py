"""What `Value` and `Tensor` share: the order of the backward pass, `no_grad`, and comparisons."""

import inspect
import operator
from collections.abc import Callable, Generator
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])
paused = ContextVar("paused", default=0)  # how many no_grad blocks this thread is inside


def deliveries_owed(root: Any) -> dict[Any, int]:
    """For every node that `root` depends on, how many arrows lead from it towards `root`."""
    owed, nodes = {root: 0}, [root]
    for node in nodes:  # the list grows as we walk it: no recursion, so no depth limit
        for source, _ in node.inputs:
            if source in owed:
                owed[source] += 1
            else:
                owed[source] = 1
                nodes.append(source)
    return owed


def backward_order(root: Any) -> list[Any]:
    """Every node that `root` depends on, each one before its own inputs."""
    owed = deliveries_owed(root)
    order = [root]
    for node in order:
        for source, _ in node.inputs:
            owed[source] = left = owed[source] - 1
            if left == 0:
                order.append(source)
    return order


class no_grad:
    """Compute without recording a graph, as when evaluating a model. Also a decorator.

    >>> from minigrad import Value
    >>> with no_grad():
    ...     y = Value(2.0) * 3
    >>> y.requires_grad
    False
    """

    def __enter__(self) -> None:
        paused.set(paused.get() + 1)

    def __exit__(self, *error: object) -> None:
        paused.set(paused.get() - 1)

    def __call__(self, function: F) -> F:
        @wraps(function)
        def plain(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        @wraps(function)
        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            """Its body runs a piece at a time, and the caller's code in between must record."""
            body = function(*args, **kwargs)
            resume, message = body.send, None
            while True:
                try:
                    with self:
                        item = resume(message)
                except StopIteration as end:
                    return end.value
                try:
                    resume, message = body.send, (yield item)
                except BaseException as error:
                    resume, message = body.throw, error

        return generator if inspect.isgeneratorfunction(function) else plain  # type: ignore[return-value]


NO_GRAPH = (
    "backward() was called on a result that needs no gradient. Compute it outside no_grad(), "
    "from a Value or from a Tensor made with requires_grad=True."
)
CHANGED = (
    "Something that this result was computed from has changed since, as by opt.step() or -=, "
    "so its gradient would be out of date. Compute the result again, or call backward() first."
)
LEAF = (
    "To change a parameter, write p.data -= step, or do it inside no_grad(). "
    "To compute a new value from it, write q = p - step."
)


class Differentiable:
    """A `Value` or a `Tensor`."""

    __slots__ = ("__weakref__",)
    requires_grad: bool
    is_parameter: bool  # a leaf to train, even while it is frozen

    def peek(self) -> Any:
        """The value, for reading at once. Use `data` to keep it or to write to it."""
        raise NotImplementedError

    def plain(self) -> Any:
        """The value for NumPy or `math`, which would silently cut the graph if there is one."""
        if self.requires_grad and not paused.get():
            raise TypeError(
                f"This {type(self).__name__} needs a gradient, which a plain number or array would "
                "lose. Use its own methods, such as x.exp(), or take the value on purpose with "
                "x.item() or x.data."
            )
        return self.peek()

    def in_place(self, operation: Callable[[Any, Any], Any], other: Any) -> Any:
        """What `+=` and its relatives do."""
        raise NotImplementedError

    def __iadd__(self, other: Any) -> Any:
        return self.in_place(operator.add, other)

    def __isub__(self, other: Any) -> Any:
        return self.in_place(operator.sub, other)

    def __imul__(self, other: Any) -> Any:
        return self.in_place(operator.mul, other)

    def __itruediv__(self, other: Any) -> Any:
        return self.in_place(operator.truediv, other)

    def __ipow__(self, other: Any) -> Any:
        return self.in_place(operator.pow, other)

    def __float__(self) -> float:
        return float(self.plain())

    def __format__(self, spec: str) -> str:
        return format(self.peek(), spec) if spec else repr(self)

    # Comparisons go by value; hashing goes by identity, so that a set can hold equal nodes.
    __hash__ = object.__hash__

    def __bool__(self) -> bool:
        return bool(self.peek())

    def __eq__(self, other: object) -> Any:
        return self.peek() == value_of(other)

    def __ne__(self, other: object) -> Any:
        return self.peek() != value_of(other)

    def __lt__(self, other: object) -> Any:
        return self.peek() < value_of(other)

    def __le__(self, other: object) -> Any:
        return self.peek() <= value_of(other)

    def __gt__(self, other: object) -> Any:
        return self.peek() > value_of(other)

    def __ge__(self, other: object) -> Any:
        return self.peek() >= value_of(other)


def value_of(x: object) -> Any:
    return x.peek() if isinstance(x, Differentiable) else x
