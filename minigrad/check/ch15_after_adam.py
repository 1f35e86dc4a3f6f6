"""Checks for chapter 15."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import Case, Draw, any_step

PAGE = "15-after-adam"


def _lion(w: Array, g: Array, m: Array, t: int, lr: float, beta1: float, beta2: float) -> Any:
    return rules.lion(w, g, m, t, lr, beta1, beta2, weight_decay=0)


def _lion_stepping(direction: Callable[..., Array]) -> Callable[..., Any]:
    """Lion with the right memory, but stepping against `direction(g, old m, new m, beta1)`."""

    def rule(w: Array, g: Array, m: Array, t: int, lr: float, beta1: float, beta2: float) -> Any:
        new = _lion(w, g, m, t, lr, beta1, beta2)[1]
        return w - lr * direction(g, m, new, beta1), new

    return rule


lion = Check(
    "lion",
    _lion,
    returns=["w", "m"],
    elementwise=True,
    cases=steps_of(
        _lion, {"lr": 0.1, "beta1": 0.63, "beta2": 0.81}, {"lr": 0.5, "beta1": 0.87, "beta2": 0.41}
    ),
    wide=any_step(_lion),
    section=Section(PAGE, "Lion keeps only the sign"),
    mistakes=[
        Mistake(
            "The sign is not taken",
            "Every entry of Lion's step has the same size, whatever the gradient's.",
            _lion_stepping(lambda g, m, new, beta1: beta1 * m + (1 - beta1) * g),
        ),
        Mistake(
            "The memory is updated too early",
            "The step blends the gradient with the m that you were given, not with the new one.",
            _lion_stepping(lambda g, m, new, beta1: np.sign(beta1 * new + (1 - beta1) * g)),
        ),
        Mistake(
            "The step follows the stored average",
            "The step has a blend of its own, made with beta1.",
            _lion_stepping(lambda g, m, new, beta1: np.sign(new)),
        ),
        Mistake(
            "The step ignores the memory",
            "That is the sign of the gradient alone, with no momentum.",
            _lion_stepping(lambda g, m, new, beta1: np.sign(g)),
        ),
        Mistake(
            "The step goes uphill",
            "The blend is an average of gradients, and they point uphill.",
            _lion_stepping(lambda g, m, new, beta1: -np.sign(beta1 * m + (1 - beta1) * g)),
        ),
        Mistake(
            "The βs are swapped",
            "beta1 shapes this step, and beta2 shapes what is remembered.",
            lambda w, g, m, t, lr, beta1, beta2: _lion(w, g, m, t, lr, beta2, beta1),
        ),
        Mistake(
            "The blend is stored",
            "The blend is used once and thrown away. The memory has its own β.",
            lambda w, g, m, t, lr, beta1, beta2: _lion(w, g, m, t, lr, beta1, beta1),
        ),
        Mistake(
            "β and 1 − β are swapped",
            "β is the fraction of the old average that is kept.",
            lambda w, g, m, t, lr, beta1, beta2: _lion(w, g, m, t, lr, 1 - beta1, 1 - beta2),
        ),
    ],
)


def _with_singular_values(change: Callable[[Array], Array]) -> Callable[[Array], Array]:
    def rebuild(G: Array) -> Array:
        U, sigma, Vt = np.linalg.svd(G, full_matrices=False)
        return U * change(sigma) @ Vt

    return rebuild


def _any_matrix(draw: Draw) -> Case:
    """Its singular values are within a factor of 30, so that any sound method gets there."""
    U, S, Rt = np.linalg.svd(draw.dense(draw.count(1, 20), draw.count(1, 20)), full_matrices=False)
    return {"G": U * S.clip(S.max() / 30) @ Rt}


exact_orthogonalize = Check(
    "exact_orthogonalize",
    _with_singular_values(np.ones_like),
    returns=["step"],
    cases=[
        {"G": np.array([[3.0, 1.0], [-0.5, 0.25]])},
        {"G": np.array([[1.0, 2.0], [0.5, -1.0], [4.0, 0.25]])},
        {"G": np.array([[0.01, -0.02, 0.03], [0.02, 0.0, 0.01]])},
    ],
    atol=1e-8,
    wide=_any_matrix,
    section=Section(PAGE, "Muon levels a whole matrix"),
    mistakes=[
        Mistake(
            "The matrix is unchanged",
            "You have put the singular values back as they were.",
            lambda G: G,
        ),
        Mistake(
            "Each entry is levelled, not each pattern",
            "That is Lion's idea. Muon works on the singular values.",
            np.sign,
        ),
        Mistake(
            "The matrix is only rescaled",
            "Dividing by its norm shrinks all the patterns alike, so the weak ones stay weak.",
            lambda G: G / np.linalg.norm(G),
        ),
        Mistake(
            "Only the largest singular value is 1",
            "Every one of them should be.",
            _with_singular_values(lambda sigma: sigma / sigma[0]),
        ),
        Mistake(
            "This is the approximation",
            "Five rounds bring the singular values near 1. Here they should be exactly 1.",
            rules.orthogonalize,
        ),
    ],
)


def _any_points(draw: Draw) -> Case:
    shape = draw.shape()
    return {"w": draw.dense(*shape), "z": draw.sparse(*shape), "beta1": draw.beta()}


schedule_free_average = Check(
    "schedule_free_average",
    lambda w, z, beta1: (w - (1 - beta1) * z) / beta1,
    returns=["x"],
    elementwise=True,
    cases=[
        {"w": np.array([1.0, -2.0]), "z": np.array([3.0, 0.5]), "beta1": 0.9},
        {"w": np.array([[0.5, 0.0]]), "z": np.array([[-1.0, 4.0]]), "beta1": 0.25},
    ],
    wide=_any_points,
    section=Section(PAGE, "Schedule-Free averages in place of a schedule"),
    mistakes=[
        Mistake(
            "w is not the average",
            "It is where gradients are taken, which is a little way from the average towards z.",
            lambda w, z, beta1: w,
        ),
        Mistake(
            "The blend is repeated, not undone",
            "w is already a blend. Solve its equation for x.",
            lambda w, z, beta1: (1 - beta1) * z + beta1 * w,
        ),
        Mistake(
            "β and 1 − β are swapped",
            "beta1 is the share of x in w.",
            lambda w, z, beta1: (w - beta1 * z) / (1 - beta1),
        ),
        Mistake(
            "Only x's share is returned",
            "You have taken z's share out of w. What remains is a fraction of x.",
            lambda w, z, beta1: w - (1 - beta1) * z,
        ),
    ],
)
