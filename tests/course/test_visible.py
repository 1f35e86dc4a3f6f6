"""What a student's own notebook says of an answer, in Jupyter."""

import pytest
from course.classroom import CLONE, Notebook
from IPython.core.interactiveshell import InteractiveShell

from minigrad.course.assignment import load, names


def said_by(notebook, test, capsys):
    """Run the cells down to a test, and give what that prints or raises."""
    shell = InteractiveShell()
    for cell in notebook.cells:
        if cell["cell_type"] == "code":
            capsys.readouterr()
            error = shell.run_cell(cell["source"]).error_in_exec
            if cell["source"].startswith(f"# TEST {test}\n"):
                verdicts = [x for x in capsys.readouterr().out.splitlines() if x[:1] in "✓○"]
                return "\n".join([*verdicts, str(error or "")])


@pytest.mark.parametrize(
    ("name", "task", "code", "borrowed"),
    [
        ("a3-adam", "adam", "def adam(*x):\n    return optim.rules.adam(*x)", "optim.rules.adam"),
        ("a3-adam", "adam", "from minigrad.optim.rules import adam", "optim.rules.adam"),
        ("a3-adam", "optimizer", "class MyAdamW(optim.AdamW): ...", "optim.rules.AdamW"),
        (
            "a2-tensor",
            "divide",
            "def divide_backward(g, a, b):\n    return by_engine(lambda a, b: a / b, g, a, b)",
            "tensor.Tensor.__init__",
        ),
    ],
)
def test_an_answer_that_borrows_is_refused_with_no_tick(name, task, code, borrowed, capsys):
    said = said_by(Notebook(name).write(task, code), task, capsys)
    assert f"minigrad.{borrowed}, which is off limits" in said and "✓" not in said


def test_the_library_may_be_used_outside_an_answer(capsys):
    notebook = Notebook("a3-adam")
    notebook.edit("adam", "), m, v", "), m, v\nprint(optim.rules.adam(*[0.5] * 9))")
    assert said_by(notebook, "adam", capsys).startswith("✓")


def test_a_stubs_last_line_left_in_is_pointed_out(capsys):
    code = "def uncorrected_step(t, a, b):\n    x = 1\n    raise NotImplementedError()"
    said = said_by(Notebook("a3-adam").write("cold-start", code), "cold-start", capsys)
    assert "on line 4" in said and "not attempted" not in said


@pytest.mark.parametrize("name", names(CLONE))
def test_every_test_watches_the_answer_above_it(name):
    for part in load(CLONE, name).having("answer", "test"):
        if part.role == "answer":
            defines = part.defines
        else:
            assert set(part.source.split("own_work(")[1].split(")")[0].split(", ")) == defines
