"""How a check works: run the answer on small cases, and see what it behaves like."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import permutations
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from .attempts import Outcome, accepts, attempt, call_in_order, same
from .messages import difference, failure
from .stubs import is_empty, left_in, raised_by

Case = Mapping[str, Any]  # arguments by name, in the order of the signature


class Section(NamedTuple):
    """Where the book explains something: a notebook's name and one of its headings."""

    page: str
    heading: str

    def __str__(self) -> str:
        """A downloaded notebook sets MINIGRAD_SITE_ADDRESS to the site that it came from."""
        anchor = self.heading.replace(" ", "-")
        if site := os.environ.get("MINIGRAD_SITE_ADDRESS"):
            return f'"{self.heading}" at {site}book/{self.page}.html#{quote(anchor)}'
        return f'"{self.heading}" in {self.page}.ipynb#{anchor}'


class Mistake(NamedTuple):
    """A wrong answer that learners give. `hint` says what is wrong, without the right code."""

    name: str
    hint: str
    function: Callable[..., Any]
    section: Section | None = None


class CheckFailed(AssertionError):
    """`mistake` is the name of the known mistake, if it is one."""

    def __init__(self, words: str, section: Section, mistake: str | None = None) -> None:
        super().__init__(f"{words}\nSee {section}")
        self.words, self.section, self.mistake = words, section, mistake

    def _render_traceback_(self) -> list[str]:
        """Jupyter shows this in place of a traceback, which would be the check's own."""
        return f"✗ {self}".splitlines()


@dataclass(frozen=True, eq=False)
class Check:
    """Call it on an answer. It returns True for a right one, and False for an untouched stub.

    - `returns`: the names of the results. For a rule, w comes first and is judged last.
    - `cases`: small inputs, simplest first, on which every mistake shows.
    - `elementwise`: one entry of the inputs is enough to show a difference.
    - `drive`: how to get results out of an answer, if not by calling it on the case's values.
    """

    name: str
    reference: Callable[..., Any]
    _: KW_ONLY
    returns: Sequence[str]
    cases: Sequence[Case]
    mistakes: Sequence[Mistake]
    section: Section
    elementwise: bool = False
    drive: Callable[..., Any] | None = None
    rtol: float = 1e-9
    atol: float = 1e-12

    def __call__(self, answer: Callable[..., Any], *, graded: bool = False) -> bool:
        """With `graded=True`, as in an assignment's tests, an untouched stub fails too."""
        self._require_signature(answer)
        got = self._try(answer)
        stops = [x for x in got if isinstance(x, NotImplementedError)]
        if stops and (advice := left_in(stops[0])):
            raise CheckFailed(advice, self.section)
        if is_empty(answer) or len(stops) == len(got):
            if graded:
                raise CheckFailed(f"{self.name} is not attempted yet.", self.section)
            stub = raised_by(stops[0]) if stops else ""
            if stub and stub != getattr(answer, "__name__", stub):
                print(f"○ {self.name}: this needs {stub}, which is not attempted yet.")
            else:
                print(f"○ {self.name}: not attempted yet.")
            return False
        expected = self._try(self.reference)
        if all(map(self._agree, got, expected)):
            print(f"✓ {self.name}: right on all {len(self.cases)} cases.")
            return True
        raise self._diagnose(got, expected)

    def _require_signature(self, answer: Any) -> None:
        if not callable(answer):
            words = (
                f"Pass your function itself, without calling it: check.{self.name}(my_function)."
            )
            raise CheckFailed(words, self.section)
        if self.drive is None and not accepts(answer, list(self.cases[0])):
            words = f"Your function must take these arguments: {', '.join(self.cases[0])}."
            raise CheckFailed(f"{words} Their order matters.", self.section)

    def _try(self, function: Callable[..., Any]) -> list[Outcome]:
        """Each case gets its own copies, so an answer may work in place."""
        call = self.drive or call_in_order
        return [
            attempt(call, [function, *copy.deepcopy(list(case.values()))], self.returns)
            for case in self.cases
        ]

    def _agree(self, a: Outcome, b: Outcome, only: int | None = None) -> bool:
        if isinstance(a, Exception) or isinstance(b, Exception):
            return (_blew_up(a) and _blew_up(b)) or repr(a) == repr(b)
        chosen = range(len(a)) if only is None else [only]
        return all(np.all(same(a[i], b[i], self.rtol, self.atol)) for i in chosen)

    def _only_out_of_order(self, got: list[Outcome], expected: list[Outcome]) -> bool:
        for order in permutations(range(len(self.returns))) if len(self.returns) <= 4 else ():
            moved = [x if isinstance(x, Exception) else [x[i] for i in order] for x in got]
            if all(map(self._agree, moved, expected)):
                return True
        return False

    def _diagnose(self, got: list[Outcome], expected: list[Outcome]) -> CheckFailed:
        at = next(i for i in range(len(got)) if not self._agree(got[i], expected[i]))
        case, theirs, right = self.cases[at], got[at], expected[at]
        if isinstance(right, Exception):
            raise right
        known = [(mistake, self._try(mistake.function)) for mistake in self.mistakes]
        matches = [m for m, results in known if all(map(self._agree, got, results))]
        if not matches and self._only_out_of_order(got, expected):
            words = f"Your numbers are right, but return them as {', '.join(self.returns)}."
            return CheckFailed(words, self.section)
        if isinstance(theirs, Exception):
            evidence = failure(theirs, case)
        else:
            order = [*range(1, len(right)), 0] if self.returns[0] == "w" else range(len(right))
            i = next(i for i in order if not self._agree(theirs, right, i))
            agreeing = same(theirs[i], right[i], self.rtol, self.atol)
            evidence = difference(
                self.returns[i], theirs[i], right[i], agreeing, case, self.elementwise
            )
            if not matches:  # with several mistakes at once, the first may still be a known one
                partly = [
                    m for m, results in known
                    if all(self._agree(a, b, i) for a, b in zip(got, results, strict=True))
                ]  # fmt: skip
                matches = partly if len(partly) == 1 else []
        if not matches:
            return CheckFailed(evidence, self.section)
        name, hint, _, section = matches[0]
        return CheckFailed(f"{name}. {hint}\n{evidence}", section or self.section, name)


def _blew_up(outcome: Outcome) -> bool:
    """Python's floats raise where NumPy's give inf, and both can come of one mistake."""
    if isinstance(outcome, Exception):
        return isinstance(outcome, ArithmeticError)
    return not all(np.isfinite(x).all() for x in outcome)
