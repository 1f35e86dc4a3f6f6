"""A chapter's code that Run All must not run: its solutions, and the claims of its prose.

Both are kept inside Markdown cells, where no front end runs them. A solution is a fenced block in
a `<details>` whose summary starts with "Solution". Claims are a comment, which shows nowhere:

    <!-- claims
    assert accuracy > 0.96
    -->
"""

import re
from collections.abc import Iterator
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

CLAIMS = re.compile(r"^<!-- claims\n(?P<claims>.*?)\n-->\n*", re.DOTALL | re.MULTILINE)
FENCE = re.compile(r"^```python\n(?P<solution>.*?)\n```$", re.DOTALL | re.MULTILINE)
CODE = re.compile(f"{CLAIMS.pattern}|{FENCE.pattern}", re.DOTALL | re.MULTILINE)
# An experiment warns its reader of a grid that is too narrow. The book's own must never be.
STRICT = 'import warnings\n\nwarnings.simplefilter("error", UserWarning)'


def for_readers(notebook: NotebookNode) -> NotebookNode:
    """A copy without the claims."""
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = CLAIMS.sub("", cell.source)
    return notebook


def for_tests(notebook: NotebookNode) -> NotebookNode:
    """A copy in which Run All tries every solution and every claim."""
    notebook = unfolded(notebook)
    notebook.cells.insert(0, new_code_cell(STRICT))
    return notebook


def unfolded(notebook: NotebookNode) -> NotebookNode:
    """A copy with the code of its Markdown cells as cells, tagged `solution` or `claims`."""
    notebook = deepcopy(notebook)
    notebook.cells = [piece for i, c in enumerate(notebook.cells) for piece in _pieces(c, i)]
    notebook.nbformat_minor = max(notebook.nbformat_minor, 5)  # the first in which cells have ids
    return notebook


def _pieces(cell: NotebookNode, position: int) -> Iterator[NotebookNode]:
    name, text, done = cell.setdefault("id", f"cell-{position}"), cell.source, 0
    for n, found in enumerate(CODE.finditer(text) if cell.cell_type == "markdown" else ()):
        before, kind = text[: found.start()], found.lastgroup or ""
        if kind == "claims" or before.rfind("<summary>Solution") > before.rfind("</details>"):
            if words := before[done:].strip():
                yield new_markdown_cell(words, id=f"{name}-text-{n}")
            yield new_code_cell(found[kind], id=f"{name}-{kind}-{n}", metadata={"tags": [kind]})
            done = found.end()
    cell.source = text[done:]
    yield cell
