"""The package as a stranger gets it: in a new environment, away from the checkout."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import pytest
from browser import missing
from install.environment import Environment, run

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(params=["wheel", "git"])
def source(request, wheel):
    if request.param == "wheel":
        return wheel.as_uri()
    if not shutil.which("git") or not (ROOT / ".git").exists():
        missing("Installing from a git URL needs git, and a clone.")
    return ROOT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host


def test_the_wheel_holds_no_solutions(wheel):
    with zipfile.ZipFile(wheel) as archive:
        for name in archive.namelist():
            assert "assignments/source" not in name and "node_modules" not in name
            if name.endswith(".ipynb"):
                assert not re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)", archive.read(name)), name


def test_the_plain_install_is_the_engine_and_numpy(source, tmp_path):
    env = Environment(tmp_path, f"minigrad-book @ {source}")
    installed = {p["name"] for p in json.loads(env.run("pip", "list", "--format=json").stdout)}
    assert installed - {"pip", "setuptools"} == {"minigrad-book", "numpy"}
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)
    assert float(env.run("python", "-c", example[1]).stdout.split()[-1].rstrip("%")) >= 96
    env.run("minigrad", "new", "copy")
    for extra, *command in [("book", "build", "copy"), ("course", "grade", "a", ".", "--out", "g")]:
        [line] = env.run("minigrad", *command, check=False).stderr.splitlines()
        assert f"extra '{extra}'" in line


def test_the_book_runs_builds_and_is_served(source, tmp_path):
    env, name = Environment(tmp_path, f"minigrad-book[book] @ {source}"), "mon cours d'été"
    env.run("minigrad", "new", name)
    book = tmp_path / name
    env.run("jupyter", "execute", book / "book" / "08-adam.ipynb")
    if source.startswith("git"):  # the wheel's case builds every page
        (book / "_toc.yml").write_text("format: jb-book\nroot: book/short\n")
        chapter = json.loads((book / "book" / "01-gradient-descent.ipynb").read_text("utf-8"))
        chapter["cells"] = [c for c in chapter["cells"] if "](" not in "".join(c["source"])]
        (book / "book" / "short.ipynb").write_text(json.dumps(chapter))
    command = [env.bin / "minigrad", "serve", name, "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stdout if line.startswith("Read the book"))
            assert urllib.request.urlopen(re.search(r"http\S+", said)[0]).status == 200
        finally:
            server.terminate()
    assert list((book / "_build" / "html").rglob("pyodide.asm.wasm"))


def test_the_engine_passes_on_the_oldest_numpy(wheel, tmp_path):
    [numpy] = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    env = Environment(tmp_path, wheel, numpy.replace(">=", "=="), "pytest", "hypothesis")
    shutil.copytree(ROOT / "tests", tmp_path / "tests")
    options = ["-W", "error::RuntimeWarning", "-o", "pythonpath=tests", "--rootdir=."]
    env.run("pytest", *options, "tests/engine", "tests/optim")
