"""What counts as a list of parameters."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from ..graph import Differentiable
from ..memory import whole


def distinct_leaves(params: Iterable[Any]) -> list[Any]:
    """Each parameter once, in order, so that a shared layer is stepped once."""
    if isinstance(params, Differentiable) or not isinstance(params, Iterable):
        raise TypeError("Give the parameters in a list, as in [w] or model.parameters().")
    params = list(params)
    for i, p in enumerate(params):
        if not isinstance(p, Differentiable):
            raise TypeError(f"Parameter {i} must be a Tensor or a Value, not {type(p).__name__}.")
        if not p.is_parameter:
            raise ValueError(
                f"Parameter {i} cannot be trained: it "
                f"{'was computed from other nodes' if p.requires_grad else 'needs no gradient'}. "
                "Make it with Tensor(values, requires_grad=True) or Value(number)."
            )
    return list(dict.fromkeys(params))


def require_some(params: Sequence[Any]) -> None:
    if not params:
        raise ValueError("There are no parameters. If they came from a generator, it is used up.")


def require_own_memory(params: Sequence[Any]) -> None:
    """Two parameters in one array would each overwrite the other's step."""
    sharing: dict[int, list[int]] = {}
    for i, p in enumerate(params):
        if isinstance(p.peek(), np.ndarray):
            sharing.setdefault(id(whole(p.peek())), []).append(i)
    for i, j in (pair for group in sharing.values() for pair in combinations(group, 2)):
        if np.shares_memory(params[i].peek(), params[j].peek()):
            raise ValueError(
                f"Parameters {i} and {j} share their memory. To tie them, use one Tensor in both "
                "places. To part them, copy one: p.data = p.data.copy()."
            )
