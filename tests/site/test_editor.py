"""Code that a reader writes in the page."""

import string

import pytest
from playwright.sync_api import expect
from reader import CHAPTER, LiveFigure, Reader

pytestmark = pytest.mark.xdist_group("editor")

RACE = """
import numpy as np
from minigrad.lab.figures import welcome

BOOST = 2

def my_rule(w, g, t, lr):
    assert lr < 0.9, "too bold"
    return w - BOOST * lr * np.sign(g) / t

welcome.four_optimizers.show(rule=my_rule)
"""


@pytest.fixture(scope="module")
def reader(browser, address):
    reader = Reader(browser, address)
    yield reader.open(CHAPTER)
    assert reader.problems == []
    reader.close()


@pytest.fixture
def exercise(reader):
    return reader.exercise()


def test_typing_and_running_by_keyboard(exercise):
    exercise.editor.press("ControlOrMeta+a")
    exercise.editor.press_sequentially("i = 6\nprint(i, 2 * i)")
    exercise.editor.press("Shift+Enter")
    assert exercise.result().split() == ["6", "12"]
    exercise.editor.press("Escape")
    exercise.editor.page.keyboard.press("Tab")
    expect(exercise.element.get_by_role("button", name="Run", exact=True)).to_be_focused()


def test_every_printable_character_can_be_typed(exercise):
    characters = string.ascii_letters + string.digits + string.punctuation + " αβε√é"
    exercise.editor.press("ControlOrMeta+a")
    exercise.editor.page.keyboard.type(characters)
    assert exercise.text() == characters


def test_a_last_expression_shows_as_in_jupyter_and_a_cell_forgets_its_last_run(exercise):
    assert exercise.run("six = 6\nsix * 7").strip() == "42"
    assert "42" not in exercise.run("6 * 7;  # quietly")
    assert "NameError" in exercise.run("six")


def test_an_exercise_has_the_chapters_names_and_can_show_source(exercise):
    assert exercise.run("len(datasets.penguins()[0]), np.size(y)").strip() == "(342, 342)"
    code = "from minigrad.lab.source import show_source\nshow_source(optim.Adam.rule, loss)"
    assert "def loss(W, b, x, y):" in exercise.run(code)
    assert exercise.output.locator(".nf").all_inner_texts() == ["adam", "loss"]
    assert "has NumPy, minigrad" in exercise.run("import matplotlib")


@pytest.mark.parametrize(
    ("code", "kind", "line"),
    [
        ("import numpy\ndef f():\n    numpy.ones(2) @ numpy.ones(3)\nf()", "ValueError", 3),
        ("x = 1\ny = = 2", "SyntaxError", 2),
        ("def f():\n    return f()\nf()", "RecursionError", 2),
        ("raise SystemExit", "SystemExit", 1),
        (
            "from minigrad import check\ndef f(w, g, t, lr):\n    q\ncheck.gradient_descent(f)",
            "NameError",
            3,
        ),
    ],
)
def test_an_error_shows_the_readers_own_line(exercise, code, kind, line):
    output, source = exercise.run(code), code.splitlines()[line - 1].strip()
    assert kind in output and f"line {line}: {source}" in output
    assert "site-packages" not in output
    expect(exercise.element.locator(".blamed")).to_have_text(source)


def test_a_failed_check_links_to_its_section(reader, exercise):
    wrong = "from minigrad import check\ncheck.gradient_descent(lambda w, g, t, lr: w + lr * g)"
    assert "but should be" in exercise.run(wrong)
    link = exercise.output.get_by_role("link")
    link.click()
    expect(reader.page.locator(":target + h2")).to_contain_text(link.inner_text())


def test_output_is_text(exercise):
    markup = "<img src=x><b>bold</b>"
    code = f"""
from minigrad.lab.figure import plot
from minigrad.lab.scene import Panel, text
words = {markup!r}
print(words)
panel = Panel([text(0, 0, words, label=words)], words, title=words)
plot(panel, caption=words, alt=words, note=words)
raise ValueError(words)
"""
    assert exercise.run(code).count(markup) == 8
    assert exercise.output.locator("img, b").count() == 0


def test_a_flood_of_output_is_cut(exercise):
    output = exercise.run("for i in range(100_000):\n    print(i)")
    assert len(output) < 21_000 and "not shown" in output


def test_a_readers_rule_races_and_follows_the_controls(exercise):
    assert "Your rule" in exercise.run(RACE)
    figure = LiveFigure(exercise.output.locator("figure.live"))
    path = figure.element.locator("g[stroke='var(--ink)'][stroke-dasharray] path").first
    before = path.get_attribute("d")
    figure.input("scale").fill("3")
    expect(path).not_to_have_attribute("d", before)
    figure.input("scale").press("End")
    figure.settle()
    assert "too bold" in figure.error() and "line 8" in figure.error()


ENDLESS = "print('begun')\nwhile True:\n    pass"


@pytest.mark.parametrize("where", [".tag_exercise", ".activity"])
def test_an_endless_loop_is_stopped_and_the_page_recovers(reader, exercise, where):
    figure = reader.figure("figure-step-size")
    figure.input("lr").fill("9")
    before = figure.drawing()
    exercise.start(ENDLESS)
    expect(exercise.output).to_contain_text("begun")
    figure.input("lr").fill("20")  # which has to wait its turn
    reader.page.locator(where).get_by_role("button", name="Stop").click()
    assert "Stopped" in exercise.result()
    assert figure.drawing() != before and figure.error() == ""
    assert exercise.run("1 + 1").strip() == "2"


def test_a_readers_figure_outlives_other_runs_and_a_stop_elsewhere(reader, exercise):
    exercise.run(RACE)
    figure, other = LiveFigure(exercise.output.locator("figure.live")), reader.exercise(1)
    figure.input("scale").fill("3")
    at_three = figure.drawing()
    other.run("BOOST = 50")
    figure.input("scale").fill("5")
    assert figure.drawing() != at_three
    other.start(ENDLESS)
    expect(other.output).to_contain_text("begun")
    other.press("Stop")
    exercise.write("BOOST = 9")  # not run, so the figure is still the old code's
    figure.input("scale").fill("3")
    assert figure.drawing() == at_three and figure.error() == ""


def test_a_double_click_neither_stops_a_run_nor_takes_back_start_again(exercise):
    exercise.write("import time\ntime.sleep(1)\nprint('finished')")
    exercise.element.locator("button.run").dblclick()
    assert exercise.result().strip() == "finished"
    exercise.element.get_by_role("button", name="Start again").dblclick()
    assert "NotImplementedError" in exercise.text()


@pytest.mark.parametrize("lines", ["{answer}\n    {stub}", "{stub}\n    {answer}"])
def test_an_answer_around_the_stubs_last_line_is_told_so(exercise, lines):
    body = lines.format(answer="w = w - lr * g", stub="raise NotImplementedError")
    code = f"from minigrad import check\ndef f(w, g, t, lr):\n    {body}\ncheck.gradient_descent(f)"
    output = exercise.run(code)
    assert "delete it" in output and "not attempted" not in output
