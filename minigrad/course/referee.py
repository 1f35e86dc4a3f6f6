"""Inside the kernel: run one cell, and report how it went.

Answers and given cells share the notebook's namespace. Each test runs in a copy of it, in which
the instructor's names have their own values again, whatever an answer has bound to them.
"""

import ast
import io
import json
import linecache
import sys
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
from IPython.display import publish_display_data

from ..check.stubs import left_in
from .protocol import MAX_TEXT, MIME, Step, Verdict
from .source_code import parse
from .student import grading
from .watch import Borrowing, changes, snapshot

INSTRUCTOR = "<instructor>"  # the file name of the instructor's cells
instructors_names: dict[str, Any] = {}


class _Beginning(io.StringIO):
    """Keeps only the start of what is printed."""

    def write(self, text: str) -> int:
        super().write(text[: max(MAX_TEXT - self.tell(), 0)])
        return len(text)


def run(notebook: dict[str, Any], message: str) -> None:
    step = Step(**json.loads(message))
    notebook["exit"] = notebook["quit"] = sys.exit  # IPython's would end the kernel a cell later
    grading.set(True)
    shared = step.role in ("answer", "given")
    namespace = notebook if shared else notebook | instructors_names
    names, library, output = dict(namespace), snapshot(), _Beginning()
    answers = [notebook.get(name) for name in step.defines]
    with (
        redirect_stdout(output),
        redirect_stderr(output),
        warnings.catch_warnings(action="ignore"),
        np.errstate(all="ignore"),
        Borrowing(answers, step.off_limits, partial(_is_the_students, notebook)) as borrowing,
    ):
        problem = _execute(step, namespace)
    if step.role in ("given", "fixture"):
        fresh = {k: x for k, x in namespace.items() if k not in names or names[k] is not x}
        instructors_names.update(fresh)
    review = [f"patches {name}" for name in changes(library)[:3]]
    if borrowing.found:
        problem = borrowing.refusal()
        review.append(f"{step.name}: calls {borrowing.found}")
    elif borrowing.evaded and not problem:
        review.append(f"{step.name}: switches off the watch on library calls")
    verdict = Verdict(problem, output.getvalue(), "; ".join(review))
    publish_display_data({MIME: [text.encode(errors="replace").decode() for text in verdict]})


def _is_the_students(notebook: dict[str, Any], frame: FrameType) -> bool | None:
    instructors = frame.f_code.co_filename == INSTRUCTOR
    if frame.f_globals is notebook:
        return None if instructors else True  # a given helper is as guilty as whoever called it
    return False if instructors else None


def _execute(step: Step, namespace: dict[str, Any]) -> str:
    if step.role != "answer":
        return _problem(step.source, INSTRUCTOR, namespace)
    # Only the student's own lines are registered, so no message can quote a hidden test.
    filename = f"answer {step.name}, cell {len(linecache.cache)}"
    linecache.cache[filename] = (0, None, step.source.splitlines(keepends=True), filename)
    # One statement at a time: an import that works only in Colab must not cost the rest.
    tree = parse(step.source)
    pieces = [ast.Module([node], []) for node in tree.body] if tree else [step.source]
    problems = [_problem(piece, filename, namespace) for piece in pieces]
    return next(filter(None, problems), "")


def _problem(code: Any, filename: str, namespace: dict[str, Any]) -> str:
    try:
        exec(compile(code, filename, "exec"), namespace)
    except BaseException as error:  # sys.exit() too
        return _describe(error)[:MAX_TEXT]
    return ""


def _describe(error: BaseException) -> str:
    if isinstance(error, NotImplementedError) and (advice := left_in(error)):
        return advice
    if isinstance(error, NotImplementedError) or "is not attempted yet" in str(error):
        return "Not attempted, or it needs an earlier answer that was not."
    if isinstance(error, MemoryError):
        return "Stopped at the memory limit."
    plain = isinstance(error, AssertionError) and str(error)
    words = plain or f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith("answer ")]
    return words + (f"\nIt happened at: {own[-1].line}" if own else "")
