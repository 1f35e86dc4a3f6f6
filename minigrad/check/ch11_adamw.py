"""Checks for chapter 11."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array
from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import Case, Draw, any_step

PAGE = "11-adamw"
WHICH_DECAY = Section(PAGE, "Is the decay multiplied by the rate?")
PAPERS_DECAY = (
    "The decay is not multiplied by the step size",
    "That is the paper's λ. This exercise asks for the libraries' weight_decay.",
)


def _decaying(decay: Callable[..., Array], l2: bool = False) -> Callable[..., rules.Update]:
    """Adam, then w loses `decay(old w, new w, lr, weight_decay)`. With `l2`, g gains λw first."""

    def rule(
        w: Array, g: Array, m: Array, v: Array, t: int,
        lr: float, beta1: float, beta2: float, eps: float, weight_decay: float,
    ) -> rules.Update:  # fmt: skip
        if l2:
            g = g + weight_decay * w
        new, m, v = rules.adam(w, g, m, v, t, lr, beta1, beta2, eps)
        return new - decay(w, new, lr, weight_decay), m, v

    return rule


def _decay_is_divided(
    w: Array, g: Array, m: Array, v: Array, t: int,
    lr: float, beta1: float, beta2: float, eps: float, weight_decay: float,
) -> rules.Update:  # fmt: skip
    new, m, v = rules.adam(w, g, m, v, t, lr, beta1, beta2, eps)
    return new - lr * weight_decay * w / (np.sqrt(v / (1 - beta2**t)) + eps), m, v


def _uncorrected(w: Array, g: Array, m: Array, v: Array, t: int, *settings: float) -> rules.Update:
    t = 10**6  # so late that both corrections are 1
    return rules.adamw(w, g, m, v, t, *settings)


adamw = Check(
    "adamw",
    rules.adamw,
    returns=["w", "m", "v"],
    elementwise=True,
    cases=steps_of(
        rules.adamw,
        {"lr": 0.1, "beta1": 0.8, "beta2": 0.9, "eps": 0.1, "weight_decay": 0.5},
        {"lr": 0.3, "beta1": 0.6, "beta2": 0.99, "eps": 1e-8, "weight_decay": 0.125},
    ),
    wide=any_step(rules.adamw),
    section=Section(PAGE, "Taking the decay out of the gradient"),
    mistakes=[
        Mistake(
            "This is L2, not weight decay",
            "Your decay goes into the gradient, so it reaches m and v. They should never see it.",
            _decaying(lambda old, new, lr, decay: 0 * old, l2=True),
        ),
        Mistake(
            "The decay is applied twice",
            "You shrink w directly, which is right, but you also add an L2 term to the gradient.",
            _decaying(lambda old, new, lr, decay: lr * decay * old, l2=True),
        ),
        Mistake(
            "There is no decay",
            "This is plain Adam: weight_decay has no effect.",
            _decaying(lambda old, new, lr, decay: 0 * old),
        ),
        Mistake(
            *PAPERS_DECAY,
            _decaying(lambda old, new, lr, decay: decay * old),
            WHICH_DECAY,
        ),
        Mistake(
            "The decay uses the new w",
            "The amount to take off is worked out from w as it was before Adam's step.",
            _decaying(lambda old, new, lr, decay: lr * decay * new),
        ),
        Mistake(
            "The decay has the wrong sign",
            "Your weights grow. The decay should pull each one towards zero.",
            _decaying(lambda old, new, lr, decay: -lr * decay * old),
        ),
        Mistake(
            "The decay does not depend on w",
            "Each weight should lose a fraction of itself, not a fixed amount.",
            _decaying(lambda old, new, lr, decay: lr * decay + 0 * old),
        ),
        Mistake(
            "The decay is divided by the root of v",
            "Only the gradient's part of the step is rescaled. The decay is the same for all.",
            _decay_is_divided,
        ),
        Mistake(
            "No bias correction",
            "The decay is right, but the rest of the step should be Adam's, correction included.",
            _uncorrected,
        ),
    ],
)


def _any_run(draw: Draw) -> Case:
    multipliers = draw.rng.random(draw.count(1, 10_000))
    return {
        "lr": draw.size(1e-5, 0.1),
        "weight_decay": draw.size(1e-3, 1),
        "multipliers": multipliers,
    }


surviving_fraction = Check(
    "surviving_fraction",
    lambda lr, weight_decay, multipliers: np.prod(1 - lr * multipliers * weight_decay),
    returns=["fraction"],
    cases=[
        {"lr": 0.5, "weight_decay": 0.4, "multipliers": np.array([1.0, 0.5])},
        {"lr": 0.1, "weight_decay": 2.0, "multipliers": np.array([0.25, 1.0, 0.75, 0.0])},
        {"lr": 0.01, "weight_decay": 0.1, "multipliers": np.ones(3)},
    ],
    wide=_any_run,
    section=WHICH_DECAY,
    mistakes=[
        Mistake(
            "The schedule is ignored",
            "When the schedule lowers the step size, the decay slows down with it.",
            lambda lr, decay, multipliers: (1 - lr * decay) ** len(multipliers),
        ),
        Mistake(
            *PAPERS_DECAY,
            lambda lr, decay, multipliers: np.prod(1 - multipliers * decay),
        ),
        Mistake(
            "The losses are added up",
            "Each step takes its fraction of what is left, not of what there was at the start.",
            lambda lr, decay, multipliers: 1 - np.sum(lr * multipliers * decay),
        ),
        Mistake(
            "This is the approximation",
            "The exponential is close when each step takes very little. Give the exact fraction.",
            lambda lr, decay, multipliers: np.exp(-np.sum(lr * multipliers * decay)),
        ),
        Mistake(
            "This is the fraction lost",
            "Return what remains of the weight.",
            lambda lr, decay, multipliers: 1 - np.prod(1 - lr * multipliers * decay),
        ),
    ],
)
