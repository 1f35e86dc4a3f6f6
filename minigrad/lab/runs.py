"""Running an optimizer, or a reader's rule, to get the path that a figure draws."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..optim import Optimizer, from_rule
from ..optim.rule import Rule
from ..sweep import Step, trace
from .landscapes import Landscape

F = TypeVar("F", bound=Callable[..., Any])
USUAL = {"beta": 0.9, "momentum": 0.9, "beta1": 0.9, "beta2": 0.999, "alpha": 0.99, "eps": 1e-8}


def remembered(function: F) -> F:
    """Keep a function's latest results, so that a slider recomputes only what it changed."""
    return cast(F, lru_cache(maxsize=128)(function))


def path_of(start: ArrayLike, taken: Iterable[Step]) -> Array:
    """The start, and then w after each of the steps taken."""
    return np.array([start, *(step.w for step in taken)])


def follow(
    gradient: Callable[[Array, int], Any],
    start: ArrayLike,
    optimizer: type[Optimizer],
    steps: int,
    **settings: Any,
) -> Array:
    """The path of one run, start included. The arguments are those of `trace`."""
    return path_of(start, trace(gradient, start, optimizer, steps, **settings))


@remembered
def run(
    landscape: Landscape,
    optimizer: type[Optimizer],
    start: tuple[float, float],
    steps: int,
    **settings: Any,
) -> Array:
    """A path of shape (steps + 1, 2). It is remembered, and so read-only."""
    path = follow(landscape.gradient, start, optimizer, steps, **settings)
    path.flags.writeable = False
    return path


def run_yours(
    landscape: Landscape, rule: Any, start: tuple[float, float], steps: int, **offered: float
) -> Array:
    """The path of a reader's rule: a function, or an optimizer from `from_rule`.

    It races on the figure's terms: the settings that are `offered` come before its own defaults,
    and those before the usual values. Its path is not remembered, as its globals may change.
    """
    if isinstance(rule, type) and issubclass(rule, Optimizer):
        settings: dict[str, Any] = dict(rule.method.defaults)
        if "betas" in settings:
            beta1, beta2 = settings["betas"]
            settings["betas"] = offered.get("beta1", beta1), offered.get("beta2", beta2)
        settings |= {name: value for name, value in offered.items() if name in settings}
        return follow(landscape.gradient, start, rule, steps, **settings)
    read = Rule(rule)
    known = USUAL | read.defaults | offered
    settings = {name: known[name] for name in read.hyperparameters if name in known}
    return follow(landscape.gradient, start, from_rule(rule, **settings), steps)
