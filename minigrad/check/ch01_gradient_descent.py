"""Checks for chapter 1."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import Case, Draw, any_step

PAGE = "01-gradient-descent"

gradient_descent = Check(
    "gradient_descent",
    rules.sgd,
    returns=["w"],
    elementwise=True,
    cases=steps_of(rules.sgd, {"lr": 0.1}, {"lr": 0.75}),
    wide=any_step(rules.sgd),
    section=Section(PAGE, "Taking steps"),
    mistakes=[
        Mistake(
            "The sign is wrong",
            "The gradient points uphill, and your step follows it.",
            lambda w, g, t, lr: w + lr * g,
        ),
        Mistake(
            "The step size is not used",
            "Your step is as long as the whole gradient, whatever lr is.",
            lambda w, g, t, lr: w - g,
        ),
        Mistake(
            "The step is returned, not the new w",
            "A rule returns where the parameter ends up.",
            lambda w, g, t, lr: -lr * g,
        ),
        Mistake(
            "w does not move",
            "You return the w that you were given.",
            lambda w, g, t, lr: w,
        ),
    ],
)


def _line_gradients(W: float, b: float, x: Array, y: Array) -> tuple[Any, Any]:
    error = W * x + b - y
    return 2 * np.mean(error * x), 2 * np.mean(error)


def any_line(draw: Draw) -> Case:
    n = draw.count(1, 300)
    return {"W": draw.number(), "b": draw.number(), "x": draw.sparse(n), "y": draw.dense(n)}


line_gradients = Check(
    "line_gradients",
    _line_gradients,
    returns=["dW", "db"],
    cases=[
        {"W": 1.0, "b": 0.5, "x": np.array([1.0, 2.0, 4.0]), "y": np.array([2.0, 1.0, 3.0])},
        {"W": -2.0, "b": 3.0, "x": np.array([-1.0, 0.5]), "y": np.array([0.0, 4.0])},
        {"W": 0.25, "b": -1.0, "x": np.array([3.0]), "y": np.array([1.0])},
    ],
    wide=any_line,
    section=Section(PAGE, "Which way is downhill?"),
    mistakes=[
        Mistake(
            "The factor 2 is missing",
            "Differentiating a square brings its exponent down.",
            lambda *case: [d / 2 for d in _line_gradients(*case)],
        ),
        Mistake(
            "A sum in place of a mean",
            "The loss averages over the examples, so its gradient does too.",
            lambda W, b, x, y: [d * len(x) for d in _line_gradients(W, b, x, y)],
        ),
        Mistake(
            "The examples are not averaged",
            "You have a derivative for each example, but the loss is one number: their mean.",
            lambda W, b, x, y: (2 * (W * x + b - y) * x, 2 * (W * x + b - y)),
        ),
        Mistake(
            "The sign is wrong",
            "The error is the prediction minus the target, in that order.",
            lambda *case: [-d for d in _line_gradients(*case)],
        ),
        Mistake(
            "dW and db are swapped",
            "The slope's derivative comes first.",
            lambda *case: _line_gradients(*case)[::-1],
        ),
        Mistake(
            "dW ignores the input",
            "Changing the slope moves each prediction in proportion to its x.",
            lambda *case: [_line_gradients(*case)[1]] * 2,
        ),
    ],
)


def _any_inputs(draw: Draw) -> Case:
    x = draw.rng.normal(size=draw.count(2, 300)) * draw.size(1e-3, 1e3)
    return {"x": x - x.mean()}


largest_safe_rate = Check(
    "largest_safe_rate",
    lambda x: 1 / max(np.mean(x**2), 1),
    returns=["rate"],
    cases=[
        {"x": np.array([-3.0, 1.0, 2.0])},
        {"x": np.array([-0.5, 0.5])},
        {"x": np.array([-10.0, -5.0, 0.0, 15.0])},
    ],
    wide=_any_inputs,
    section=Section(PAGE, "The ravine"),
    mistakes=[
        Mistake(
            "The intercept is forgotten",
            "When the inputs are small, the slope's direction is no longer the most curved one.",
            lambda x: 1 / np.mean(x**2),
        ),
        Mistake(
            "The gentler direction is used",
            "The run explodes as soon as any one direction does.",
            lambda x: 1 / min(np.mean(x**2), 1),
        ),
        Mistake(
            "The curvature's factor 2 is missing",
            "The second derivative of a square is 2, and not 1.",
            lambda x: 2 / max(np.mean(x**2), 1),
        ),
        Mistake(
            "This is the rate that lands, not the limit",
            "A run that overshoots can still converge.",
            lambda x: 0.5 / max(np.mean(x**2), 1),
        ),
    ],
)
