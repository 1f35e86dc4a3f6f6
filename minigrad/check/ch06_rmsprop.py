"""Checks for chapter 6."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..optim import rules
from .adam_parts import Part
from .cases import steps_of
from .core import Check, Mistake, Section
from .draws import any_step

PAGE = "06-rmsprop"
Wrong: TypeAlias = tuple[str, str, Callable[..., Any]]  # a name, a hint and the faulty line


def _rmsprop(w: Any, g: Any, v: Any, t: int, lr: float, beta2: float, eps: float) -> Any:
    """The library's rule, under the book's name for PyTorch's `alpha`."""
    return rules.rmsprop(w, g, v, t, lr, beta2, eps)


def _right_state(old: Any, square: Any, beta2: float | None = None) -> Any:
    return old + square if beta2 is None else beta2 * old + (1 - beta2) * square


@dataclass(frozen=True)
class Scaled:
    """AdaGrad or RMSProp in replaceable parts. Only RMSProp has a β2 before its ε."""

    gather: Part = _right_state
    square: Part = lambda g: g**2
    entering: Part = lambda square, lr, *beta2: square
    used: Part = lambda old, new: new
    kept: Part = lambda old, new: new
    denominator: Part = lambda v, eps: np.sqrt(v) + eps
    ratio: Part = lambda g, root: g / root
    move: Part = lambda w, lr, ratio, eps: w - lr * ratio

    @property
    def right(self) -> "Scaled":
        return Scaled()

    def __call__(self, w: Any, g: Any, old: Any, t: int, lr: float, *rest: float) -> Any:
        *beta2, eps = rest
        new = self.gather(old, self.entering(self.square(g), lr, *beta2), *beta2)
        ratio = self.ratio(g, self.denominator(self.used(old, new), eps))
        return self.move(w, lr, ratio, eps), self.kept(old, new)


def _slip(name: str, hint: str, **parts: Part) -> Mistake:
    return Mistake(name, hint, Scaled(**parts))


def _bare_root(v: Any, eps: float) -> Any:
    return np.sqrt(v)


_WRONG_MOVES = [
    _slip(
        "The root is missing",
        "Squared gradients are in the wrong units to divide a gradient by.",
        denominator=lambda v, eps: v + eps,
    ),
    _slip(
        "The state is halved in place of taking its root",
        "Python takes powers before it divides, so x**1/2 means (x**1) / 2.",
        denominator=lambda v, eps: v / 2 + eps,
    ),
    _slip(
        "ε is under the root",
        "Some libraries put it there. This book, like PyTorch, compares ε with a gradient's size.",
        denominator=lambda v, eps: np.sqrt(v + eps),
    ),
    _slip(
        "ε is missing",
        "If a parameter's gradients have all been 0, you divide 0 by 0. Use the eps passed in.",
        denominator=_bare_root,
    ),
    _slip(
        "ε is outside the fraction",
        "It cannot guard the division from there. Look at your brackets.",
        denominator=_bare_root,
        move=lambda w, lr, ratio, eps: w - lr * ratio + eps,
    ),
    _slip(
        "ε is added to the step",
        "It belongs in the denominator. Look at your brackets.",
        denominator=_bare_root,
        move=lambda w, lr, ratio, eps: w - lr * (ratio + eps),
    ),
    _slip(
        "ε is fixed at 10⁻⁸",
        "Use the eps that is passed in.",
        denominator=lambda v, eps: np.sqrt(v) + 1e-8,
    ),
    _slip(
        "ε is a floor, not a sum",
        "Taking the larger of the two also guards the division, but it gives other numbers.",
        denominator=lambda v, eps: np.maximum(np.sqrt(v), eps),
    ),
    _slip(
        "The step uses the old state",
        "The newest gradient has to be counted before you divide, or step 1 divides by ε alone.",
        used=lambda old, new: old,
    ),
    _slip(
        "The step is multiplied by the root",
        "A parameter with large gradients should get a smaller step size, not a larger one.",
        ratio=lambda g, root: g * root,
    ),
    _slip(
        "The step is not scaled",
        "You keep the state but never use it, so this is plain gradient descent.",
        ratio=lambda g, root: g,
    ),
    _slip(
        "The gradient is missing from the step",
        "Squares have no sign, so something else has to say which way is downhill.",
        ratio=lambda g, root: 1 / root,
    ),
    _slip(
        "The sign is wrong",
        "The gradient points uphill, and your step follows it.",
        move=lambda w, lr, ratio, eps: w + lr * ratio,
    ),
    _slip(
        "The step size is not used",
        "Your step is the same whatever lr is.",
        move=lambda w, lr, ratio, eps: w - ratio,
    ),
    _slip(
        "The step is returned, not the new w",
        "A rule returns where the parameter ends up.",
        move=lambda w, lr, ratio, eps: -lr * ratio,
    ),
]

_WRONG_SQUARES: list[Wrong] = [
    (
        "The gradient is not squared",
        "Gradients of opposite sign cancel, and a negative total has no root.",
        lambda g: g,
    ),
    (
        "|g| is used in place of g²",
        "The root in the step is there to undo a square.",
        np.abs,
    ),
    (
        "g is doubled, not squared",
        "Python's power operator has two stars.",
        lambda g: g * 2,
    ),
    (
        "The squares are summed over the whole array",
        "Each entry needs its own state, or they all share one step size again.",
        lambda g: np.sum(g**2),
    ),
    (
        "The squares are averaged over the whole array",
        "Each entry needs its own state, or they all share one step size again.",
        lambda g: np.mean(g**2),
    ),
]


def _mistakes(wrong_states: list[Wrong]) -> list[Mistake]:
    """Both rules square g and move w in the same way, so they share those mistakes."""
    return [
        *(_slip(name, hint, gather=f) for name, hint, f in wrong_states),
        *(_slip(name, hint, square=f) for name, hint, f in _WRONG_SQUARES),
        _slip(
            "The old state is returned",
            "The next step needs the state that includes this gradient.",
            kept=lambda old, new: old,
        ),
        _slip(
            "The root is stored",
            "The state holds squares. Take its root only for the step.",
            kept=lambda old, new: np.sqrt(new),
        ),
        *_WRONG_MOVES,
    ]


adagrad = Check(
    "adagrad",
    rules.adagrad,
    returns=["w", "s"],
    elementwise=True,
    cases=steps_of(rules.adagrad, {"lr": 0.1, "eps": 0.05}, {"lr": 0.75, "eps": 1e-3}),
    wide=any_step(rules.adagrad),
    section=Section(PAGE, "AdaGrad adds up the squares"),
    mistakes=_mistakes(
        [
            (
                "The sum is overwritten",
                "Your s holds the newest gradient alone. AdaGrad never forgets one.",
                lambda s, square: square,
            ),
            (
                "The square is subtracted",
                "s is a total that only grows.",
                lambda s, square: s - square,
            ),
        ],
    ),
)


def _corrected(w: Any, g: Any, v: Any, t: int, lr: float, beta2: float, eps: float) -> Any:
    w, _, v = rules.adam(w, g, 0 * g, v, t, lr, 0, beta2, eps)
    return w, v


rmsprop = Check(
    "rmsprop",
    _rmsprop,
    returns=["w", "v"],
    elementwise=True,
    cases=steps_of(
        _rmsprop, {"lr": 0.1, "beta2": 0.8, "eps": 0.05}, {"lr": 0.75, "beta2": 0.35, "eps": 1e-3}
    ),
    wide=any_step(_rmsprop),
    section=Section(PAGE, "RMSProp forgets"),
    mistakes=[
        *_mistakes(
            [
                (
                    "β2 and 1 − β2 are swapped",
                    "β2 is the fraction of the old average that is kept.",
                    lambda v, square, beta2: (1 - beta2) * v + beta2 * square,
                ),
                (
                    "This is AdaGrad",
                    "Your v only grows. RMSProp lets old gradients fade.",
                    lambda v, square, beta2: v + square,
                ),
                (
                    "This is a fading sum, not an average",
                    "The newest square enters at full weight. An average's weights add up to 1.",
                    lambda v, square, beta2: beta2 * v + square,
                ),
                (
                    "The old average never fades",
                    "Only a fraction of it should be kept at each step.",
                    lambda v, square, beta2: v + (1 - beta2) * square,
                ),
                (
                    "The old average is forgotten",
                    "Your v depends on the newest gradient alone. Is it set to 0 at every step?",
                    lambda v, square, beta2: (1 - beta2) * square,
                ),
                (
                    "1 − β2 is squared too",
                    "Square the gradient first, and then give it its weight.",
                    lambda v, square, beta2: beta2 * v + (1 - beta2) ** 2 * square,
                ),
                (
                    "Brackets are missing around 1 − β2",
                    "Python multiplies before it subtracts.",
                    lambda v, square, beta2: beta2 * v + 1 - beta2 * square,
                ),
                (
                    "The old v is squared again",
                    "v is an average of squares already.",
                    lambda v, square, beta2: beta2 * v**2 + (1 - beta2) * square,
                ),
            ],
        ),
        _slip(
            "α is in the average",
            "The newest square's share is 1 − β2. The step size belongs to the last line alone.",
            entering=lambda square, lr, beta2: lr * square / (1 - beta2),
        ),
        Mistake(
            "v is bias-corrected",
            "That belongs to Adam. RMSProp divides by the root of v as it is.",
            _corrected,
        ),
    ],
)
