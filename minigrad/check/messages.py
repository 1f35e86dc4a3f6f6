"""The evidence in a failed check: a small input, and what went wrong on it."""

import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from .attempts import BadReturn
from .stubs import PACKAGE


def difference(
    name: str, got: Array, right: Array, agreeing: Array, case: Mapping[str, Any], elementwise: bool
) -> str:
    if got.shape != right.shape:
        return f"Your {name} has shape {got.shape}, but should have {right.shape}.{_given(case)}"
    at = tuple(np.argwhere(~agreeing)[0].tolist())
    if elementwise:
        case = {k: x[at] if np.shape(x) == right.shape and at else x for k, x in case.items()}
    elif at:
        name += str(list(at))
    digits = next((n for n in range(4, 17) if f"{got[at]:.{n}g}" != f"{right[at]:.{n}g}"), 17) + 2
    when = f"At step {case['t']}, your" if isinstance(case.get("t"), int) else "Your"
    words = f"{when} {name} is {got[at]:.{digits}g}, but should be {right[at]:.{digits}g}."
    if not np.isfinite(got[at]):
        words += " Look for a division by zero, an overflow, or a root or log of a negative number."
    return words + _given(case)


def failure(error: Exception, case: Mapping[str, Any]) -> str:
    if isinstance(error, BadReturn):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not Path(f.filename).is_relative_to(PACKAGE)]
    own = [f for f in own if f.filename == own[0].filename]  # the learner's file, not NumPy's
    where = f"\nIt happened on line {own[-1].lineno}: {own[-1].line}" if own else ""
    if "bitwise_xor" in str(error) or "for ^:" in str(error):
        where += "\nIn Python a power is written **, and ^ means something else."
    return f"Your function raised {type(error).__name__}: {error}{where}{_given(case)}"


def _given(case: Mapping[str, Any]) -> str:
    return "\nThe input: " + ", ".join(f"{name} = {_brief(x)}" for name, x in case.items())


def _brief(x: Any) -> str:
    if isinstance(x, np.ndarray) and x.size > 16:
        return f"an array of shape {x.shape}"
    if isinstance(x, np.ndarray) and x.ndim:
        return f"[{', '.join(map(_brief, x))}]"
    if isinstance(x, (float, np.number, np.ndarray)):
        return f"{x:.8g}"
    return getattr(x, "__name__", "a function") if callable(x) else repr(x)
