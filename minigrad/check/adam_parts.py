"""Adam in replaceable parts, from which the checks build its wrong and variant forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..optim import rules
from .cases import steps_of

Part = Callable[..., Any]


@dataclass(frozen=True)
class Moment:
    """How one moment is averaged and corrected, and which version of it goes where."""

    entering: Part = lambda x, beta, lr: x
    average: Part = lambda old, x, beta: beta * old + (1 - beta) * x
    correct: Part = lambda x, beta, t: x / (1 - beta**t)
    used: Part = lambda old, new: new
    kept: Part = lambda old, new, hat: new


@dataclass(frozen=True)
class AdamParts:
    """Adam in replaceable parts. With none replaced, it is right."""

    first: Moment = Moment()
    second: Moment = Moment()
    betas: Part = lambda b1, b2: (b1, b2, b1, b2)  # for m, v, m̂ and v̂
    square: Part = lambda g, m: g**2
    numerator: Part = lambda g, m_hat: m_hat
    denominator: Part = lambda v_hat, eps, weight: np.sqrt(v_hat) + eps
    move: Part = lambda w, lr, ratio, eps: w - lr * ratio

    @property
    def right(self) -> "AdamParts":
        return AdamParts()

    def __call__(
        self, w: Array, g: Array, m: Array, v: Array, t: int,
        lr: float, beta1: float, beta2: float, eps: float,
    ) -> tuple[Array, Array, Array]:  # fmt: skip
        first, second = self.first, self.second
        for_m, for_v, for_m_hat, for_v_hat = self.betas(beta1, beta2)
        new_m = first.average(m, first.entering(g, for_m, lr), for_m)
        new_v = second.average(v, second.entering(self.square(g, new_m), for_v, lr), for_v)
        m_hat = first.correct(first.used(m, new_m), for_m_hat, t)
        v_hat = second.correct(second.used(v, new_v), for_v_hat, t)
        ratio = self.numerator(g, m_hat) / self.denominator(v_hat, eps, 1 - beta2**t)
        w = self.move(w, lr, ratio, eps)
        return w, first.kept(m, new_m, m_hat), second.kept(v, new_v, v_hat)


ADAM_CASES = steps_of(
    rules.adam,
    {"lr": 0.1, "beta1": 0.8, "beta2": 0.95, "eps": 0.1},
    {"lr": 0.001, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8},
)
