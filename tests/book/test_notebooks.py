"""The form that every chapter keeps, and that a broken cell cannot slip through."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from minigrad.cli import main
from minigrad.site import cells, chapter

ROOT = Path(__file__).parents[2]
CHAPTERS = sorted((ROOT / "book").glob("[0-9]*.ipynb"))
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def prose(path):
    return "\n\n".join(c.source for c in nbformat.read(path, 4).cells if c.cell_type == "markdown")


def tagged(path, tag):
    return [
        c
        for c in chapter.unfolded(nbformat.read(path, 4)).cells
        if tag in c.metadata.get("tags", [])
    ]


@every_chapter
def test_reads_in_plain_jupyter_and_stores_no_output(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)
    assert not re.search(r"```\{|:::|\{(ref|doc|cite|eq)\}`", prose(path))
    assert "## What to remember" in prose(path)


@every_chapter
def test_has_five_exercises_or_more_and_solves_each(path):
    exercises = re.split(r"^#+ Exercise \d+", prose(path), flags=re.MULTILINE)[1:]
    assert len(exercises) >= 5
    assert all("<summary>Solution" in exercise for exercise in exercises)


@every_chapter
def test_run_all_runs_no_solution_and_no_claim(path):
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not [cell for cell in code if {"solution", "claims"} & {*cell.metadata.get("tags", [])}]
    assert tagged(path, "solution") and tagged(path, "claims")
    assert "<!--" not in "".join(c.source for c in cells.on_page(nbformat.read(path, 4)).cells)


@every_chapter
def test_solutions_and_claims_are_linted_like_any_code(path):
    whole = nbformat.writes(chapter.unfolded(nbformat.read(path, 4)))
    for command in (["check"], ["format", "--diff"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", "whole.ipynb"]
        done = subprocess.run(ruff, input=whole.encode(), cwd=ROOT, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()


@every_chapter
def test_no_exercise_waits_for_a_search(path):
    described = cells.described(nbformat.read(path, 4))
    searches = {c["id"] for c in described if re.search(r"(?m)^\S.*\bprogress\(", c["source"])}
    for cell in described:
        assert cell["role"] != "exercise" or not searches & {*cell["needs"]}, cell["id"]


@pytest.mark.parametrize(("number", "exercise"), [(7, 4), (9, 5), (10, 6), (11, 6)])
def test_an_exercise_that_asks_for_a_run_has_a_cell_for_it(number, exercise):
    found = nbformat.read(CHAPTERS[number - 1], 4).cells
    at = next(i for i, cell in enumerate(found) if f"### Exercise {exercise}:" in cell.source)
    assert found[at + 1].metadata.tags == ["exercise"]


@every_chapter
def test_each_coding_exercise_has_a_check_that_its_solution_passes(path):
    solved = "\n".join(cell.source for cell in tagged(path, "solution"))
    for cell in tagged(path, "exercise"):
        checks = re.findall(r"\bcheck\.\w+", cell.source)
        assert all(f"assert {name}(" in solved for name in checks)


@pytest.mark.parametrize(
    "words",
    [
        "<!-- claims\nassert x == 2\n-->\n\nSo x is 2.",
        "<!-- claims\nwarnings.warn('x == 2')\n-->",
        "<details><summary>Solution</summary>\n\n```python\nassert x == 2\n```\n\n</details>",
    ],
)
def test_a_broken_claim_or_solution_fails_nbval(tmp_path, words):
    found = [nbformat.v4.new_code_cell("x = 1"), nbformat.v4.new_markdown_cell(words)]
    nbformat.write(nbformat.v4.new_notebook(cells=found), tmp_path / "broken.ipynb")
    (tmp_path / "conftest.py").write_bytes((ROOT / "conftest.py").read_bytes())
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "."]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in result.stdout and "x == 2" in result.stdout


def test_a_broken_cell_fails_nbval_and_the_build(tmp_path, capfd):
    cells = [nbformat.v4.new_markdown_cell("# Broken"), nbformat.v4.new_code_cell("assert 1 == 2")]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    (tmp_path / "book").mkdir()
    nbformat.write(notebook, tmp_path / "book" / "broken.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval-lax", "--nbval-current-env", "."]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "AssertionError" in result.stdout

    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: book/broken\n")
    (tmp_path / "_config.yml").write_bytes((ROOT / "_config.yml").read_bytes())
    with pytest.raises(SystemExit, match="did not build"):
        main(["build", str(tmp_path)])
    assert "AssertionError" in "".join(capfd.readouterr())
