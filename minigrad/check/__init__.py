"""Checks for the book's coding exercises, which say what is wrong with an answer.

`check.adam(f)` reports success, reports an untouched stub as not attempted, or raises an
AssertionError that names the mistake. Each chapter's checks live in its own module.
"""

from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from .core import Check

_modules = [import_module(f".{module.name}", __name__) for module in iter_modules(__path__)]
ALL = {x.name: x for module in _modules for x in vars(module).values() if isinstance(x, Check)}
globals().update(ALL)
__all__ = list(ALL)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Check: ...
