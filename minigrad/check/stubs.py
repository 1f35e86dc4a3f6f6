"""Tell a stub that nobody has touched from an answer that was written around its last line."""

import ast
import dis
import inspect
import textwrap
import traceback
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

PACKAGE = Path(__file__).parents[1]


def is_empty(function: Any) -> bool:
    """Whether a function's whole body is `pass`, `...` or a docstring."""
    if not isinstance(function, FunctionType):
        return False
    steps = [i for i in dis.get_instructions(function) if i.opname not in ("RESUME", "NOP")]
    return len(steps) <= 2 and all(step.argval is None for step in steps)


def left_in(error: NotImplementedError) -> str:
    """Advice, if the error came from a function that has other code too. Otherwise, ""."""
    steps = traceback.walk_tb(error.__traceback__)
    own = [(f, n) for f, n in steps if not Path(f.f_code.co_filename).is_relative_to(PACKAGE)]
    if not own or not _has_other_code(own[-1][0].f_code):
        return ""
    frame, line = own[-1]
    return (
        f"{frame.f_code.co_name} stops at `raise NotImplementedError`, on line {line}. "
        "Your code goes in place of that line, so delete it."
    )


def raised_by(error: BaseException) -> str:
    """The name of the function that raised an error."""
    return traceback.extract_tb(error.__traceback__)[-1].name


def _has_other_code(code: CodeType) -> bool:
    """By its source, since Python compiles nothing that comes after a `raise`."""
    try:
        function = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
    except (OSError, SyntaxError):
        return False
    if not isinstance(function, ast.FunctionDef):
        return False
    return len(function.body) > 1 + (ast.get_docstring(function) is not None)
