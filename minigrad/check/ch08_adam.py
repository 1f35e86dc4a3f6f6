"""Checks for chapter 8. Each wrong Adam is the right one with a part or two replaced."""

from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array
from ..optim import rules
from .adam_parts import ADAM_CASES, AdamParts, Moment, Part
from .core import Check, Mistake, Section
from .draws import Case, Draw, any_step
from .sections import CORRECTION, EPSILON
from .symptoms import Exam, Symptoms

PAGE = "08-adam"
LINES = Section(PAGE, "The five lines")


def _slip(name: str, hint: str, section: Section | None, *ways: dict[str, Any]) -> list[Mistake]:
    """One mistake, in each of the ways of making it."""
    return [Mistake(name, hint, AdamParts(**parts), section) for parts in ways]


def _in_either(name: str, hint: str, section: Section | None, **parts: Part) -> list[Mistake]:
    """One mistake, made in both moments or in just one."""
    wrong = Moment(**parts)
    return [
        Mistake(name, hint, AdamParts(wrong, wrong), section),
        Mistake(f"{name}, for m", hint, AdamParts(first=wrong), section),
        Mistake(f"{name}, for v", hint, AdamParts(second=wrong), section),
    ]


def _each(part: str, *versions: Part) -> list[dict[str, Part]]:
    return [{part: version} for version in versions]


def _usual_at(fixed: tuple[bool, ...]) -> Part:
    """The four βs, with the usual value typed in at the places that are `fixed`."""
    return lambda b1, b2: np.where(fixed, (0.9, 0.999, 0.9, 0.999), (b1, b2, b1, b2))


HARD_CODED = [fixed for fixed in product((False, True), repeat=4) if any(fixed)]
RAW = Moment(correct=lambda x, beta, t: x)
TIMES_T = Moment(correct=lambda x, beta, t: x / (1 - beta * t))
MIRRORED = Moment(
    average=lambda old, x, beta: (1 - beta) * old + beta * x,
    correct=lambda x, beta, t: x / (1 - (1 - beta) ** t),
)
KEPT = "β is the share of the old average that is kept."

IN_THE_AVERAGES = [
    *_in_either("β and 1 − β are swapped", KEPT, None, average=MIRRORED.average),
    *_slip("β and 1 − β are swapped", KEPT, None, {"first": MIRRORED, "second": MIRRORED}),
    *_slip("β and 1 − β are swapped, for m", KEPT, None, {"first": MIRRORED}),
    *_slip("β and 1 − β are swapped, for v", KEPT, None, {"second": MIRRORED}),
    *_in_either(
        "A sum in place of an average",
        "The shares of the old average and the new value must add up to 1.",
        None,
        average=lambda old, x, beta: beta * old + x,
    ),
    *_in_either(
        "α is in the average",
        "The new value's share is 1 − β. The step size belongs to the last line alone.",
        None,
        entering=lambda x, beta, lr: lr * x / (1 - beta),
    ),
    *(
        mistake
        for average in (
            lambda old, x, beta: beta * old + 1 - beta * x,
            lambda old, x, beta: beta * (old + (1 - beta) * x),
            lambda old, x, beta: (beta * old + 1 - beta) * x,
        )
        for mistake in _in_either(
            "Brackets are wrong in the average",
            "Python multiplies before it subtracts, so 1 − β needs brackets of its own.",
            None,
            average=average,
        )
    ),
    *_in_either(
        "The old average is forgotten",
        "Yours depends on the newest gradient alone. Is it set to 0 at every step?",
        None,
        average=lambda old, x, beta: (1 - beta) * x,
    ),
    *_in_either(
        "The old average never fades",
        KEPT,
        None,
        average=lambda old, x, beta: old + (1 - beta) * x,
    ),
    *_slip(
        "β1 and β2 are swapped",
        "The first β belongs to the first moment, in its average and in its correction.",
        None,
        *_each(
            "betas",
            lambda b1, b2: (b2, b1, b2, b1),
            lambda b1, b2: (b2, b1, b1, b2),
            lambda b1, b2: (b1, b2, b2, b1),
        ),
    ),
    *_slip(
        "One β is used for both moments",
        "Each moment has a β of its own, in its average and in its correction.",
        None,
        *_each(
            "betas",
            lambda b1, b2: (b1, b1, b1, b1),
            lambda b1, b2: (b2, b2, b2, b2),
            lambda b1, b2: (b1, b1, b1, b2),
            lambda b1, b2: (b2, b2, b1, b2),
            lambda b1, b2: (b1, b2, b1, b1),
            lambda b1, b2: (b1, b2, b2, b2),
        ),
    ),
    *_slip(
        "The βs are hard-coded",
        "Use the beta1 and beta2 that you are given, in the averages and in the corrections.",
        None,
        *_each("betas", *map(_usual_at, HARD_CODED)),
    ),
    *_slip(
        "The squares are added up across the array",
        "A dot product, sum, mean or norm mixes the entries. Each needs a v of its own, "
        "so square entry by entry.",
        None,
        *_each(
            "square",
            lambda g, m: np.dot(g, g),
            lambda g, m: g @ g,
            lambda g, m: np.dot(g, g.T),
            lambda g, m: np.dot(g.T, g),
            lambda g, m: np.sum(g**2),
            lambda g, m: np.sum(g**2, axis=0),
            lambda g, m: np.mean(g**2),
        ),
    ),
    *_slip(
        "g is not squared",
        "v is the second moment, and its root has to be in the gradient's units.",
        None,
        *_each("square", lambda g, m: g, lambda g, m: np.abs(g), lambda g, m: g * 2),
    ),
    *_slip(
        "The wrong thing is squared",
        "v measures the size of the raw gradients, before any weighting or averaging.",
        None,
        {"square": lambda g, m: m**2},
        {"second": Moment(average=lambda old, x, beta: beta * old + (1 - beta) ** 2 * x)},
    ),
    *_in_either(
        "The old moments are used",
        "The step should already know about this step's gradient.",
        None,
        used=lambda old, new: old,
    ),
    *_in_either(
        "The old moments are returned",
        "The next step has to carry on from the averages that you have just updated.",
        None,
        kept=lambda old, new, hat: old,
    ),
]

IN_THE_CORRECTION = [
    *_slip(
        "There is no bias correction",
        "Both averages start at zero, so at first both are too small.",
        CORRECTION,
        {"first": RAW, "second": RAW},
    ),
    *_slip("Only m is corrected", "v starts at zero too.", CORRECTION, {"second": RAW}),
    *_slip("Only v is corrected", "m starts at zero too.", CORRECTION, {"first": RAW}),
    *_in_either(
        "t is one too small",
        "t is the number of gradients in the average, this step's included.",
        CORRECTION,
        correct=lambda x, beta, t: x / (1 - beta ** (t - 1)),
    ),
    *_in_either(
        "t is one too large",
        "The t that you are given already counts from 1.",
        CORRECTION,
        correct=lambda x, beta, t: x / (1 - beta ** (t + 1)),
    ),
    *_in_either(
        "The correction multiplies",
        "An average that starts at zero is too small, and you make it smaller still.",
        CORRECTION,
        correct=lambda x, beta, t: x * (1 - beta**t),
    ),
    *_in_either(
        "The correction ignores t",
        "Yours is right at the first step, but the bias fades and so must the correction.",
        CORRECTION,
        correct=lambda x, beta, t: x / (1 - beta),
    ),
    *_in_either(
        "The power is in the wrong place",
        "Your correction grows with t, when it should fade away.",
        CORRECTION,
        correct=lambda x, beta, t: x / (1 - beta) ** t,
    ),
    *_in_either(
        "β is squared in the correction",
        "The power is the step t, so that the correction fades.",
        CORRECTION,
        correct=lambda x, beta, t: x / (1 - beta**2),
    ),
    *_slip(  # in v it gives nan, which hides whether m has it too
        "β is multiplied by t",
        "A power has two stars: the start's share is β to the power t.",
        CORRECTION,
        {"first": TIMES_T},
        {"second": TIMES_T},
    ),
    *_in_either(
        "Brackets are missing in the correction",
        "Python divides before it subtracts, so yours divides by 1.",
        CORRECTION,
        correct=lambda x, beta, t: x / 1 - beta**t,
    ),
    *_in_either(
        "The corrected moments are stored",
        "A corrected moment is for this step only. Carried over, it would be corrected again.",
        CORRECTION,
        kept=lambda old, new, hat: hat,
    ),
]

IN_THE_STEP = [
    *_slip(
        "ε is under the root",
        "ε has the units of a gradient, and not of a squared gradient.",
        EPSILON,
        *_each(
            "denominator",
            lambda v_hat, eps, weight: np.sqrt(v_hat + eps),
            lambda v_hat, eps, weight: np.sqrt(v_hat + eps / weight),
            lambda v_hat, eps, weight: np.sqrt(v_hat + eps**2),
        ),
    ),
    *_slip(
        "ε is missing",
        "A parameter whose gradients have all been zero would get 0/0.",
        EPSILON,
        {"denominator": lambda v_hat, eps, weight: np.sqrt(v_hat)},
    ),
    *_slip(
        "ε is added before the correction",
        "That is TensorFlow's form, in which the correction enlarges ε along with the root of v.",
        EPSILON,
        {"denominator": lambda v_hat, eps, weight: np.sqrt(v_hat) + eps / np.sqrt(weight)},
    ),
    *_slip(
        "ε is outside the denominator",
        "Check your brackets: ε cannot prevent a division by zero from where it is.",
        EPSILON,
        *(
            {"denominator": lambda v_hat, eps, weight: np.sqrt(v_hat), **move}
            for move in _each(
                "move",
                lambda w, lr, ratio, eps: w - lr * ratio + eps,
                lambda w, lr, ratio, eps: w - lr * (ratio + eps),
                lambda w, lr, ratio, eps: w - (lr * ratio + eps),
            )
        ),
    ),
    *_slip(
        "ε is fixed at 1e-8",
        "Use the eps that you are given.",
        None,
        {"denominator": lambda v_hat, eps, weight: np.sqrt(v_hat) + 1e-8},
    ),
    *_slip(
        "The root is missing",
        "v is in squared units, so your step shrinks when the gradients grow.",
        None,
        {"denominator": lambda v_hat, eps, weight: v_hat + eps},
    ),
    *_slip(
        "v is halved in place of taking its root",
        "Python takes powers before it divides, so x**1/2 means (x**1) / 2.",
        None,
        {"denominator": lambda v_hat, eps, weight: v_hat / 2 + eps},
        {"denominator": lambda v_hat, eps, weight: (v_hat + eps) / 2},
    ),
    *_slip(
        "The correction of v is outside the root",
        "It is v that is biased by that factor, and not the root of v.",
        CORRECTION,
        {"denominator": lambda v_hat, eps, weight: np.sqrt(v_hat / weight) + eps},
    ),
    *_slip(
        "The step uses g in place of m",
        "You update the first moment, and then step without it.",
        None,
        {"numerator": lambda g, m_hat: g},
    ),
    *_slip(
        "The sign is wrong",
        "The average gradient points uphill, and your step follows it.",
        None,
        {"move": lambda w, lr, ratio, eps: w + lr * ratio},
    ),
    *_slip(
        "The step size is not used",
        "Your step is the same whatever lr is.",
        None,
        {"move": lambda w, lr, ratio, eps: w - ratio},
    ),
    *_slip(
        "The step is returned, not the new w",
        "A rule returns where the parameter ends up.",
        None,
        *_each("move", lambda w, lr, ratio, eps: -lr * ratio, lambda w, lr, ratio, eps: lr * ratio),
    ),
]


def _fixed_correction(exam: Exam) -> Symptoms:
    """With no memory there is nothing to correct, so t should make no difference."""
    case = {**exam.simple[0].case, "beta1": 0.0, "beta2": 0.0}
    early, late = (exam.run(exam.answer, case | {"t": t}) for t in (1, 2))
    if (
        isinstance(early, list)
        and isinstance(late, list)
        and not np.allclose(early[0], late[0], equal_nan=True)
    ):
        yield "A β is hard-coded in the correction", "Use the beta1 and beta2 that you are given."


adam = Check(
    "adam",
    rules.adam,
    returns=["w", "m", "v"],
    elementwise=True,
    cases=ADAM_CASES,
    wide=any_step(rules.adam),
    section=LINES,
    symptom=_fixed_correction,
    mistakes=[*IN_THE_AVERAGES, *IN_THE_CORRECTION, *IN_THE_STEP],
)


def _loop(
    clock: Part = lambda t, i: t, slot: Part = lambda t, i: i, source: Part = lambda i: i
) -> Part:
    """Adam on W (i = 0) and b (i = 1). The parts choose the t, the moments and the old value."""

    def loop(W: float, b: float, dWs: Array, dbs: Array, lr: float) -> list[Any]:
        params: list[Any] = [W, b]
        moments: dict[Any, Any] = {}
        for t, gradients in enumerate(zip(dWs, dbs, strict=True), start=1):
            for i, g in enumerate(gradients):
                m, v = moments.get(slot(t, i), (0.0, 0.0))
                w = params[source(i)]
                params[i], m, v = rules.adam(w, g, m, v, clock(t, i), lr, 0.9, 0.999, 1e-8)
                moments[slot(t, i)] = m, v
        return params

    return loop


def _any_run(draw: Draw) -> Case:
    steps = draw.count(1, 200)
    start = {"W": draw.rng.normal(), "b": draw.rng.normal()}
    return start | {"dWs": draw.dense(steps), "dbs": draw.sparse(steps), "lr": draw.size(1e-4, 1)}


adam_loop = Check(
    "adam_loop",
    _loop(),
    returns=["W", "b"],
    cases=[
        {"W": 1.0, "b": -2.0, "dWs": np.array(dWs), "dbs": np.array(dbs), "lr": 0.1}
        for dWs, dbs in [
            ([4.0], [-0.5]),
            ([4.0, -1.0], [-0.5, -2.0]),
            ([1.0, 2.0, -3.0, 0.5], [0.01, 0.0, 0.02, -0.01]),
        ]
    ],
    wide=_any_run,
    section=Section(PAGE, "One step by hand"),
    mistakes=[
        Mistake(
            "W and b share their moments",
            "Each parameter's averages must hold that parameter's gradients and no others.",
            _loop(slot=lambda t, i: 0),
        ),
        Mistake(
            "The moments are not carried over",
            "Every step starts again from zero, so nothing is remembered.",
            _loop(slot=lambda t, i: (t, i)),
        ),
        Mistake(
            "b is updated from W",
            "The line for b has been copied from the line for W, and one W is left in it.",
            _loop(source=lambda i: 0),
        ),
        Mistake(
            "t starts at 0",
            "t is the number of gradients in the averages, and the first step has one.",
            _loop(clock=lambda t, i: t - 1),
        ),
        Mistake("t stays at 1", "The correction has to fade.", _loop(clock=lambda t, i: 1)),
        Mistake(
            "t goes up for each parameter",
            "Updating W and b is one step, and not two.",
            _loop(clock=lambda t, i: 2 * t - 1 + i),
        ),
    ],
)
