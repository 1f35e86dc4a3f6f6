"""Mistakes that come in too many forms to list, and are known by how the answer behaves."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .attempts import Outcome
from .draws import Case


class Trial(NamedTuple):
    """An answer's run on one case."""

    case: Case
    got: Outcome
    expected: Any
    right: bool


class Exam(NamedTuple):
    """All that is known of a wrong answer. `run` tries any function on any case."""

    answer: Callable[..., Any]
    reference: Callable[..., Any]
    returns: Sequence[str]
    simple: list[Trial]
    wide: list[Trial]
    run: Callable[[Callable[..., Any], Case], Outcome]


Symptoms = Iterator[tuple[str, str]]  # names, each with a hint


def remembering(exam: Exam) -> Symptoms:
    def memory() -> str:
        found = inspect.getclosurevars(exam.answer)
        kept = [*found.nonlocals.values(), *found.globals.values(), exam.answer.__defaults__]
        return repr([(x, vars(x)) if _is_holder(x) else x for x in [*kept, exam.answer]])

    if inspect.isfunction(exam.answer) and "t" in exam.simple[0].case:
        before = memory()
        exam.run(exam.answer, exam.simple[0].case)
        if memory() != before:
            yield (
                "Your function keeps a count or a state of its own",
                "A global step counter runs on from one parameter, and one run, to the next. "
                "Use the t and the state that you are given.",
            )


def _is_holder(x: Any) -> bool:
    return hasattr(x, "__dict__") and not inspect.ismodule(x)


def crashing(exam: Exam) -> Symptoms:
    words = " ".join(str(t.got) for t in exam.simple if isinstance(t.got, Exception))
    if "converted to Python scalars" in words:
        yield "math is used on an array", "math.sqrt takes one number. np.sqrt takes a whole array."
    if "truth value of an array" in words:
        yield (
            "if, max or min is used on an array",
            "They want one number. np.where, np.maximum and np.minimum work entry by entry.",
        )


def imprecise(exam: Exam) -> Symptoms:
    def near(trial: Trial) -> bool:
        pairs = (
            [] if isinstance(trial.got, Exception) else zip(trial.got, trial.expected, strict=True)
        )
        close = [
            a.shape == b.shape and np.allclose(a, b, 1e-4, 1e-6 * abs(b).max()) for a, b in pairs
        ]
        return bool(close) and all(close)

    if all(map(near, exam.simple)) and not all(trial.right for trial in exam.simple):
        yield (
            "Your answer is right only to a few digits",
            "That is a matter of precision: float32 keeps about 7 digits, and the check wants 9. "
            "Compute in float64, as your arguments are, and round nothing.",
        )


def hard_coded(exam: Exam) -> Symptoms:
    """A setting that moves the right result, but never the answer's, perhaps in just one term."""
    cases = [trial.case for trial in exam.simple]
    arrays = [name for name, x in cases[0].items() if isinstance(x, np.ndarray)]
    settings = [name for name, x in cases[0].items() if type(x) in (int, float)]
    for zeroed in [None, *(name for name in arrays if cases[0][name].dtype == float)]:
        tried = [{**case, zeroed: 0 * case[zeroed]} if zeroed else case for case in cases]
        for name, (i, result) in product(settings, enumerate(exam.returns)):
            if _ignores(exam, name, tried, i):
                part = "part of your" if zeroed else "your"
                yield (
                    f"{name} is hard-coded or left out",
                    f"When {name} changes, {part} {result} does not. Use the one you are given.",
                )


def _ignores(exam: Exam, name: str, cases: Sequence[Case], result: int) -> bool:
    def stays(function: Callable[..., Any], case: Case) -> bool:
        other = case[name] + 1 if type(case[name]) is int else case[name] * 0.83
        a, b = exam.run(function, case), exam.run(function, {**case, name: other})
        if isinstance(a, Exception) or isinstance(b, Exception):
            return function is exam.reference  # no evidence either way
        untouched = np.array_equal(a[result], case.get(exam.returns[result], np.nan))
        return np.array_equal(a[result], b[result]) and not (untouched and function is exam.answer)

    telling = [case for case in cases if not stays(exam.reference, case)]
    return bool(telling) and all(stays(exam.answer, case) for case in telling)


def only_at_extremes(exam: Exam) -> Symptoms:
    """An update rule that is right on ordinary steps, but has a guard that it should not have."""
    trials = [*exam.simple, *exam.wide]
    if not {"w", "g", "t"} <= trials[0].case.keys():
        return
    wrong, right = ([t for t in trials if t.right == x] for x in (False, True))
    if not right or any(isinstance(t.got, Exception) for t in wrong):
        return

    def shortened(trial: Any) -> bool:
        ours, theirs = (abs(x[0] - trial.case["w"]) for x in (trial.expected, trial.got))
        state = zip(trial.got[1:], trial.expected[1:], strict=True)
        return (theirs <= ours * (1 + 1e-6) + 1e-12).all() and all(
            np.allclose(a, b, atol=0) for a, b in state
        )

    def right_with(name: str, change: Callable[[Any], Any]) -> bool:
        return all(_is_right(exam, {**t.case, name: change(t.case[name])}) for t in wrong)

    if all(not t.case["g"].all() for t in wrong) and right_with("g", lambda g: g + 1e-100):
        yield (
            "A gradient of zero is skipped",
            "It is still a step: averages fade, and momentum moves w.",
        )
    elif right_with("t", lambda t: 2) and _ignores(exam, "t", [t.case for t in wrong], 0):
        yield "t is capped", "Your rule is right at first, but t has to go on counting."
    elif all(map(shortened, wrong)):
        yield "The step is clipped", "The rule has no limit of its own: a step may well exceed lr."
    elif right_with("g", lambda g: g.clip(-1e-3, 1e-3)):
        yield (
            "The gradient is clipped",
            "Clipping is a separate tool. The rule takes g as it comes.",
        )


def _is_right(exam: Exam, case: Case) -> bool:
    a, b = exam.run(exam.answer, case), exam.run(exam.reference, case)
    if isinstance(a, Exception) or isinstance(b, Exception):
        return False
    return all(x.shape == y.shape and np.allclose(x, y, 1e-9, 0) for x, y in zip(a, b, strict=True))
