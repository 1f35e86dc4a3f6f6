"""A notebook as its page has it: what the build runs, and what the page's script is told."""

from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ..course.notebooks import ANSWER, TEST
from . import chapter, printing
from .live.plan import Cell, Plan


def on_page(notebook: NotebookNode) -> NotebookNode:
    return chapter.unfolded(chapter.for_readers(notebook))


def for_build(notebook: NotebookNode) -> NotebookNode:
    """Each cell that a reader can work in gets an anchor, by which the script finds it."""
    notebook = on_page(notebook)
    for cell in notebook.cells:
        if role(cell) == "written":
            cell.source = f'<div id="in-{cell.id}">\n\n{cell.source}\n\n</div>'
        cell.metadata["anchor"] = f"in-{cell.id}"
    notebook.cells.insert(0, new_code_cell(printing.START, metadata={"tags": ["remove-cell"]}))
    return notebook


def role(cell: NotebookNode) -> Any:
    if cell.cell_type != "code":
        return "written" if ANSWER.match(cell.source) else "text"
    for tag in {"exercise", "solution"}.intersection(cell.metadata.get("tags", [])):
        return tag
    return "answer" if ANSWER.match(cell.source) else "test" if TEST.match(cell.source) else "code"


def is_task(cell: NotebookNode) -> bool:
    """Whether a reader can pass it."""
    return role(cell) == "test" or (role(cell) == "exercise" and "check." in cell.source)


def described(notebook: NotebookNode) -> list[dict[str, Any]]:
    """With what each cell needs, so that the page can spot an old output before Python starts."""
    cells = on_page(notebook).cells
    code = [Cell(c.id, role(c), c.source, c.source) for c in cells if c.cell_type == "code"]
    plan = Plan(code, {})
    needs = {cell.name: plan.names_needed(k) for k, cell in enumerate(code)}
    return [
        {
            "id": cell.id,
            "role": role(cell),
            "source": "" if role(cell) == "text" else cell.source,
            "needs": needs.get(cell.id, []),
            "task": is_task(cell),
        }
        for cell in cells
    ]
