"""Inputs for checking an update rule."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..optim.rule import Rule
from .draws import Case

# Signs flip and sizes jump, and one entry stays small enough for ε to matter.
GRADIENTS = [
    [2.0, -0.5, 0.01],
    [-1.0, -3.0, 0.02],
    [0.25, 1.5, -0.01],
    [0.0, 0.125, 0.03],
    [4.0, -0.25, 0.0],
    [0.5, 0.0, -0.02],
    [-0.125, 2.0, 0.01],
    [0.25, 0.5, 0.01],
]


def steps_of(
    rule: Callable[..., Any],
    *settings: Mapping[str, float],
    start: Mapping[str, float] | None = None,
) -> list[Case]:
    """The arguments of each step of a right run, for each of the settings in turn.

    Choose settings that nobody would train with, such as ε = 0.1, so that every term counts.
    The last case is a matrix, since a rule must work on a parameter of any shape.
    """
    names, cases = Rule(rule).state, list[Case]()
    for hyperparameters in settings:
        w = np.array([1.0, -2.0, 0.5])
        state = [np.full(3, (start or {}).get(name, 0.0)) for name in names]
        for t, g in enumerate(GRADIENTS, start=1):
            arrays = {"w": w, "g": np.array(g), **dict(zip(names, state, strict=True))}
            cases.append({**arrays, "t": t, **hyperparameters})
            result = rule(**cases[-1])
            w, *state = result if isinstance(result, tuple) else (result,)
    matrices = {name: np.stack([cases[2][name], cases[4][name]]) for name in ("w", "g", *names)}
    return [*cases, {**cases[4], **matrices}]
