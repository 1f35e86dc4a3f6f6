"""Checks for chapter 7."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from .cases import steps_of
from .core import Check, Mistake
from .draws import Case, Draw
from .sections import CORRECTION

TOO_SMALL = ("t is one too small", "t is the number of values in the average, the latest included.")
TOO_LARGE = ("t is one too large", "The t that you are given already counts from 1.")


def _divided_by(total: Callable[[float, int], float]) -> Callable[..., Array]:
    return lambda average, t, beta: average / total(beta, t)


def _any_average(draw: Draw) -> Case:
    average = draw.sparse(*draw.shape())
    return {"average": average, "t": draw.count(1, 100_000), "beta": draw.beta()}


bias_correction = Check(
    "bias_correction",
    _divided_by(lambda beta, t: 1 - beta**t),
    returns=["corrected average"],
    elementwise=True,
    cases=[
        {"average": np.array([0.4, -0.1]), "t": t, "beta": beta}
        for beta in (0.8, 0.999)
        for t in (1, 2, 7)
    ],
    wide=_any_average,
    section=CORRECTION,
    mistakes=[
        Mistake(name, hint, _divided_by(total))
        for name, hint, total in [
            ("Nothing is corrected", "You return the average as it came.", lambda beta, t: 1),
            (*TOO_SMALL, lambda beta, t: 1 - beta ** (t - 1)),
            (*TOO_LARGE, lambda beta, t: 1 - beta ** (t + 1)),
            (
                "The correction multiplies",
                "The average is too small already.",
                lambda beta, t: 1 / (1 - beta**t),
            ),
            (
                "The correction ignores t",
                "The bias fades as the steps go by.",
                lambda beta, t: 1 - beta,
            ),
            (
                "The power is in the wrong place",
                "Yours grows with t, when it should fade away.",
                lambda beta, t: (1 - beta) ** t,
            ),
            (
                "This is the share of the starting zero",
                "You need the share that the real values have between them.",
                lambda beta, t: beta**t,
            ),
        ]
    ],
)


def _blend(share: Callable[[float, int], float]) -> Callable[..., Array]:
    """An update that gives the newest gradient this share of the corrected average."""
    return lambda m_hat, g, t, beta: m_hat + share(beta, t) * (g - m_hat)


_update = _blend(lambda beta, t: (1 - beta) / (1 - beta**t))


def _any_update(draw: Draw) -> Case:
    shape = draw.shape()
    arrays = {"m_hat": draw.dense(*shape), "g": draw.sparse(*shape)}
    return arrays | {"t": draw.count(2, 100_000), "beta": draw.beta()}


corrected_average = Check(
    "corrected_average",
    _update,
    returns=["m_hat"],
    elementwise=True,
    cases=[
        {"m_hat": case["w"], "g": case["g"], "t": case["t"], "beta": case["beta"]}
        for case in steps_of(lambda w, g, t, beta: _update(w, g, t, beta), {"beta": 0.8})[1:]
    ]
    + [{"m_hat": np.zeros(2), "g": np.array([2.0, -0.5]), "t": 1, "beta": 0.99}],
    wide=_any_update,
    section=CORRECTION,
    mistakes=[
        Mistake(
            "This is the uncorrected update",
            "Early on, the newest gradient needs a larger share than it gets later.",
            _blend(lambda beta, t: 1 - beta),
        ),
        Mistake(
            "The old average is corrected twice",
            "The m_hat that you are given has been corrected already, for the step before.",
            lambda m_hat, g, t, beta: (beta * m_hat + (1 - beta) * g) / (1 - beta**t),
        ),
        Mistake(
            "The old correction is undone with the new t",
            "The m_hat that you are given was corrected one step ago.",
            lambda m_hat, g, t, beta: beta * m_hat + (1 - beta) * g / (1 - beta**t),
        ),
        Mistake(
            "This is the plain mean",
            "It never forgets, whatever β is.",
            _blend(lambda beta, t: 1 / t),
        ),
        Mistake(*TOO_SMALL, _blend(lambda beta, t: (1 - beta) / (1 - beta ** (t - 1)))),
        Mistake(*TOO_LARGE, _blend(lambda beta, t: (1 - beta) / (1 - beta ** (t + 1)))),
    ],
)
