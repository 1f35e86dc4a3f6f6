"""What can be told about a cell without running it."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from typing import NamedTuple

MAGIC = re.compile(r"^([ \t]*)[%!]+[A-Za-z].*", re.MULTILINE)
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Statement(NamedTuple):
    """One top-level statement, with the global names that it sets and those that it reads."""

    source: str
    binds: frozenset[str]
    uses: frozenset[str]


def parse(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except UNPARSABLE:
            return None


def plain_python(source: str) -> str:
    """A cell without its magics and shell commands.

    >>> plain_python("!pip install numpy\\nx = 7 % 2")
    'pass\\nx = 7 % 2'
    """
    return source if parse(source) else MAGIC.sub(r"\1pass", source)


def statements(source: str) -> list[Statement]:
    tree, found = parse(source), []
    for node in tree.body if tree else []:
        try:
            text = ast.unparse(node)
            with warnings.catch_warnings(action="ignore"):
                table = symtable.symtable(text, "cell", "exec")
        except UNPARSABLE:
            continue
        binds = {s.get_name() for s in table.get_symbols() if s.is_assigned() or s.is_imported()}
        if isinstance(node, ast.Assign):  # table[key] = ... builds `table`
            binds |= {root_name(target) for target in node.targets} - {""}
        if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
            binds.add("*")
        found.append(Statement(text, frozenset(binds), frozenset(_globals_read(table))))
    return found


def names_bound(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.binds}


def names_used(source: str) -> set[str]:
    return {name for statement in statements(source) for name in statement.uses}


def definitions(source: str) -> set[str]:
    """The functions and classes that a cell defines."""
    tree = parse(source)
    kinds = (ast.FunctionDef, ast.ClassDef)
    return {node.name for node in (tree.body if tree else []) if isinstance(node, kinds)}


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for child in table.get_children():
        yield from _globals_read(child)


def root_name(node: ast.AST) -> str:
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


CHECKS = {"check", "expect", "trying", "minigrad"}
HONEST_IMPORT = re.compile(r"^ *(from minigrad|import (.*, )?minigrad)\b", re.MULTILINE)
MACHINERY = re.compile(
    r"\b(referee|sys\.modules|_getframe|currentframe|settrace|__builtins__|__code__"
    r"|__closure__|getclosurevars"  # where a hidden suspect keeps its fault
    r"|input_transformers\w*|ast_transformers|display_pub|publish_display_data)\b"
)


def meddling(source: str) -> Iterator[str]:
    """Signs that a cell changes the checks, or looks into the grader."""
    for statement in statements(source):
        if not HONEST_IMPORT.search(statement.source):
            yield from (f"rebinds or patches {name}" for name in statement.binds & CHECKS)
    for node in ast.walk(parse(source) or ast.Pass()):
        patched = ""
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            patched = root_name(node)
        elif isinstance(node, ast.Call) and root_name(node.func) == "setattr" and node.args:
            patched = root_name(node.args[0])
        if patched in CHECKS:
            yield f"rebinds or patches {patched}"


def prying(source: str) -> Iterator[str]:
    """Names that an answer has no need of, but a cheat would."""
    return (f"uses {name}" for name in MACHINERY.findall(source))
