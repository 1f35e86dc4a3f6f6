"""Checks for chapter 10."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..optim import schedules
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "10-schedules"


def _trapezoid(t: int, warmup: int, cooldown: int, steps: int) -> float:
    return min(schedules.warmup(warmup)(t), (steps + 1 - t) / cooldown)


def _any_step(draw: Draw) -> Case:
    warmup, flat, cooldown = (draw.count(1, 10_000) for _ in range(3))
    steps = warmup + flat + cooldown
    t = int(draw.rng.integers(1, steps + 1))
    return {"t": t, "warmup": warmup, "cooldown": cooldown, "steps": steps}


trapezoid = Check(
    "trapezoid",
    _trapezoid,
    returns=["multiplier"],
    cases=[
        {"t": t, "warmup": warmup, "cooldown": cooldown, "steps": steps}
        for warmup, cooldown, steps in [(4, 5, 12), (1, 2, 3), (2, 8, 10)]
        for t in range(1, steps + 1)
    ],
    wide=_any_step,
    section=Section(PAGE, "Warming up"),
    mistakes=[
        Mistake(
            "The first step is wasted",
            "t counts from 1, and the first step should already move.",
            lambda t, warmup, cooldown, steps: min((t - 1) / warmup, 1, (steps + 1 - t) / cooldown),
        ),
        Mistake(
            "The last step is wasted",
            "Your multiplier is 0 at the last step. It should get there one step later.",
            lambda t, warmup, cooldown, steps: min(t / warmup, 1, (steps - t) / cooldown),
        ),
        Mistake(
            "There is no level part",
            "Between the two ramps, the multiplier should stay at 1.",
            lambda t, warmup, cooldown, steps: min(t / warmup, (steps + 1 - t) / cooldown),
        ),
        Mistake(
            "There is no cool-down",
            "Your multiplier reaches 1 and stays there to the end.",
            lambda t, warmup, cooldown, steps: min(t / warmup, 1),
        ),
        Mistake(
            "There is no warm-up",
            "Your multiplier is 1 from the very first step.",
            lambda t, warmup, cooldown, steps: min(1, (steps + 1 - t) / cooldown),
        ),
        Mistake(
            "The ramps are swapped",
            "warmup is the length of the rise, and cooldown the length of the fall.",
            lambda t, warmup, cooldown, steps: _trapezoid(t, cooldown, warmup, steps),
        ),
    ],
)


def _norm(dW: Array, db: Array) -> float:
    return float(np.hypot(np.linalg.norm(dW), np.linalg.norm(db)))


def _scaled(factor: Callable[..., float]) -> Callable[..., tuple[Array, Array]]:
    """A clip that multiplies both gradients by `factor(dW, db, max_norm)`."""
    return lambda dW, db, max_norm: (dW * factor(dW, db, max_norm), db * factor(dW, db, max_norm))


def _shrink(norm: float, max_norm: float) -> float:
    return max_norm / max(norm, max_norm)


def _any_gradients(draw: Draw) -> Case:
    n_in, n_out = draw.count(1, 30), draw.count(1, 30)
    arrays = {"dW": draw.sparse(n_in, n_out), "db": draw.dense(n_out)}
    return arrays | {"max_norm": draw.size(0.5, 1000)}


clip_by_norm = Check(
    "clip_by_norm",
    _scaled(lambda dW, db, max_norm: _shrink(_norm(dW, db), max_norm)),
    returns=["dW", "db"],
    cases=[
        {"dW": np.array(dW), "db": np.array(db), "max_norm": max_norm}
        for dW, db, max_norm in [
            ([[3.0, 0.0], [0.0, -4.0]], [12.0, 0.0], 6.5),
            ([[0.1, -0.2], [0.2, 0.0]], [0.0, 0.4], 2.0),
            ([[1.0, -2.0, 2.0]], [4.0, 0.0, 0.0], 4.5),
            ([[1.0, -2.0, 2.0]], [0.0, 3.0, 4.0], 1.5),
            ([[0.0, 0.0]], [0.0, 0.0], 1.0),
        ]
    ],
    rtol=1e-5,  # PyTorch adds 1e-6 to the norm, and an answer may too
    wide=_any_gradients,
    section=Section(PAGE, "Clipping the gradient"),
    mistakes=[
        Mistake(
            "Each array is clipped by its own norm",
            "That shrinks dW and db by different factors, which turns the gradient.",
            lambda dW, db, max_norm: [g * _shrink(_norm(g, 0 * g), max_norm) for g in (dW, db)],
        ),
        Mistake(
            "Each entry is clipped alone",
            "That is clipping by value. It turns the gradient, and does not bound its norm.",
            lambda dW, db, max_norm: [g.clip(-max_norm, max_norm) for g in (dW, db)],
        ),
        Mistake(
            "Short gradients are stretched",
            "A gradient whose norm is within the limit should be left as it is.",
            _scaled(lambda dW, db, max_norm: np.divide(max_norm, _norm(dW, db))),
        ),
        Mistake(
            "The two norms are added",
            "The joint norm treats all the entries as one long vector.",
            _scaled(lambda dW, db, limit: _shrink(_norm(dW, 0 * db) + _norm(0 * dW, db), limit)),
        ),
        Mistake(
            "The root is missing",
            "You compare the sum of the squares with max_norm, which is a length.",
            _scaled(lambda dW, db, max_norm: _shrink(_norm(dW, db) ** 2, max_norm)),
        ),
        Mistake(
            "The clipped norm is 1",
            "A gradient that is too long should end up exactly max_norm long.",
            _scaled(lambda dW, db, limit: 1 / _norm(dW, db) if _norm(dW, db) > limit else 1),
        ),
    ],
)
