"""Show the library's code from its source, so that the book never retypes it."""

import ast
import inspect
import re
import textwrap
from typing import Any

from . import screen


def listing(thing: Any) -> str:
    """The source of a function or class. What is there for type checkers is left out."""
    source = re.sub(r"  # (type|noqa|fmt):.*", "", textwrap.dedent(inspect.getsource(thing)))
    node = ast.parse(source).body[0]
    if not isinstance(node, ast.FunctionDef):
        return source.rstrip()
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    lines = source.splitlines()
    body = node.body[0].lineno - 1
    while lines[body - 1].lstrip().startswith("#"):
        body -= 1
    return "\n".join([f"def {node.name}({ast.unparse(node.args)}):", *lines[body:]])


def show_source(*things: Any) -> None:
    """Display functions or classes as highlighted code."""
    screen.current.code("\n\n\n".join(map(listing, things)))
