"""The page's Python gives what Run All would, and runs no more than it must."""

import io
from contextlib import contextmanager, redirect_stdout, suppress

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from minigrad.site.live.plan import Cell
from minigrad.site.live.session import Blocked, Session


class Page:
    """Cells that start with `#book` count as the book's own, and the rest as the reader's."""

    def __init__(self, *sources, roles=()):
        self.session, self.sources, self.roles = Session(), list(sources), dict(roles)

    @property
    def cells(self):
        return [
            Cell(str(k), self.roles.get(k, "code"), x, x if x.startswith("#book") else None)
            for k, x in enumerate(self.sources)
        ]

    def run(self, k):
        """What cell k prints. `ran` lists the cells that ran."""
        self.ran = []

        @contextmanager
        def watch(plan, j):
            self.ran.append(j)
            with redirect_stdout(io.StringIO()) as self.printed:
                yield

        self.session.run(self.cells, k % len(self.sources), watch)
        return self.printed.getvalue().strip()


def run_all(sources):
    names = {"__name__": "__main__"}
    for source in sources:
        with redirect_stdout(io.StringIO()) as printed:
            exec(source, names)
    return printed.getvalue().strip()


@pytest.mark.parametrize(
    "sources",
    [
        ["x = 1", "x += 1", "x *= 5", "print(x)"],
        ["x = 1", "if False:\n    x = 2", "print(x)"],
        ["a, n = [0], 0", "b = a", "b[0] += 2\nn = 1", "b = [a[0]]", "print(b, n)"],
        ["x = 1", "del x", "print('x' in globals())"],
        ["x = 1", "y = 2", "print(eval('x + y'))"],
        ["def f():\n    return k", "k = 1", "k = 2", "print(f())"],
        ["n = 0\ndef f():\n    global n\n    n += 1", "f()", "f()", "print(n)"],
        ["def f():\n    global n\n    n = 7", "f()", "print(n)"],
        ["a = []", "b = a", "def fill(c):\n    c.append(1)", "fill(b)", "print(a)"],
        ["def f(seen=[]):\n    seen.append(1)\n    return len(seen)", "f()", "print(f())"],
        ["class A:\n    n = 0", "A.n += 1", "setattr(A, 'n', A.n * 5)", "print(A.n)"],
        ["import numpy as np\nG = np.ones(2)", "H = G[:1]", "H *= 3", "print(G)"],
        ["import numpy as np\nr = np.random.default_rng(0)", "r.random()", "print(r.random())"],
        ["import numpy as np\nnp.random.seed(1)", "np.random.rand()", "print(np.random.rand())"],
        ["from random import random, seed\nseed(1)", "random()", "print(random())"],
        ["it = iter(range(9))", "next(it)", "print(next(it))"],
        ["from math import *", "print(sqrt(4))"],
        ["import math as m", "m = 3", "print(m)"],
        ["m = 3", "import math as m", "print(m.pi)"],
        ["try:\n    import math as m\nexcept ImportError:\n    m = None", "print(m.pi)"],
    ],
)
def test_a_cell_gives_what_run_all_gives_however_often_it_runs(sources):
    page = Page(*sources)
    assert [page.run(-1), page.run(-1)] == 2 * [run_all(sources)]


START = "import numpy as np\na, b, n, rng = [0], [1], 0, np.random.default_rng(0)"
FUNCTIONS = "def f():\n    a.append(n)\ndef g(x):\n    x[0] += 1\n    return x"
LINES = [
    *["n += 1", "n = len(a)", "a = [n]", "b = a", "a = list(b)", "b = [a[0]]", "a, b = b, a"],
    *["f()", "g(a);", "b = g(b)", "a.append(7)", "b[0] += 2", "n = int(rng.integers(99))"],
    *["print(a)", "print(b)", "print(n)", "print(a is b)", "if n % 2:\n    a = [5]"],
    *["def f():\n    global n\n    n += b[0]", "def f():\n    g(b)", "c = {'k': a}\ng(c['k']);"],
]
sources = st.lists(st.sampled_from(LINES), min_size=1, max_size=2).map("\n".join)
moves = st.lists(st.tuples(st.integers(2, 8), st.none() | sources), min_size=4, max_size=12)


@settings(max_examples=200, phases=[Phase.generate])
@given(st.lists(sources, min_size=6, max_size=6), moves)
def test_any_order_of_edits_and_runs_gives_what_run_all_gives(start, moves):
    page = Page(START, FUNCTIONS, *start, "print(a, b, n)")
    for k, source in [*moves, (8, None)]:
        if source:
            page.sources[k] = source
        else:
            assert page.run(k) == run_all(page.sources[: k + 1]), page.sources


def test_an_experiment_runs_once_however_its_table_is_changed():
    page = Page("#book\ndata = [1, 2]", "#book\nfound = [2 * x for x in data]", "print(found)")
    assert page.run(2) == "[2, 4]" and page.ran == [0, 1, 2]
    page.sources[2] = "print(sum(found))"
    assert page.run(2) == "6" and page.ran == [2]


def test_a_change_in_place_above_an_experiment_does_not_make_it_run_every_time():
    page = Page("data = [1]", "data.append(2)", "found = sum(data)", "print(found)")
    assert page.run(3) == page.run(3) == "3" and page.ran == [3]


def test_an_exercise_has_an_experiments_imports_and_data_without_running_it():
    experiment = "import math\nfor t in data:\n    raise TimeoutError"
    exercise = "for t in data:\n    print(math.sqrt(t))"
    page = Page("#book\ndata = [4]", experiment, exercise, roles={2: "exercise"})
    assert page.run(2) == "2.0" and page.ran == [0, 2]


def test_only_a_failure_that_matters_blocks_a_cell():
    page = Page("data = [4]", "print(data[9])", "x = = 1", "print(data)", "print(x)")
    assert page.run(3) == "[4]"
    with pytest.raises(Blocked, match="2"):
        page.run(4)


def test_a_cell_that_failed_halfway_leaves_no_trace():
    page = Page("data = []", "print(data)", "(lambda x: x.append(1))(data)\n1 / 0")
    with suppress(ZeroDivisionError):
        page.run(2)
    assert page.run(1) == "[]"


def test_a_version_changes_with_what_a_cell_needs_and_nothing_else():
    def version(*sources):
        page = Page(*sources, "print(m.sqrt(x))")
        return page.session.plan(page.cells).versions[-1]

    usual = version("import math as m", "x = 1", "y = 1")
    assert usual == version("import math as m, sys", "x = 1", "y = 2")
    assert usual != version("import cmath as m", "x = 1", "y = 1")
    assert usual != version("import math as m", "x = 2", "y = 1")
