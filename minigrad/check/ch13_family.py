"""Checks for chapter 13."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import any_step

PAGE = "13-family"
SETTINGS = [
    {"lr": 0.1, "beta1": 0.8, "beta2": 0.5, "eps": 0.1},
    {"lr": 0.5, "beta1": 0.25, "beta2": 0.9, "eps": 0.01},
]


def _power_adam_with(
    power: Callable[..., Any] = lambda g, p: np.abs(g) ** p,
    keep: Callable[..., Any] = lambda beta2, p: beta2**p,
    divisor: Callable[..., Any] = lambda v_hat, p, eps, **_: v_hat ** (1 / p) + eps,
    sign: int = 1,
) -> Callable[..., Any]:
    """Adam with p-th powers in place of squares. Each argument replaces one part of it."""

    def rule(
        w: Any, g: Any, m: Any, v: Any, t: int,
        lr: float, beta1: float, beta2: float, eps: float, p: float,
    ) -> Any:  # fmt: skip
        kept = keep(beta2, p)
        m = beta1 * m + (1 - beta1) * g
        v = kept * v + (1 - kept) * power(g, p)
        below = divisor(v=v, v_hat=v / (1 - kept**t), p=p, eps=eps, beta2=beta2, t=t)
        return w - sign * lr * m / (1 - beta1**t) / below, m, v

    return rule


power_adam = Check(
    "power_adam",
    _power_adam_with(),
    returns=["w", "m", "v"],
    elementwise=True,
    cases=steps_of(_power_adam_with(), SETTINGS[0] | {"p": 3}, SETTINGS[1] | {"p": 4}),
    wide=any_step(_power_adam_with()),
    section=Section(PAGE, "AdaMax: a maximum in place of a mean"),
    mistakes=[
        Mistake(
            "The absolute value is missing",
            "An odd power of a negative gradient is negative, and v should measure size.",
            _power_adam_with(power=lambda g, p: g**p),
        ),
        Mistake(
            "g is still squared",
            "v should average the p-th powers.",
            _power_adam_with(power=lambda g, p: g**2),
        ),
        Mistake(
            "β2 is not raised to the power p",
            "The p-th root would then all but undo the forgetting.",
            _power_adam_with(keep=lambda beta2, p: beta2),
        ),
        Mistake(
            "The root is still a square root",
            "The divisor must be in the units of a gradient.",
            _power_adam_with(divisor=lambda v_hat, eps, **_: np.sqrt(v_hat) + eps),
        ),
        Mistake(
            "v is not corrected",
            "For a finite p it is a moving average that starts at 0, like Adam's.",
            _power_adam_with(divisor=lambda v, p, eps, **_: v ** (1 / p) + eps),
        ),
        Mistake(
            "v has Adam's correction",
            "The correction must match the share that this v keeps at each step.",
            _power_adam_with(
                divisor=lambda v, p, eps, beta2, t, **_: (v / (1 - beta2**t)) ** (1 / p) + eps
            ),
        ),
        Mistake(
            "ε is under the root",
            "It belongs in the same place as in Adam.",
            _power_adam_with(divisor=lambda v_hat, p, eps, **_: (v_hat + eps) ** (1 / p)),
        ),
        Mistake(
            "ε is missing",
            "A weight whose gradients have all been 0 would get 0/0.",
            _power_adam_with(divisor=lambda v_hat, p, **_: v_hat ** (1 / p)),
        ),
        Mistake(
            "The sign is wrong",
            "m points uphill, and your step follows it.",
            _power_adam_with(sign=-1),
        ),
    ],
)


def _nadam_with(
    shares: Callable[..., Any] = lambda b, t: (b / (1 - b ** (t + 1)), (1 - b) / (1 - b**t)),
    divisor: Callable[..., Any] = lambda v_hat, eps, **_: np.sqrt(v_hat) + eps,
    old_m: bool = False,
) -> Callable[..., Any]:
    """NAdam with a constant momentum b. `shares` gives what multiplies m, and what multiplies g."""

    def rule(
        w: Any, g: Any, m: Any, v: Any, t: int, lr: float, beta1: float, beta2: float, eps: float
    ) -> Any:
        _, new_m, v = rules.adam(w, g, m, v, t, lr, beta1, beta2, eps)
        of_m, of_g = shares(beta1, t)
        ahead = of_m * (m if old_m else new_m) + of_g * g
        return w - lr * ahead / divisor(v=v, v_hat=v / (1 - beta2**t), eps=eps), new_m, v

    return rule


steady_nadam = Check(
    "steady_nadam",
    _nadam_with(),
    returns=["w", "m", "v"],
    elementwise=True,
    cases=steps_of(_nadam_with(), *SETTINGS),
    wide=any_step(_nadam_with()),
    section=Section(PAGE, "NAdam: look one step ahead"),
    mistakes=[
        Mistake(
            "There is no look-ahead",
            "This is plain Adam.",
            rules.adam,
        ),
        Mistake(
            "m is corrected for this step",
            "This form is often printed, but the term in m belongs to the next step's average.",
            _nadam_with(lambda b, t: (b / (1 - b**t), (1 - b) / (1 - b**t))),
        ),
        Mistake(
            "g is corrected for the next step",
            "That is how Double Nesterov does it. NAdam corrects its two terms differently.",
            _nadam_with(lambda b, t: (b / (1 - b ** (t + 1)), (1 - b) / (1 - b ** (t + 1)))),
        ),
        Mistake(
            "The look-ahead is not corrected",
            "Each of its two terms has a bias correction.",
            _nadam_with(lambda b, t: (b, 1 - b)),
        ),
        Mistake(
            "The look-ahead starts from the old m",
            "That only rebuilds the present average. Update m first.",
            _nadam_with(old_m=True),
        ),
        Mistake(
            "v is not corrected",
            "NAdam's divisor is exactly Adam's.",
            _nadam_with(divisor=lambda v, eps, **_: np.sqrt(v) + eps),
        ),
        Mistake(
            "ε is under the root",
            "NAdam's divisor is exactly Adam's.",
            _nadam_with(divisor=lambda v_hat, eps, **_: np.sqrt(v_hat + eps)),
        ),
        Mistake(
            "ε is missing",
            "A weight whose gradients have all been 0 would get 0/0.",
            _nadam_with(divisor=lambda v_hat, **_: np.sqrt(v_hat)),
        ),
    ],
)
