"""Which of the cells above a cell must run first, for it to give what Run All would."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from .names import RANDOM, SHARED_RANDOM, names_in


class Cell(NamedTuple):
    name: str
    role: Literal["code", "exercise", "solution", "answer", "test"]
    source: str
    original: str | None = None  # the book's text, unless the reader added the cell


class Plan:
    """A notebook's cells, each with what it needs. A cell is known by its position.

    - `needs[k]`: the cells whose names reach cell k, however far, and those seen to change them.
    - `binds[k]`: the names that it may bind, itself or through a function that it calls.
    - `versions[k]`: a digest of cell k and all that it needs. An output is good while this lasts.
    - `changes`: for a version that has run, the names of the cells whose objects it changed.
    """

    def __init__(self, cells: Sequence[Cell], changes: Mapping[str, set[str]]) -> None:
        self.cells, self.changes = cells, changes
        self.names = [names_in(cell.source) for cell in cells]
        self.needs: list[set[int]] = []
        self.binds: list[set[str]] = []
        self.versions: list[str] = []
        for k, cell in enumerate(cells):
            needs, imports = self._trace(k)
            parts = [cell.source, *sorted(imports), *(self.versions[j] for j in sorted(needs))]
            self.needs.append(needs)
            self.binds.append(self.names[k].binds | self._bound_by_calls(k, needs, imports))
            self.versions.append(hashlib.sha256(repr(parts).encode()).hexdigest()[:16])

    def above(self, k: int) -> list[int]:
        """The cells that count for cell k. Solutions and the reader's answers stay apart."""
        apart = ("solution", "exercise") if self.cells[k].role == "solution" else ("solution",)
        return [j for j in range(k) if self.cells[j].role not in apart]

    def names_needed(self, k: int) -> list[str]:
        return [self.cells[j].name for j in sorted(self.needs[k])]

    def suspects(self, k: int) -> list[int]:
        """Cells that might change cell k's objects, and must run once for us to see.

        The book's own cells do no such thing, as its tests show, until the reader changes them or
        what they need. Even then, an exercise waits for no experiment that it does not use.
        """
        exercise = self.cells[k].role == "exercise"
        return [
            j
            for j in self.above(k)
            if self.versions[j] not in self.changes and self.needs[j] & self.needs[k]
            if self.names[j].acts and self._is_the_readers(j)
            if not exercise or self.cells[j].role == "exercise" or j in self.needs[k]
        ]

    def _is_the_readers(self, k: int) -> bool:
        cells = [self.cells[j] for j in (k, *self.needs[k])]
        return self.cells[k].role != "test" and any(c.source != c.original for c in cells)

    def _trace(self, k: int) -> tuple[set[int], set[str]]:
        """A needed cell may bring functions, which read more names: so look until none is new."""
        needs, imports = set[int](), set[str]()
        while True:
            wanted = self.names[k].reads.union(*(self.names[j].reads_later for j in needs))
            found, more = self._providers(k, wanted | self._bound_by_calls(k, needs, imports))
            found |= self._changers(k, needs)
            found = found.union(*(self.needs[j] for j in found))
            if found <= needs and more <= imports:
                return needs, imports
            needs, imports = needs | found, imports | more

    def _bound_by_calls(self, k: int, needs: set[int], imports: set[str]) -> set[str]:
        names = {name for j in (k, *needs) for name in self.names[j].binds_later}
        names |= {RANDOM for statement in imports if SHARED_RANDOM.search(statement)}
        return names if self.names[k].acts else set()

    def _providers(self, k: int, wanted: set[str]) -> tuple[set[int], set[str]]:
        """The last cells to bind each name. For an import, the statement alone is enough."""
        cells, imports = set(), set()
        for j in reversed(self.above(k)):
            names = self.names[j]
            if self.binds[j] & wanted or (names.binds and self.names[k].reads_all):
                cells.add(j)
            imports |= {how for x, how in names.imports.items() if x in wanted or "*" in x}
            wanted = wanted - names.surely_binds
        return cells, imports

    def _changers(self, k: int, needs: set[int]) -> set[int]:
        needed = {self.cells[j].name for j in needs}
        return {
            j
            for j in self.above(k)
            if self.changes.get(self.versions[j], set()) & needed and self._is_the_readers(j)
        }
