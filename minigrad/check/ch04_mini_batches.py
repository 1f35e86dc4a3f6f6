"""Checks for chapter 4."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from .ch01_gradient_descent import any_line, line_gradients
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "04-mini-batches"

_line = line_gradients.reference
_DATA = {"x": np.array([1.0, 2.0, 4.0, -1.0, 0.5]), "y": np.array([2.0, 1.0, 3.0, -2.0, 5.0])}


def _batch(W: float, b: float, x: Array, y: Array, rows: Array, scale: float = 1) -> list[float]:
    return [scale * d for d in _line(W, b, x[rows], y[rows])]


def _any_batch(draw: Draw) -> Case:
    data = any_line(draw)
    return {**data, "rows": draw.rng.integers(len(data["x"]), size=draw.count(1, 64))}


batch_gradients = Check(
    "batch_gradients",
    _batch,
    returns=["dW", "db"],
    cases=[
        {"W": 1.0, "b": 0.5, **_DATA, "rows": np.array([2, 0])},
        {"W": -2.0, "b": 3.0, **_DATA, "rows": np.array([3])},
        {"W": 0.25, "b": -1.0, **_DATA, "rows": np.array([4, 1, 4])},
    ],
    wide=_any_batch,
    section=Section(PAGE, "Ask a few penguins"),
    mistakes=[
        Mistake(
            "The whole data set is used",
            "Only the examples in rows have a say.",
            lambda W, b, x, y, rows: _line(W, b, x, y),
        ),
        Mistake(
            "The sum is divided by n",
            "That shrinks the gradient. Average over the examples that you used.",
            lambda W, b, x, y, rows: _batch(W, b, x, y, rows, len(rows) / len(x)),
        ),
        Mistake(
            "A sum in place of a mean",
            "Then a larger batch would mean a longer step.",
            lambda W, b, x, y, rows: _batch(W, b, x, y, rows, len(rows)),
        ),
        Mistake(
            "The factor 2 is missing",
            "Differentiating a square brings its exponent down.",
            lambda W, b, x, y, rows: _batch(W, b, x, y, rows, 0.5),
        ),
        Mistake(
            "Inputs and targets do not match",
            "Pick the same rows from x and from y.",
            lambda W, b, x, y, rows: _line(W, b, x[rows], y[: len(rows)]),
        ),
    ],
)


def _descend(b: float, batches: Iterable[Array], lr: float) -> float:
    for batch in batches:
        b -= lr * 2 * (b - batch.mean())
    return b


def _deal(y: Array, size: int) -> Array:
    return y[: len(y) // size * size].reshape(-1, size)


def _epoch(b: float, y: Array, order: Array, size: int, lr: float) -> float:
    return _descend(b, _deal(y[order], size), lr)


_Y = np.array([3.0, 5.0, 4.0, 8.0, 1.0, 6.0, 2.5])


def _any_epoch(draw: Draw) -> Case:
    n = draw.count(1, 300)
    data = {"b": draw.number(), "y": draw.sparse(n), "order": draw.rng.permutation(n)}
    return data | {"size": draw.count(1, n), "lr": draw.size(1e-4, 0.9)}


sgd_epoch = Check(
    "sgd_epoch",
    _epoch,
    returns=["b"],
    cases=[
        {"b": 0.0, "y": _Y[:4], "order": np.array([3, 1, 0, 2]), "size": 2, "lr": 0.1},
        {"b": 1.0, "y": _Y, "order": np.array([4, 0, 6, 2, 5, 3, 1]), "size": 3, "lr": 0.2},
        {"b": -2.0, "y": _Y[:3], "order": np.array([1, 2, 0]), "size": 1, "lr": 0.3},
    ],
    wide=_any_epoch,
    section=Section(PAGE, "The training loop"),
    mistakes=[
        Mistake(
            "The shuffle is ignored",
            "The batches are cut from order, and not from y as it is stored.",
            lambda b, y, order, size, lr: _descend(b, _deal(y, size), lr),
        ),
        Mistake(
            "The gradient is stale",
            "Each batch's gradient is taken at the b that the previous step left.",
            lambda b, y, order, size, lr: b - 2 * lr * (b - _deal(y[order], size).mean(1)).sum(),
        ),
        Mistake(
            "The leftover examples are used",
            "A last batch that is too small is skipped.",
            lambda b, y, order, size, lr: _descend(
                b, np.split(y[order], range(size, len(y), size)), lr
            ),
        ),
        Mistake(
            "The last full batch is skipped",
            "Look at where your loop stops when size divides the number of examples.",
            lambda b, y, order, size, lr: _epoch(b, y, order[:-1], size, lr),
        ),
        Mistake(
            "The batches overlap",
            "Each batch starts where the one before it ended.",
            lambda b, y, order, size, lr: _descend(
                b, [y[order[i : i + size]] for i in range(len(y) // size)], lr
            ),
        ),
        Mistake(
            "A sum in place of a mean",
            "A batch's gradient is the average over its examples.",
            lambda b, y, order, size, lr: _epoch(b, y, order, size, lr * size),
        ),
        Mistake(
            "The factor 2 is missing",
            "Differentiating a square brings its exponent down.",
            lambda b, y, order, size, lr: _epoch(b, y, order, size, lr / 2),
        ),
    ],
)


def _rate(floor: float, c: float, sigma: float, B: int) -> float:
    return 4 * B * floor / (sigma**2 + 2 * B * floor * c)


def _any_floor(draw: Draw) -> Case:
    problem = {"floor": draw.size(1e-6, 10), "c": draw.size(0.01, 1e3)}
    return problem | {"sigma": draw.size(0.01, 100), "B": draw.count(1, 4096)}


rate_for_floor = Check(
    "rate_for_floor",
    _rate,
    returns=["lr"],
    cases=[
        {"floor": 0.01, "c": 2.0, "sigma": 0.8, "B": 4},
        {"floor": 0.5, "c": 10.0, "sigma": 3.0, "B": 32},
        {"floor": 0.001, "c": 0.5, "sigma": 2.0, "B": 1},
    ],
    wide=_any_floor,
    section=Section(PAGE, "The noise floor"),
    mistakes=[
        Mistake(
            "This is the approximation for small steps",
            "α is in the denominator of the exact formula too.",
            lambda floor, c, sigma, B: _rate(floor, 0, sigma, B),
        ),
        Mistake(
            "σ is not squared",
            "sigma is a standard deviation, and the formula needs a variance.",
            lambda floor, c, sigma, B: _rate(floor, c, sigma**0.5, B),
        ),
        Mistake(
            "The batch size is not used",
            "A larger batch is less noisy, so it can afford a larger step.",
            lambda floor, c, sigma, B: _rate(floor, c, sigma, 1),
        ),
        Mistake(
            "A sign is lost",
            "Look at the term with c as it crosses the equals sign.",
            lambda floor, c, sigma, B: _rate(floor, -c, sigma, B),
        ),
        Mistake(
            "The floor is taken for the squared distance",
            "The floor is a loss, which also depends on the curvature.",
            lambda floor, c, sigma, B: _rate(floor * c / 2, c, sigma, B),
        ),
    ],
)
