"""The global names that a cell reads and binds, found without running it."""

import ast
import dis
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType

from ...course.source_code import UNPARSABLE, plain_python, root_name

RANDOM = "<random>"  # stands for the generators behind np.random.rand and random.random
SHARED_RANDOM = re.compile(r"\brandom(\.| import )(?!default_rng|Generator|Random)")
LOOK_AT_ALL = {"dir", "eval", "exec", "globals", "locals", "vars"}
CHANGING = {"add", "append", "clear", "extend", "insert", "pop", "remove", "sort", "update"}
BRANCHES = (ast.If, ast.IfExp, ast.Match, ast.Try, ast.While)
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef)


@dataclass
class Names:
    reads: set[str] = field(default_factory=set)  # as the cells above left them
    reads_later: set[str] = field(default_factory=set)  # whenever one of its functions is called
    binds: set[str] = field(default_factory=set)  # or may bind, or change in place
    surely_binds: set[str] = field(default_factory=set)
    binds_later: set[str] = field(default_factory=set)  # by its functions' `global` statements
    imports: dict[str, str] = field(default_factory=dict)  # the statement that gives each name
    acts: bool = False  # whether it does more than import and define functions
    reads_all: bool = False


@lru_cache(maxsize=512)
def names_in(source: str) -> Names:
    """
    >>> found = names_in("import math\\ny = math.sqrt(x)\\nx = y")
    >>> found.reads, sorted(found.binds), found.imports
    ({'x'}, ['x', 'y'], {'math': 'import math'})
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(plain_python(source))
            code = compile(tree, "cell", "exec")
    except UNPARSABLE:
        return _guess(source)
    names = Names(acts=not all(isinstance(node, DEFINITIONS) for node in tree.body))
    _follow(code, _lines_in_branches(tree), names)
    names.reads_all = bool(names.reads & LOOK_AT_ALL)
    changed = set(_changed_in_place(tree))
    for name, statement in _imports(tree):
        if name == "*":
            names.imports[statement] = statement
        elif name not in changed:
            names.imports[name] = statement
    names.binds = (names.binds | changed) - names.imports.keys()
    names.reads |= names.binds - names.surely_binds  # these may keep their old values
    if SHARED_RANDOM.search(source):
        names.binds_later.add(RANDOM)
    return names


def _follow(code: CodeType, uncertain: set[int], names: Names) -> None:
    """Go through the bytecode, which has each read and each binding in the order they happen."""
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME"):
            names.reads |= {step.argval} - names.surely_binds
        if step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            names.binds.add(step.argval)
            if step.positions and step.positions.lineno not in uncertain:
                names.surely_binds.add(step.argval)
        if isinstance(step.argval, CodeType):
            inside = set(_globals_in(step.argval, "LOAD_NAME", "LOAD_GLOBAL"))
            names.reads |= inside - names.surely_binds
            names.binds_later |= set(_globals_in(step.argval, "STORE_GLOBAL"))
            if not step.argval.co_name.endswith(("comp>", "<genexpr>")):
                names.reads_later |= inside


def _globals_in(code: CodeType, *operations: str) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in operations:
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _globals_in(step.argval, *operations)


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, (ast.FunctionDef, ast.Lambda, ast.ClassDef)):
            yield child
            yield from _outside_functions(child)


def _lines_in_branches(tree: ast.Module) -> set[int]:
    branches = [node for node in _outside_functions(tree) if isinstance(node, BRANCHES)]
    return {line for b in branches for line in range(b.lineno, (b.end_lineno or 0) + 1)}


def _changed_in_place(tree: ast.Module) -> Iterator[str]:
    """The plain cases, such as `a[0] = 1` and `a.append(1)`. The rest are seen as a cell runs."""
    for node in _outside_functions(tree):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                yield root_name(node)
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                yield root_name(node)
            case ast.Expr(ast.Call(ast.Attribute(owner, method))):
                if method in CHANGING or method.startswith("set"):
                    yield root_name(owner)


def _imports(tree: ast.Module) -> Iterator[tuple[str, str]]:
    """The names that a cell's imports bind, unless it goes on to bind them again."""
    bound = [n for n in _outside_functions(tree) if isinstance(getattr(n, "ctx", 0), ast.Store)]
    again = {getattr(n, "id", None) or getattr(n, "name", None) for n in [*bound, *tree.body]}
    for node in tree.body:
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            name = alias.asname or alias.name.partition(".")[0]
            if name not in again:
                start = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
                yield name, f"{start}import {ast.unparse(alias)}"


def _guess(source: str) -> Names:
    """What a cell with a syntax error was meant to bind: whatever needs that must hear of it."""
    targets = re.findall(r"^(?:def|class) +(\w+)|^([\w, ]+)=", source, re.MULTILINE)
    binds = set(re.findall(r"\w+", " ".join(map("".join, targets))))
    return Names(binds=binds, surely_binds=binds)
