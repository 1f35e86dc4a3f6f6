"""The examples in the README and the docs run, and their links lead somewhere."""

import re
from pathlib import Path

import pytest

from minigrad import sweep
from minigrad.lab.figures import ch01_gradient_descent
from minigrad.optim import rules

ROOT = Path(__file__).parents[1]


def examples(name):
    return re.findall(r"```python\n(.*?)```", (ROOT / name).read_text("utf-8"), re.DOTALL)


def test_the_readme_example_learns_the_digits(capsys):
    exec(examples("README.md")[0], {})
    assert float(capsys.readouterr().out.split()[-1].rstrip("%")) >= 96


def test_the_recipes_for_an_optimizer_and_a_figure():
    names = vars(rules) | vars(ch01_gradient_descent)
    for example in examples("docs/contributing.md"):
        exec(example, names)
    assert sweep(lambda w: w * w, 1.0, names["Signum"], 2, lr=0.25).tolist() == [1, 0.75, 0.5]
    assert names["fading"].scene(beta=0.5)["panels"][0]["marks"][0]["y"][:3] == [1, 0.5, 0.25]


@pytest.mark.parametrize(
    "page", [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
