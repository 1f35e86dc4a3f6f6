"""A rule that is made of replaceable parts can have two mistakes at once."""

from dataclasses import fields, is_dataclass, replace
from typing import Any


class Clash(Exception):
    """Both mistakes are in one part."""


def together(a: Any, b: Any, right: Any) -> Any:
    """`right`, with whatever `a` replaces in it and whatever `b` does."""
    if a is right or b is right:
        return b if a is right else a
    if not is_dataclass(a) or type(a) is not type(b):
        raise Clash
    merged = {
        x.name: together(getattr(a, x.name), getattr(b, x.name), getattr(right, x.name))
        for x in fields(a)
    }
    return replace(right, **merged)
