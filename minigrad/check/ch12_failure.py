"""Checks for chapter 12."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import Case, Draw, any_step

PAGE = "12-failure"


def _amsgrad_with(
    keep: Callable[..., Any] = lambda h, v, **_: np.maximum(h, v),
    step: Callable[..., Any] = lambda m, h, eps, **_: m / (np.sqrt(h) + eps),
) -> Callable[..., Any]:
    """AMSGrad with another line for h, or for the step. Each takes what it needs by name."""

    def rule(*case: Any) -> Any:
        w, g, _, old_v, old_h, t, lr, beta1, beta2, eps = case
        _, m, v, _ = rules.amsgrad(*case)
        known = {"g": g, "m": m, "v": v, "old_v": old_v, "old_h": old_h, "eps": eps}
        known |= {"c1": 1 - beta1**t, "c2": 1 - beta2**t}  # Adam's two corrections
        h = keep(h=old_h, **known)
        return w - lr * step(h=h, **known), m, v, h

    return rule


def _overwrites_v(*case: Any) -> Any:
    w, m, _, h = rules.amsgrad(*case)
    return w, m, h, h


def _swaps_betas(*case: Any) -> Any:
    w, g, m, v, h, t, lr, beta1, beta2, eps = case
    return rules.amsgrad(w, g, m, v, h, t, lr, beta2, beta1, eps)


amsgrad = Check(
    "amsgrad",
    rules.amsgrad,
    returns=["w", "m", "v", "h"],
    elementwise=True,
    cases=steps_of(
        rules.amsgrad,
        {"lr": 0.1, "beta1": 0.8, "beta2": 0.5, "eps": 0.1},
        {"lr": 0.5, "beta1": 0.25, "beta2": 0.9, "eps": 0.01},
    ),
    wide=any_step(rules.amsgrad),
    section=Section(PAGE, "AMSGrad never forgets"),
    mistakes=[
        Mistake(
            "h forgets",
            "Your h follows v down again. It should never fall.",
            _amsgrad_with(keep=lambda v, **_: v),
        ),
        Mistake(
            "The maximum is of squared gradients",
            "AMSGrad keeps the record of the average, not of any one gradient.",
            _amsgrad_with(keep=lambda h, g, **_: np.maximum(h, g**2)),
        ),
        Mistake(
            "The maximum is of the old v",
            "This step's gradient must reach v before v is compared with the record.",
            _amsgrad_with(keep=lambda h, old_v, **_: np.maximum(h, old_v)),
        ),
        Mistake(
            "The maximum looks back only one step",
            "The record covers the whole run, and the previous v does not hold it.",
            _amsgrad_with(keep=lambda v, old_v, **_: np.maximum(old_v, v)),
        ),
        Mistake(
            "One maximum for the whole array",
            "Each entry keeps a record of its own.",
            _amsgrad_with(keep=lambda h, v, **_: np.full_like(h, np.max([h, v]))),
        ),
        Mistake(
            "Python's max cannot compare arrays",
            "It picks one of its arguments whole. NumPy has a function that works entry by entry.",
            _amsgrad_with(keep=lambda h, v, **_: max(h, v)),
        ),
        Mistake(
            "The maximum is stored in v",
            "v stays an ordinary moving average, free to fall. Only h holds the record.",
            _overwrites_v,
        ),
        Mistake(
            "The step still divides by v",
            "Your h is right, but the step does not use it.",
            _amsgrad_with(step=lambda m, v, eps, **_: m / (np.sqrt(v) + eps)),
        ),
        Mistake(
            "The step uses the old h",
            "Bring the record up to date before you divide by it.",
            _amsgrad_with(step=lambda m, old_h, eps, **_: m / (np.sqrt(old_h) + eps)),
        ),
        Mistake(
            "This is PyTorch's version",
            "It corrects both m and h. The paper's rule has no bias correction.",
            _amsgrad_with(step=lambda m, h, c1, c2, eps, **_: m / c1 / (np.sqrt(h / c2) + eps)),
        ),
        Mistake(
            "This is optax's version",
            "It keeps the record of the corrected v. The paper's rule has no bias correction.",
            _amsgrad_with(
                keep=lambda h, v, c2, **_: np.maximum(h, v / c2),
                step=lambda m, h, c1, eps, **_: m / c1 / (np.sqrt(h) + eps),
            ),
        ),
        Mistake(
            "m is bias-corrected",
            "The paper's rule corrects neither moment.",
            _amsgrad_with(step=lambda m, h, c1, eps, **_: m / c1 / (np.sqrt(h) + eps)),
        ),
        Mistake(
            "The root is missing",
            "h is in the units of a squared gradient, and m is not.",
            _amsgrad_with(step=lambda m, h, eps, **_: m / (h + eps)),
        ),
        Mistake(
            "ε is under the root",
            "It belongs in the same place as in Adam.",
            _amsgrad_with(step=lambda m, h, eps, **_: m / np.sqrt(h + eps)),
        ),
        Mistake(
            "ε is missing",
            "A weight whose gradients have all been 0 would get 0/0.",
            _amsgrad_with(step=lambda m, h, **_: m / np.sqrt(h)),
        ),
        Mistake(
            "The sign is wrong",
            "m points uphill, and your step follows it.",
            _amsgrad_with(step=lambda m, h, eps, **_: -m / (np.sqrt(h) + eps)),
        ),
        Mistake(
            "The βs are swapped",
            "beta1 belongs to the average gradient, and beta2 to the average square.",
            _swaps_betas,
        ),
    ],
)


def _settled_v(cycle: Array, beta2: float) -> Array:
    """v after each step of a cycle that has repeated for ever: a geometric series."""
    n = len(cycle)
    ages = (np.arange(n)[:, None] - np.arange(n)) % n
    return (1 - beta2) / (1 - beta2**n) * beta2**ages @ cycle**2


def _drift(cycle: Array, v: Array) -> Any:
    return -np.sum(cycle / np.sqrt(v))


def _first_cycle(cycle: Array, beta2: float) -> Any:
    v = _settled_v(cycle, beta2)
    return _drift(cycle, v - v[-1] * beta2 ** np.arange(1, len(cycle) + 1))


def _any_cycle(draw: Draw) -> Case:
    cycle = draw.rng.normal(size=draw.count(3, 12)) * draw.size(0.01, 1e4)
    return {"cycle": cycle, "beta2": draw.rng.uniform(0, 0.9)}


cycle_drift = Check(
    "cycle_drift",
    lambda cycle, beta2: _drift(cycle, _settled_v(cycle, beta2)),
    returns=["drift"],
    cases=[
        {"cycle": np.array([4.0, -1.0, -1.0]), "beta2": 0.1},
        {"cycle": np.array([4.0, -1.0, -1.0]), "beta2": 0.75},
        {"cycle": np.array([-1.0, 10.0, -2.0, -3.0, -0.5]), "beta2": 0.9},
    ],
    rtol=1e-4,  # an answer may settle v by repetition, and may keep a small ε
    wide=_any_cycle,
    section=Section(PAGE, "Three gradients that fool Adam"),
    mistakes=[
        Mistake(
            "v has not settled",
            "This is the first cycle, in which v still remembers starting from 0.",
            _first_cycle,
        ),
        Mistake(
            "The step uses the old v",
            "A gradient enters v before it is divided, which is how a large one shrinks itself.",
            lambda cycle, beta2: _drift(cycle, np.roll(_settled_v(cycle, beta2), 1)),
        ),
        Mistake(
            "The sign is wrong",
            "Add up the moves of w, which go against the gradients.",
            lambda cycle, beta2: -_drift(cycle, _settled_v(cycle, beta2)),
        ),
        Mistake(
            "The root is missing",
            "v averages squares.",
            lambda cycle, beta2: _drift(cycle, _settled_v(cycle, beta2) ** 2),
        ),
        Mistake(
            "β2 and 1 − β2 are swapped",
            "β2 is the share of the old average that is kept.",
            lambda cycle, beta2: _drift(cycle, _settled_v(cycle, 1 - beta2)),
        ),
        Mistake(
            "A mean in place of a sum",
            "The drift is how far w moves in a whole cycle.",
            lambda cycle, beta2: _drift(cycle, _settled_v(cycle, beta2)) / len(cycle),
        ),
    ],
)
