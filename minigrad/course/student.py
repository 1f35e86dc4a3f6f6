"""What the assignments' tests are written with."""

import linecache
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from types import FrameType
from typing import Any

import numpy as np

from ..check.attempts import same
from ..check.stubs import left_in, raised_by
from .notebooks import ANSWER, off_limits
from .watch import Borrowing, Interrupted

grading = ContextVar("grading", default=False)


@contextmanager
def trying(task: str = "") -> Iterator[None]:
    """Let Run All pass over an answer that is not written yet. The grader is not so kind.

    >>> def step():
    ...     raise NotImplementedError
    >>> with trying("adam"):
    ...     step()
    ○ adam: step is not attempted yet.
    """
    try:
        yield
    except NotImplementedError as error:
        if grading.get():
            raise
        words = left_in(error) or f"{raised_by(error)} is not attempted yet."
        print(f"○ {task}: {words}" if task else "○ This needs the answers above.")
    else:
        if task:
            print(f"✓ {task}: passes the visible tests.")


def own_work(*answers: Any) -> AbstractContextManager[None]:
    """Refuse, as the grader will, an answer that uses what this cell lists as off limits."""
    if grading.get():  # the grader keeps its own watch
        return nullcontext()
    test = sys._getframe(1).f_code.co_filename
    homes = {answer.__code__.co_filename for answer in answers if hasattr(answer, "__code__")}

    def is_the_students(frame: FrameType) -> bool | None:
        cell = frame.f_code.co_filename
        if cell == test:
            return False
        return True if cell in homes or ANSWER.match(linecache.getline(cell, 1)) else None

    forbidden = off_limits("".join(linecache.getlines(test)))
    return _refusing(Borrowing(answers, forbidden, is_the_students, interrupt=True))


@contextmanager
def _refusing(borrowing: Borrowing) -> Iterator[None]:
    if not borrowing.found:
        with suppress(Interrupted), borrowing:
            yield
    if borrowing.found:
        raise AssertionError(borrowing.refusal())


def expect(got: Any, right: Any, what: str, rtol: float = 1e-8, atol: float = 1e-11) -> None:
    """Raise an AssertionError that says how `got` differs from `right`, if it does.

    >>> expect([1, 5], [1, 2], "db")
    Traceback (most recent call last):
    AssertionError: db: entry [1] is 5, but should be 2.
    """
    if got is None:
        raise AssertionError(f"{what}: got None. Is a `return` missing?")
    try:
        got = np.asarray(got, float)
    except (TypeError, ValueError):
        raise AssertionError(f"{what}: got {got!r:.80}, but should be numbers.") from None
    right = np.asarray(right, float)
    if got.shape != right.shape:
        raise AssertionError(f"{what}: the shape is {got.shape}, but should be {right.shape}.")
    wrong = np.argwhere(~same(got, right, rtol, atol))
    if len(wrong):
        at = tuple(wrong[0].tolist())
        which = f"entry {list(at)} is" if at else "got"
        raise AssertionError(f"{what}: {which} {got[at]:.10g}, but should be {right[at]:.10g}.")
