"""What every check must do. New checks are found by themselves."""

import dataclasses
import importlib
import itertools
import json
import pkgutil
from pathlib import Path

import numpy as np
import pytest

from minigrad import check
from minigrad.check.attempts import call_in_order
from minigrad.check.core import Check, CheckFailed

BOOK = Path(__file__).parents[2] / "book"
CHECKS = {name: c for name, c in vars(check).items() if isinstance(c, Check)}
MISTAKES = [
    pytest.param(c, m, id=f"{c.name}: {m.name}") for c in CHECKS.values() for m in c.mistakes
]
every_check = pytest.mark.parametrize("c", CHECKS.values(), ids=CHECKS)


def message(c, answer):
    with pytest.raises(AssertionError) as caught:
        c(answer)
    return str(caught.value)


@every_check
def test_the_reference_passes(c, capsys):
    assert c(c.reference, graded=True) is True
    assert capsys.readouterr().out.startswith("✓")
    assert CHECKS[c.name] is c


@pytest.mark.parametrize(("c", "mistake"), MISTAKES)
def test_each_mistake_is_caught_under_its_own_name(c, mistake):
    with pytest.raises(CheckFailed) as caught:
        c(mistake.function)
    assert caught.value.mistake == mistake.name
    assert str(caught.value).startswith(mistake.name)
    assert "The input:" in str(caught.value)


@every_check
def test_a_stub_is_not_attempted_and_fails_only_when_graded(c, capsys):
    def raises(*args):
        raise NotImplementedError

    def empty(*args):
        """Not written yet."""

    for stub in (raises, empty):
        assert c(stub) is False
        assert "not attempted" in capsys.readouterr().out
        with pytest.raises(AssertionError, match="not attempted"):
            c(stub, graded=True)


@every_check
def test_links_lead_to_headings_in_the_book(c):
    for section in {c.section, *(m.section for m in c.mistakes if m.section)}:
        cells = json.loads((BOOK / f"{section.page}.ipynb").read_text(encoding="utf-8"))["cells"]
        lines = [
            line for cell in cells if cell["cell_type"] == "markdown" for line in cell["source"]
        ]
        assert section.heading in [line.strip("# \n") for line in lines if line.startswith("#")]


def test_no_two_chapters_use_one_name():
    for module in pkgutil.iter_modules(check.__path__):
        for name, c in vars(importlib.import_module(f"{check.__name__}.{module.name}")).items():
            if isinstance(c, Check):
                assert CHECKS.get(name) is c, f"{module.name}.{name}"


@every_check
def test_an_answer_that_knows_only_the_simple_cases_fails(c):
    known = {repr(list(case.values())) for case in c.cases}
    unseen = [case for case in c.all_cases if repr(list(case.values())) not in known]
    assert len({repr(case) for case in unseen}) >= 30

    calls = itertools.count()

    def by_heart(function, *values):
        if function is by_heart and next(calls) >= len(c.cases):
            raise OverflowError("never seen")
        return (c.drive or call_in_order)(c.reference, *values)

    assert "never seen" in message(dataclasses.replace(c, drive=by_heart), by_heart)


def test_an_answer_may_work_in_place():
    def in_place(w, g, t, lr):
        g *= lr
        w -= g
        return w

    assert check.gradient_descent(in_place)
    assert check.gradient_descent(in_place)  # and it has not spoiled the cases


def test_the_order_of_arguments_and_results_is_named_and_their_form_is_free():
    adam = check.adam.reference

    def by_name(w, g, m, v, t, *, lr, beta1, beta2, eps):
        return np.array(adam(w, g, m, v, t, lr, beta1, beta2, eps))

    def t_last(w, g, m, v, lr, beta1, beta2, eps, t):
        return adam(w, g, m, v, t, lr, beta1, beta2, eps)

    assert check.adam(by_name)
    assert "order matters" in message(check.adam, t_last)
    assert "return them as w, m, v" in message(check.adam, lambda *case: adam(*case)[::-1])


def test_an_unknown_mistake_gets_the_first_step_that_differs():
    words = message(check.gradient_descent, lambda w, g, t, lr: w - lr * g * (1 if t < 3 else 2))
    assert words.startswith("At step 3, your w is 0.85, but should be 0.875.")
    assert "w = 0.9, g = 0.25, t = 3, lr = 0.1" in words


def test_plain_messages_for_answers_that_are_not_close():
    def forgets_to_return(w, g, t, lr):
        w -= lr * g

    def crashes(w, g, t, lr):
        return w - lr * g[5]

    c = check.gradient_descent
    assert "returns nothing" in message(c, forgets_to_return)
    assert "raised IndexError" in message(c, crashes)
    assert "return w - lr * g[5]" in message(c, crashes)
    assert "shape (), but should have (3,)" in message(c, lambda w, g, t, lr: w.sum())
    assert "your w is nan" in message(c, lambda w, g, t, lr: w * np.nan)
    assert "a power is written **" in message(c, lambda w, g, t, lr: w - lr * g ^ 2)
    assert "not str" in message(c, lambda w, g, t, lr: "w - lr * g")
    assert "these arguments: w, g, t, lr" in message(c, lambda w, g: w)
    assert "without calling it" in message(c, 3.0)
    assert "2 things, dW, db, not 1" in message(check.line_gradients, lambda W, b, x, y: W)
