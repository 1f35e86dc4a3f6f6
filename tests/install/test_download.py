"""A notebook downloaded from the served site, in a new environment that has only Jupyter."""

import nbformat
import pytest
from browser import chromium, missing, serve
from install.environment import Environment
from reader import SITE, Reader


@pytest.fixture(scope="module")
def address():
    if not (SITE / "_static/live/main.js").exists():
        missing(f"{SITE} holds no site with live figures. Install Node.js, and run `make site`.")
    with serve(SITE) as url:
        yield url


def run_all(env, name):
    """The outputs of Run All, which goes on after an error."""
    env.run("jupyter", "execute", "--inplace", "--allow-errors", name)
    cells = nbformat.read(env.folder / name, as_version=4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def test_a_download_installs_what_it_needs_and_leads_back_to_the_site(address, tmp_path):
    with chromium() as browser:
        reader = Reader(browser, address).open("book/08-adam.html")
        reader.download("Download the notebook").save_as(tmp_path / "chapter.ipynb")
        reader.open("book/assignments/a3-adam.html")
        reader.cell_with("a3-adam/gradient-descent").change(
            "raise NotImplementedError()", "return w"
        )
        reader.download("Download my notebook").save_as(tmp_path / "a3.ipynb")
    env = Environment(tmp_path, "ipykernel", "nbclient")

    # Where the site cannot be reached, the first cell says so.
    text = (tmp_path / "a3.ipynb").read_text("utf-8")
    (tmp_path / "lost.ipynb").write_text(text.replace(address, f"{address}gone/"), "utf-8")
    first = next(output for output in run_all(env, "lost.ipynb") if "evalue" in output)
    assert f"Could not install from {address}gone/" in first.evalue

    outputs = run_all(env, "chapter.ipynb")
    assert [output for output in outputs if output.output_type == "error"] == []
    printed = "".join(output.get("text", "") for output in outputs)
    assert "○ adam: not attempted yet" in printed
    assert "✓" not in printed and "steps the wrong way" not in printed
    widgets = [o.data for o in outputs if any("widget" in kind for kind in o.get("data", {}))]
    assert len(widgets) == 4 and not any("text/html" in data for data in widgets)

    [error] = [output for output in run_all(env, "a3.ipynb") if output.output_type == "error"]
    assert f"{address}book/01-gradient-descent.html#" in error.traceback[-1]
