"""Run a learner's function once, and bring whatever comes back into one form."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from typing import Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..graph import value_of

Outcome: TypeAlias = list[Array] | Exception


class BadReturn(Exception):
    """The function ran, but did not return what the exercise asks for."""


def call_in_order(function: Callable[..., Any], *values: Any) -> Any:
    """Pass the values in order, also to arguments that can only be given by name."""
    if is_dataclass(function):  # one of our own, of which a diagnosis tries thousands
        return function(*values)
    parameters = inspect.signature(function).parameters.values()
    pairs = zip(parameters, values, strict=False)
    by_name = {p.name: value for p, value in pairs if p.kind == p.KEYWORD_ONLY}
    return function(*values[: len(values) - len(by_name)], **by_name)


def accepts(function: Callable[..., Any], names: list[str]) -> bool:
    """Whether it takes this many arguments, without having these very names in another order."""
    signature = inspect.signature(function)
    theirs = list(signature.parameters)
    if sorted(theirs) == sorted(names):
        return theirs == names
    try:
        signature.bind(*names)
    except TypeError:
        return False
    return True


def attempt(function: Callable[..., Any], arguments: list[Any], returns: Sequence[str]) -> Outcome:
    try:
        with np.errstate(all="ignore"):
            return _results(function(*arguments), returns)
    except Exception as error:
        return error


def _results(returned: Any, names: Sequence[str]) -> list[Array]:
    wanted = ", ".join(names)
    if returned is None:
        raise BadReturn(f"Your function returns nothing. It should end by returning {wanted}.")
    if len(names) == 1:
        wrapped = isinstance(returned, tuple) and len(returned) == 1
        returned = returned if wrapped else (returned,)
    elif isinstance(returned, np.ndarray) and returned.ndim > (names[0] == "w"):
        returned = list(returned)  # np.array([dW, db]), but not a lone w
    count = len(returned) if isinstance(returned, (tuple, list)) else 1
    if count != len(names):
        raise BadReturn(f"Your function should return {len(names)} things, {wanted}, not {count}.")
    return [_numbers(x, name) for x, name in zip(returned, names, strict=True)]


def _numbers(x: Any, name: str) -> Array:
    array = np.asarray(value_of(x))
    if array.dtype.kind not in "biuf":
        what = "complex" if array.dtype.kind == "c" else type(x).__name__
        raise BadReturn(f"Your {name} should be a real number or an array of them, not {what}.")
    return array.astype(float)


def same(a: Array, b: Array, rtol: float, atol: float) -> Array:
    """Which entries agree; a single False if the shapes differ."""
    if a.shape != b.shape:
        return np.array(False)
    finite = np.isfinite(b)
    rounding = 1e-13 * np.abs(b[finite]).max(initial=0)  # what large neighbours leave in a sum
    with np.errstate(all="ignore"):
        close = finite & (np.abs(a - b) <= atol + rounding + rtol * np.abs(b))
    return np.asarray(close | ~(np.isfinite(a) | finite))
