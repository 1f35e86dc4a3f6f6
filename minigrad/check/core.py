"""How a check works: run the answer on small cases, and see what it behaves like."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, is_dataclass
from functools import cached_property
from itertools import combinations, permutations
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from . import symptoms
from .attempts import Outcome, accepts, attempt, call_in_order, same
from .draws import Case, Draw
from .messages import difference, failure
from .parts import Clash, together
from .stubs import is_empty, left_in, raised_by
from .symptoms import Exam, Symptoms, Trial

WIDE_CASES = 40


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
    - `wide`: makes a random case, anywhere in the range that the exercise allows.
    - `elementwise`: one entry of the inputs is enough to show a difference.
    - `symptom`: finds a mistake of this exercise's own that has too many forms to list.
    - `drive`: how to get results out of an answer, if not by calling it on the case's values.
    """

    name: str
    reference: Callable[..., Any]
    _: KW_ONLY
    returns: Sequence[str]
    cases: Sequence[Case]
    mistakes: Sequence[Mistake]
    section: Section
    wide: Callable[[Draw], Case] | None = None
    elementwise: bool = False
    symptom: Callable[[Exam], Symptoms] = lambda exam: iter(())
    drive: Callable[..., Any] | None = None
    rtol: float = 1e-9
    atol: float = 1e-12

    @cached_property
    def all_cases(self) -> list[Case]:
        wide = [self.wide(Draw(seed)) for seed in range(WIDE_CASES)] if self.wide else []
        return [*self.cases, *wide]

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
            print(f"✓ {self.name}: right on all {len(got)} cases.")
            return True
        raise self._diagnose(answer, got, expected)

    def _require_signature(self, answer: Any) -> None:
        if not callable(answer):
            words = (
                f"Pass your function itself, without calling it: check.{self.name}(my_function)."
            )
            raise CheckFailed(words, self.section)
        if self.drive is None and not accepts(answer, list(self.cases[0])):
            words = f"Your function must take these arguments: {', '.join(self.cases[0])}."
            raise CheckFailed(f"{words} Their order matters.", self.section)

    def _run(self, function: Callable[..., Any], case: Case) -> Outcome:
        """On its own copies, so that an answer may work in place."""
        values = [
            x.copy() if isinstance(x, np.ndarray) else copy.deepcopy(x) for x in case.values()
        ]
        return attempt(self.drive or call_in_order, [function, *values], self.returns)

    def _try(self, function: Callable[..., Any]) -> list[Outcome]:
        return [self._run(function, case) for case in self.all_cases]

    def _agree(self, a: Outcome, b: Outcome, only: int | None = None) -> bool:
        if isinstance(a, Exception) or isinstance(b, Exception):
            return (_blew_up(a) and _blew_up(b)) or repr(a) == repr(b)
        chosen = range(len(a)) if only is None else [only]
        return all(np.all(same(a[i], b[i], self.rtol, self.atol)) for i in chosen)

    def _only_out_of_order(self, trials: list[Trial]) -> bool:
        def in_order(x: Outcome, order: Sequence[int]) -> Outcome:
            return x if isinstance(x, Exception) else [x[i] for i in order]

        _, *orders = permutations(range(len(self.returns)))
        return any(all(self._agree(in_order(t.got, x), t.expected) for t in trials) for x in orders)

    def _diagnose(self, answer: Any, got: list[Outcome], expected: list[Outcome]) -> CheckFailed:
        trials = [
            Trial(case, a, b, self._agree(a, b))
            for case, a, b in zip(self.all_cases, got, expected, strict=True)
        ]
        case, theirs, right, _ = first = next(trial for trial in trials if not trial.right)
        if isinstance(right, Exception):
            raise right
        if isinstance(theirs, Exception):
            i, evidence = None, failure(theirs, case)
        else:
            order = [*range(1, len(right)), 0] if self.returns[0] == "w" else range(len(right))
            i = next(i for i in order if not self._agree(theirs, right, i))
            agreeing = same(theirs[i], right[i], self.rtol, self.atol)
            evidence = difference(
                self.returns[i], theirs[i], right[i], agreeing, case, self.elementwise
            )
        n = len(self.cases)
        exam = Exam(answer, self.reference, self.returns, trials[:n], trials[n:], self._run)
        for name, hint, _, section in self._explanations(exam, first, i):
            return CheckFailed(f"{name}. {hint}\n{evidence}", section or self.section, name)
        return CheckFailed(evidence, self.section)

    def _explanations(self, exam: Exam, first: Trial, result: int | None) -> Iterator[Mistake]:
        """What the answer behaves like, from the surest sign to the least sure."""

        def named(*finders: Callable[[Exam], Symptoms]) -> Iterator[Mistake]:
            return (Mistake(*found, exam.answer) for finder in finders for found in finder(exam))

        def behaves_like(function: Any, only: int | None = None) -> bool:
            trials = [first, *exam.simple]  # the first wrong case rules most of them out
            return all(self._agree(t.got, self._run(function, t.case), only) for t in trials)

        yield from (mistake for mistake in self.mistakes if behaves_like(mistake.function))
        if self._only_out_of_order(exam.simple):
            words = f"Your numbers are right, but return them as {', '.join(self.returns)}."
            yield Mistake("The results are in the wrong order", words, exam.answer)
        yield from named(symptoms.remembering, symptoms.crashing, symptoms.imprecise)
        yield from named(symptoms.only_at_extremes)
        for a, both in self._pairs():
            if behaves_like(both):
                yield a._replace(hint=f"{a.hint} Once that is mended, there is one more mistake.")
        if result is not None:  # with several mistakes, the first result to go wrong may show one
            partly = [m for m in self.mistakes if behaves_like(m.function, result)]
            others = range(len(self.returns))
            yield from sorted(
                partly, key=lambda m: -sum(behaves_like(m.function, i) for i in others)
            )
        yield from named(symptoms.hard_coded, self.symptom)

    def _pairs(self) -> Iterator[tuple[Mistake, Any]]:
        in_parts = [m for m in self.mistakes if is_dataclass(m.function)]
        for a, b in combinations(in_parts, 2):
            with suppress(Clash):
                yield a, together(a.function, b.function, a.function.right)  # type: ignore[attr-defined]


def _blew_up(outcome: Outcome) -> bool:
    """Python's floats raise where NumPy's give inf, and both can come of one mistake."""
    if isinstance(outcome, Exception):
        return isinstance(outcome, ArithmeticError)
    return not all(np.isfinite(x).all() for x in outcome)
