"""The graph behind tensors, and the backward pass through it.

A tensor points to a node, and is not one itself: after `a += b` the same tensor has a new history,
while whatever was computed from the old `a` must keep the old one.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Array
from .graph import CHANGED, deliveries_owed
from .memory import holds
from .ops import Pullback, unbroadcast


class Node:
    """`inputs` are pairs of (node, pullback); a leaf has none. `seen` is what the operation saw:
    for each tensor, its memory, array, version and snapshot, and the array that it was given."""

    __slots__ = ("dtype", "frozen", "grad", "inputs", "seen", "shape")

    def __init__(
        self, like: Array, inputs: Sequence[tuple["Node", Pullback]] = (), seen: Sequence[Any] = ()
    ) -> None:
        self.shape, self.dtype = like.shape, like.dtype
        self.inputs, self.seen = inputs, seen
        self.grad: Any = None
        self.frozen = False

    def remade_for(self, array: Array) -> "Node":
        """The node for a leaf that takes on another shape or dtype."""
        if self.inputs or (self.grad is not None and self.shape != array.shape):
            raise RuntimeError(
                f"Only a leaf with no gradient can change its shape from {self.shape} to "
                f"{array.shape}, and only a leaf its dtype."
            )
        node = Node(array)
        node.frozen = self.frozen
        node.grad = None if self.grad is None else self.grad.astype(array.dtype)
        self.cut("A tensor has changed its shape or dtype since this result was computed.")
        return node

    def cut(self, why: str) -> None:
        """Make any backward pass that reaches this node an error."""

        def refuse(g: Array) -> Array:
            raise RuntimeError(why)

        self.inputs = [(Node(np.empty(0)), refuse)]


def backward(root: Node, seed: Array) -> None:
    """No gradient is stored until all of them are known, so an error changes nothing."""
    owed, grads, ready = deliveries_owed(root), {root: seed}, [root]
    for node in ready:
        for memory, array, version, snapshot, given in node.seen:
            suspect = memory.version != version or memory.as_first_lent is not None
            if suspect and memory.has_changed(array, version, snapshot):
                _refuse_if_needed(node, given)
        g = grads[node]
        for source, pullback in node.inputs:
            part = pullback(g)
            if part.shape != source.shape:
                part = unbroadcast(part, source.shape)
            if part.dtype is not source.dtype:
                part = part.astype(source.dtype)
            if source in grads:
                part = grads[source] + part
            elif not source.inputs and (part is g or part.base is not None):
                part = np.array(part)  # a leaf's gradient must be nobody else's
            grads[source] = part
            if source.inputs:
                owed[source] = left = owed[source] - 1
                if left == 0:
                    ready.append(source)
    for node, g in grads.items():
        if node.inputs:
            node.grad = g
        elif node.frozen:
            continue
        elif node.grad is None:
            node.grad = np.asarray(g)
        else:
            node.grad += g  # only leaves accumulate


def _refuse_if_needed(node: Node, changed: Array) -> None:
    if any(holds(pullback, changed) for _, pullback in node.inputs):
        raise RuntimeError(CHANGED)
