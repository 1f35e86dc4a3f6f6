"""Checks for chapter 14."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..nn.powerprop.layer import Root, signed_power
from ..nn.pruning import keep_largest
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "14-powerpropagation"
LAYER = Section(PAGE, "Let the rich get richer")


def _backward(phi: Array, dw: Array, p: float) -> Array:
    return signed_power(phi, p=p)[1](dw)


def _in_pieces(phi: Array, dw: Array, p: float) -> Array:
    return dw * (abs(phi) ** (p - 1) + phi * (p - 1) * abs(phi) ** (p - 2) * np.sign(phi))


def _any_layer(draw: Draw) -> Case:
    shape = draw.shape()
    return {"phi": draw.sparse(*shape), "dw": draw.dense(*shape), "p": draw.rng.uniform(1.1, 5)}


power_backward = Check(
    "power_backward",
    _backward,
    returns=["dphi"],
    elementwise=True,
    cases=[
        {"phi": np.array([0.5, -0.25, 2.0]), "dw": np.array([3.0, 2.0, -1.0]), "p": 2.0},
        {"phi": np.array([[0.5, -2.0]]), "dw": np.array([[-1.0, 0.5]]), "p": 3.0},
        {"phi": np.array([4.0, 0.0, -0.25]), "dw": np.array([1.0, 2.0, 3.0]), "p": 1.5},
        {"phi": np.array([0.0, -3.0]), "dw": np.array([2.0, 0.5]), "p": 1.0},
    ],
    wide=_any_layer,
    section=LAYER,
    mistakes=[
        Mistake(
            "The factor p is missing",
            "Differentiating a power brings its exponent down.",
            lambda phi, dw, p: _backward(phi, dw, p) / p,
        ),
        Mistake(
            "The absolute value is missing",
            "w rises with φ on both sides of zero, so the slope is never negative.",
            lambda phi, dw, p: dw * p * phi ** (p - 1),
        ),
        Mistake(
            "The slope takes the sign of φ",
            "That is the slope of a function that drops the sign. w keeps it, and always rises.",
            lambda phi, dw, p: _backward(phi, dw, p) * np.sign(phi),
        ),
        Mistake(
            "The exponent is not lowered",
            "The slope of a power is a power one lower.",
            lambda phi, dw, p: dw * p * abs(phi) ** p,
        ),
        Mistake(
            "The incoming gradient is not used",
            "You return the slope alone, and the chain rule has a second factor.",
            lambda phi, dw, p: _backward(phi, np.ones_like(dw), p),
        ),
        Mistake(
            "Zero times infinity at φ = 0",
            "The product rule leaves a negative power of |φ|. Simplify before you compute.",
            _in_pieces,
        ),
    ],
)

power_start = Check(
    "power_start",
    lambda w, p: Root(w, p).data,
    returns=["phi"],
    elementwise=True,
    cases=[
        {"w": np.array([0.25, -0.04, 0.0]), "p": 2.0},
        {"w": np.array([[-0.001, 8.0]]), "p": 3.0},
        {"w": np.array([0.5, -0.5]), "p": 1.0},
    ],
    wide=lambda draw: {"w": draw.sparse(*draw.shape()), "p": draw.rng.uniform(1, 5)},
    section=LAYER,
    mistakes=[
        Mistake(
            "φ starts at w",
            "The layer then raises it to the power p, and the weights start far too small.",
            lambda w, p: w,
        ),
        Mistake(
            "The sign is lost",
            "All of your network's weights would start positive.",
            lambda w, p: abs(w) ** (1 / p),
        ),
        Mistake(
            "A root of a negative number",
            "NumPy gives nan for that. Treat the size and the sign separately.",
            lambda w, p: w ** (1 / p),
        ),
        Mistake(
            "The power is applied, not undone",
            "You are given w and want φ, which is the opposite of the forward pass.",
            lambda w, p: signed_power(w, p=p)[0],
        ),
        Mistake(
            "Zero times infinity at w = 0",
            "A negative power of |w| is infinite there. Get the sign in another way.",
            lambda w, p: w * abs(w) ** (1 / p - 1),
        ),
    ],
)


def _ranked_by(score: Callable[[Array], Array]) -> Callable[[Array, float], Array]:
    """A pruning that keeps the entries with the highest score."""

    def prune(W: Array, keep: float) -> Array:
        lowest_kept = np.append(np.inf, np.sort(score(W), axis=None)[::-1])[round(keep * W.size)]
        return W * (score(W) >= lowest_kept)

    return prune


_W = np.array([[0.1, -3.0, 2.0, -0.7], [-0.2, 0.3, 0.05, 0.4]])


def _any_matrix(draw: Draw) -> Case:
    """With no ties, and a whole number of weights to keep: the exercise leaves both open."""
    W = draw.dense(2 ** draw.count(1, 5), 2 ** draw.count(1, 5))
    return {"W": W, "keep": draw.count(1, W.size) / W.size}


magnitude_pruning = Check(
    "magnitude_pruning",
    keep_largest,
    returns=["pruned"],
    cases=[{"W": _W, "keep": keep} for keep in (0.25, 0.5, 0.75, 1.0)],
    wide=_any_matrix,
    section=Section(PAGE, "Pruning an ordinary network"),
    mistakes=[
        Mistake(
            "Weights are ranked with their signs",
            "A large negative weight matters as much as a large positive one.",
            _ranked_by(lambda W: W),
        ),
        Mistake(
            "The smallest weights are kept",
            "Check which end of the sorted order you are taking.",
            _ranked_by(lambda W: -abs(W)),
        ),
        Mistake(
            "keep is read as the fraction to remove",
            "With keep = 1, nothing should change.",
            lambda W, keep: keep_largest(W, 1 - keep),
        ),
        Mistake(
            "keep is read as a threshold",
            "It is a fraction of the entries, and says nothing about their size.",
            lambda W, keep: W * (abs(W) >= keep),
        ),
        Mistake(
            "Each row is pruned alone",
            "The whole matrix competes, but NumPy sorts along the last axis unless told otherwise.",
            lambda W, keep: np.array([keep_largest(row, keep) for row in W]),
        ),
        Mistake(
            "One weight too few is kept",
            "Look at what happens to the weight that lies exactly on your threshold.",
            lambda W, keep: keep_largest(W, keep - 1 / W.size),
        ),
        Mistake(
            "A weight is lost when keep is 1",
            "Your threshold is then the smallest magnitude itself. What happens to that weight?",
            lambda W, keep: W * (abs(W) > np.quantile(abs(W), 1 - keep)),
        ),
        Mistake(
            "The survivors lose their signs",
            "Magnitude decides which weights stay. Those that stay are unchanged.",
            lambda W, keep: abs(keep_largest(W, keep)),
        ),
    ],
)
