"""Show the library's code from its source, so that the book never retypes it."""

import inspect
import textwrap
from typing import Any

from . import screen


def listing(thing: Any) -> str:
    return textwrap.dedent(inspect.getsource(thing)).rstrip()


def show_source(*things: Any) -> None:
    """Display functions or classes as highlighted code."""
    screen.current.code("\n\n\n".join(map(listing, things)))
