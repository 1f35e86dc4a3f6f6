"""Checks for chapter 16."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "16-evidence"


def _choosing(score: Callable[[Array], Any]) -> Callable[[Array, Array], Any]:
    """A search that picks the rate whose row of losses has the lowest score."""
    return lambda rates, losses: rates[np.argmin([score(row) for row in losses])]


def _mean(row: Array) -> Any:
    return np.inf if np.isnan(row).any() else row.mean()


_RATES = np.array([0.01, 0.1, 1.0, 10.0])
_LUCKY = np.array([[0.9, 0.8, 1.0], [0.3, 0.4, 0.35], [0.1, 0.9, 0.8], [2.0, 3.0, 2.5]])
_UNSTABLE = np.array([[0.9, 0.8], [0.5, 0.6], [0.4, 0.3], [0.2, np.nan]])
_SKEWED = np.array([[0.6, 0.7, 0.8], [0.5, 0.4, 0.45], [0.3, 0.2, 2.0], [3.0, 2.0, 4.0]])
_UNEVEN = np.array([[0.9, 0.8], [0.5, 0.4], [0.6, 0.1], [np.nan, 3.0]])


def _any_search(draw: Draw) -> Case:
    n = draw.count(2, 20)
    losses = np.abs(draw.dense(n, draw.count(1, 6)))
    losses[1:][draw.rng.random(losses[1:].shape) < draw.zeros / 5] = np.nan
    return {"rates": np.geomspace(1e-4, 10, n), "losses": draw.rng.permutation(losses)}


tuned_rate = Check(
    "tuned_rate",
    _choosing(_mean),
    returns=["rate"],
    cases=[{"rates": _RATES, "losses": x} for x in (_LUCKY, _UNSTABLE, _SKEWED, _UNEVEN)],
    wide=_any_search,
    section=Section(PAGE, "A fair test"),
    mistakes=[
        Mistake(
            "The luckiest run decides",
            "One good seed does not make a good step size. Use all of a row.",
            _choosing(lambda row: np.nanmin(row)),
        ),
        Mistake(
            "Only the first seed is used",
            "Each row holds several runs of one step size.",
            _choosing(lambda row: row[0]),
        ),
        Mistake(
            "Diverged runs are ignored",
            "Skipping a nan judges a step size by its survivors alone.",
            _choosing(lambda row: np.nanmean(row)),
        ),
        Mistake(
            "A diverged run wins",
            "np.argmin returns the position of a nan if there is one.",
            _choosing(lambda row: row.mean()),
        ),
        Mistake(
            "The position is returned, not the step size",
            "You have found the right row. Look up its rate.",
            lambda rates, losses: _choosing(_mean)(np.arange(len(rates)), losses),
        ),
    ],
)


def _paired(a: Array, b: Array) -> tuple[Any, Any]:
    return np.mean(a - b), np.std(a - b, ddof=1) / np.sqrt(len(a))


def _any_scores(draw: Draw) -> Case:
    n = draw.count(2, 200)
    return {"a": draw.dense(n), "b": draw.sparse(n)}


paired_difference = Check(
    "paired_difference",
    _paired,
    returns=["mean", "error"],
    cases=[
        {"a": np.array([91.0, 96.0, 94.0]), "b": np.array([90.0, 94.0, 91.0])},
        {"a": np.array([0.5, 0.25, 1.0, 0.75, 0.5]), "b": np.array([1.0, 0.5, 0.75, 2.0, 0.5])},
    ],
    wide=_any_scores,
    section=Section(PAGE, "A fair test"),
    mistakes=[
        Mistake(
            "This is the spread of one seed",
            "A mean of several seeds is surer than any one of them.",
            lambda a, b: (np.mean(a - b), np.std(a - b, ddof=1)),
        ),
        Mistake(
            "Divided by n, not its root",
            "Four times as many seeds only halve the error.",
            lambda a, b: (np.mean(a - b), np.std(a - b, ddof=1) / len(a)),
        ),
        Mistake(
            "The spread is slightly too small",
            "NumPy's std divides by n unless told otherwise, and a sample's divides by n − 1.",
            lambda a, b: (np.mean(a - b), np.std(a - b) / np.sqrt(len(a))),
        ),
        Mistake(
            "The pairing is lost",
            "Subtract seed by seed first, so that the luck which both runs share cancels.",
            lambda a, b: (np.mean(a - b), np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / len(a))),
        ),
        Mistake(
            "The sign is wrong",
            "The mean should be positive when a is larger.",
            lambda a, b: _paired(b, a),
        ),
    ],
)
