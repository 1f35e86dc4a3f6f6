"""Checks for chapter 5."""

from collections.abc import Callable
from typing import Any

from ..optim import rules
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import any_step

PAGE = "05-momentum"
AVERAGE = Section(PAGE, "An average that forgets")
CONVENTIONS = Section(PAGE, "Which momentum formula is right?")
LOOKING_AHEAD = Section(PAGE, "Looking ahead")


def _momentum_with(
    average: Callable[..., Any] = lambda m, g, t, beta: beta * m + (1 - beta) * g,
    move: Callable[..., Any] = lambda w, m, lr, **_: w - lr * m,
) -> Callable[..., Any]:
    """Momentum with one of its two lines replaced. `move` takes what it needs by name."""

    def rule(w: Any, g: Any, m: Any, t: int, lr: float, beta: float) -> Any:
        new = average(m, g, t, beta)
        return move(w=w, g=g, m=new, old=m, t=t, lr=lr, beta=beta), new

    return rule


# Wrong ways to update a moving average m with a new value g: name, hint, update.
_WRONG_AVERAGES: list[tuple[str, str, Callable[..., Any]]] = [
    (
        "β and 1 − β are swapped",
        "β is the fraction of the old average that is kept.",
        lambda m, g, t, beta: (1 - beta) * m + beta * g,
    ),
    (
        "This is a fading sum, not an average",
        "The new value enters at full weight, as in PyTorch. An average's two weights add up to 1.",
        lambda m, g, t, beta: beta * m + g,
    ),
    (
        "The old average never fades",
        "Only a fraction of it should be kept at each step.",
        lambda m, g, t, beta: m + (1 - beta) * g,
    ),
    (
        "The old average is forgotten",
        "Your result depends on the newest value alone. Is m set to 0 at every step?",
        lambda m, g, t, beta: (1 - beta) * g,
    ),
    (
        "Brackets are missing around 1 − β",
        "Python multiplies before it subtracts.",
        lambda m, g, t, beta: beta * m + 1 - beta * g,
    ),
    (
        "The new value is subtracted",
        "An average has the same sign as the values in it.",
        lambda m, g, t, beta: beta * m - (1 - beta) * g,
    ),
    (
        "β is raised to the power t",
        "The same fraction is kept at every step. The powers of β arise by themselves.",
        lambda m, g, t, beta: beta**t * m + (1 - beta**t) * g,
    ),
    (
        "β is fixed at 0.9",
        "Use the beta that is passed in.",
        lambda m, g, t, beta: 0.9 * m + 0.1 * g,
    ),
]

momentum = Check(
    "momentum",
    rules.momentum,
    returns=["w", "m"],
    elementwise=True,
    cases=steps_of(rules.momentum, {"lr": 0.1, "beta": 0.8}, {"lr": 0.75, "beta": 0.35}),
    wide=any_step(rules.momentum),
    section=Section(PAGE, "Averaging the gradient"),
    mistakes=[
        *(Mistake(name, hint, _momentum_with(f), AVERAGE) for name, hint, f in _WRONG_AVERAGES),
        Mistake(
            "The step uses the old m",
            "The newest gradient should be in the average before w moves.",
            _momentum_with(move=lambda w, old, lr, **_: w - lr * old),
        ),
        Mistake(
            "The step uses g, not m",
            "You keep the average but never use it, so this is plain gradient descent.",
            _momentum_with(move=lambda w, g, lr, **_: w - lr * g),
        ),
        Mistake(
            "The sign is wrong",
            "An average of gradients points uphill, and your step follows it.",
            _momentum_with(move=lambda w, m, lr, **_: w + lr * m),
        ),
        Mistake(
            "The step size is not used",
            "Your step is as long as the whole of m, whatever lr is.",
            _momentum_with(move=lambda w, m, **_: w - m),
        ),
        Mistake(
            "The step is returned, not the new w",
            "A rule returns where the parameter ends up.",
            _momentum_with(move=lambda m, lr, **_: -lr * m),
        ),
        Mistake(
            "w does not move",
            "You return the w that you were given.",
            _momentum_with(move=lambda w, **_: w),
        ),
        Mistake(
            "m is bias-corrected",
            "That belongs to Adam. Plain momentum steps along m as it is.",
            _momentum_with(move=lambda w, m, t, lr, beta, **_: w - lr * m / (1 - beta**t)),
        ),
        Mistake(
            "This is Nesterov's step",
            "Plain momentum does not blend the gradient in a second time.",
            _momentum_with(
                move=lambda w, g, m, lr, beta, **_: w - lr * (beta * m + (1 - beta) * g)
            ),
            LOOKING_AHEAD,
        ),
        Mistake(
            "This is the velocity form",
            "Your m holds a step, with lr and a minus sign inside. It should average gradients.",
            lambda w, g, m, t, lr, beta: (w + beta * m - lr * g, beta * m - lr * g),
            CONVENTIONS,
        ),
        Mistake(
            "The step size is inside m",
            "m averages gradients, and lr comes in only when w moves.",
            lambda w, g, m, t, lr, beta: rules.momentum(w, lr * g, m, t, 1, beta),
            CONVENTIONS,
        ),
        Mistake(
            "The average starts from the first gradient",
            "Here m starts at 0, and step 1 is like any other.",
            _momentum_with(lambda m, g, t, beta: g if t == 1 else beta * m + (1 - beta) * g),
            AVERAGE,
        ),
        Mistake(
            "The old m is returned",
            "The next step needs the average that includes this gradient.",
            lambda w, g, m, t, lr, beta: (rules.momentum(w, g, m, t, lr, beta)[0], m),
        ),
        Mistake(
            "w and m are returned in the wrong order",
            "A rule returns the parameter first, and then its state.",
            lambda *case: rules.momentum(*case)[::-1],
        ),
    ],
)


def _stepping_along(direction: Callable[..., Any]) -> Callable[..., Any]:
    """A rule that keeps m rightly, and steps along `direction(g, new m, old m, beta)`."""
    return _momentum_with(
        move=lambda w, g, m, old, lr, beta, t: w - lr * direction(g, m, old, beta)
    )


def _nesterov(w: Any, g: Any, m: Any, t: int, lr: float, beta: float) -> Any:
    """The library's rule, converted from a sum to an average."""
    w, b = rules.nesterov(w, g, m / (1 - beta), t, (1 - beta) * lr, beta)
    return w, (1 - beta) * b


nesterov_momentum = Check(
    "nesterov_momentum",
    _nesterov,
    returns=["w", "m"],
    elementwise=True,
    cases=steps_of(_nesterov, {"lr": 0.1, "beta": 0.8}, {"lr": 0.75, "beta": 0.35}),
    wide=any_step(_nesterov),
    section=LOOKING_AHEAD,
    mistakes=[
        Mistake(
            "This is plain momentum",
            "Nesterov's step blends the gradient with the new m, not with the old one.",
            rules.momentum,
        ),
        Mistake(
            "This is PyTorch's form",
            "Your m is a fading sum. Convert both the sum and the step size.",
            rules.nesterov,
            CONVENTIONS,
        ),
        Mistake(
            "Only half of the step is converted",
            "m is an average now, but g still has the weight that it had beside a sum.",
            _stepping_along(lambda g, m, old, beta: g + beta * m),
            CONVENTIONS,
        ),
        Mistake(
            "The step is converted twice",
            "m holds a factor of 1 − β already.",
            _stepping_along(lambda g, m, old, beta: (1 - beta) * (g + beta * m)),
            CONVENTIONS,
        ),
        Mistake(
            "β and 1 − β are swapped in the step",
            "With β near 1, the step should still be mostly memory.",
            _stepping_along(lambda g, m, old, beta: beta * g + (1 - beta) * m),
        ),
        Mistake(
            "The look-ahead is stored in m",
            "The second blend is for this step only. m itself is updated once.",
            lambda w, g, m, t, lr, beta: rules.momentum(
                w, g, rules.momentum(w, g, m, t, lr, beta)[1], t, lr, beta
            ),
        ),
        Mistake(
            "The sign is wrong",
            "An average of gradients points uphill, and your step follows it.",
            lambda w, g, m, t, lr, beta: _nesterov(w, g, m, t, -lr, beta),
        ),
    ],
)
