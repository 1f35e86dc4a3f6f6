"""Notice an answer that borrows from the library, or patches the checks.

These are tripwires, not walls. The answer shares their process, and a determined one can step
over them.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import CodeType, FrameType, FunctionType
from typing import Any, Self

from ..check.core import Check

WATCHED = ("minigrad", "builtins", "math", "numpy", "numpy.testing")


class Interrupted(BaseException):
    """Ends a test at a call that is off limits. It is no Exception, which a check would catch."""


class Borrowing:
    """While a test runs, look for calls from the student's code to what is off limits.

    The test's own calls to the library are innocent, and so are the student's outside a test.
    `is_the_students` judges each caller in turn, and gives None to pass the blame further up.
    """

    def __init__(
        self,
        answers: Sequence[Any],
        off_limits: Sequence[str],
        is_the_students: Callable[[FrameType], bool | None],
        interrupt: bool = False,
    ) -> None:
        self.prefixes = tuple(f"{name}." for name in off_limits)
        self.is_the_students, self.interrupt = is_the_students, interrupt
        self.innocent: set[CodeType] = set()
        self.evaded = False
        origins = [origin for answer in answers for origin in _origins(answer)]
        self.found = next(filter(self._is_off_limits, origins), "")

    def __enter__(self) -> Self:
        self.debugger = sys.gettrace()
        if self.prefixes:
            sys.settrace(self._on_call)
        return self

    def __exit__(self, *error: object) -> None:
        if self.prefixes:
            self.evaded = sys.gettrace() != self._on_call
            sys.settrace(self.debugger)

    def refusal(self) -> str:
        return f"Your answer relies on {self.found}, which is off limits in this task."

    def _is_off_limits(self, name: str) -> bool:
        return f"{name}.".startswith(self.prefixes)

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> None:
        code = frame.f_code
        if code in self.innocent or self.found:
            return
        name = f"{frame.f_globals.get('__name__')}.{code.co_qualname}"
        if not self._is_off_limits(name):
            self.innocent.add(code)
        elif code.co_name != "<module>" and self._blames_student(frame.f_back):
            self.found = name
            if self.interrupt:
                raise Interrupted

    def _blames_student(self, caller: FrameType | None) -> bool:
        while caller:
            verdict = self.is_the_students(caller)
            if verdict is not None or caller.f_code.co_name == "<module>":  # an import is innocent
                return bool(verdict)
            caller = caller.f_back
        return False


def _origins(thing: Any) -> list[str]:
    """Where an answer was defined, if it is only another name for something, or a subclass."""
    while isinstance(thing, partial):
        thing = thing.func
    things = thing.__mro__ if isinstance(thing, type) else [inspect.unwrap(thing)]
    return [f"{getattr(x, '__module__', '')}.{getattr(x, '__qualname__', '')}" for x in things]


def snapshot() -> dict[str, Any]:
    """Everything that a test relies on, by name."""
    found: dict[str, Any] = {}
    for module_name, module in list(sys.modules.items()):
        ours = module_name.startswith("minigrad")
        if not ours and module_name not in WATCHED:
            continue
        found[module_name] = module
        for key, value in list(getattr(module, "__dict__", {}).items()):
            name = f"{module_name}.{key}"
            found[name] = value
            if ours and isinstance(value, FunctionType):
                found[f"{name}.__code__"] = value.__code__
            elif ours and isinstance(value, (type, Check)):
                found |= {f"{name}.{member}": x for member, x in vars(value).items()}
    return found


def changes(before: dict[str, Any]) -> list[str]:
    now = snapshot()
    return [name for name, value in before.items() if now.get(name) is not value]
