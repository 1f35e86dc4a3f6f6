"""The site around the figures: what it publishes, its links, search, themes and print."""

import re
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import nbformat
import pytest
from bs4 import BeautifulSoup
from course.classroom import CLONE
from playwright.sync_api import expect
from reader import CHAPTER, HOME, pages

from minigrad.course.assignment import load, names

SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS).*?END \1", re.DOTALL)


@pytest.fixture
def reader(visit):
    reader = visit()
    reader.hold("**/pyodide.asm.wasm")  # nothing here needs Python
    return reader


def test_only_the_book_is_published(site):
    folders = {path.name for path in site.iterdir() if path.is_dir()}
    assert folders <= {"book", "_images", "_static", "_downloads"}
    for path in site.rglob("*.ipynb"):
        assert list(site.glob(f"book/**/{path.stem}.html"))
        assert "BEGIN SOLUTION" not in path.read_text("utf-8")
    assert "minigrad/tensor.py" in ZipFile(site / "_static/live/minigrad.zip").namelist()


@pytest.mark.parametrize("name", names(CLONE))
def test_no_solution_or_hidden_test_reaches_the_site(site, name):
    files = [path for path in site.rglob("*") if path.suffix in (".html", ".ipynb", ".js")]
    texts = [path.read_text("utf-8") for path in files if "mathjax" not in path.parts]
    for archive in map(ZipFile, [site / "_static/live/minigrad.zip", *site.rglob("minigrad*.whl")]):
        texts += [archive.read(member).decode() for member in archive.namelist()]
    # By their words alone, however the page has escaped or coloured them.
    words = " ".join(
        re.findall(r"[A-Za-z_]\w+", re.sub(r"<[^<>\n]*>|\\n|\\u....|&\w+;", " ", " ".join(texts)))
    )
    parts = [part.source for part in load(CLONE, name).parts]
    regions = [found[0] for part in parts for found in SECRET.finditer(part)]
    secrets = [" ".join(re.findall(r"[A-Za-z_]\w+", x)[3:-3]) for x in regions]
    assert [x for x in secrets if len(x) > 150 and x in words] == []
    public = " ".join(re.findall(r"[A-Za-z_]\w+", parts[0].split("\n")[0]))
    assert public in words and sum(len(x) > 150 for x in secrets) >= 3  # the search can find things


def test_every_link_within_the_site_leads_somewhere(site):
    soups = {
        site / page: BeautifulSoup((site / page).read_text("utf-8"), "html.parser")
        for page in pages()
    }
    ids = {path: {tag["id"] for tag in soup.find_all(id=True)} for path, soup in soups.items()}
    broken = []
    for path, soup in soups.items():
        for url in [urlsplit(link["href"]) for link in soup.find_all("a", href=True)]:
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            there = not url.fragment or unquote(url.fragment) in ids.get(target, ())
            if not url.scheme and not (target.exists() and there):
                broken.append(f"{path.name}: {url.geturl()}")
        if soup.select(".cell"):
            assert soup.select_one("a[download]")["href"] == f"{path.stem}.ipynb"
    assert broken == []


def test_a_notebook_downloads(reader):
    with reader.open(CHAPTER).page.expect_download() as download:
        reader.page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "01-gradient-descent.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert (
        "# Gradient descent" in text and f"]({reader.address}book/02-backpropagation.html)" in text
    )
    assert "<!-- claims" not in text and ".invalid" not in text and ".ipynb" not in text


def test_the_list_of_assignments_gives_notebooks_that_know_their_site(reader):
    download = reader.open("book/assignments/index.html").download("Download")
    assert f'= "{reader.address}"' in nbformat.read(download.path(), 4).cells[0].source


def test_the_root_leads_to_the_landing_page_with_its_highlighted_source(reader):
    reader.page.goto(reader.address)
    reader.page.wait_for_url(reader.address + HOME)
    expect(reader.page.locator(".cell_output .highlight .nf").first).to_have_text("adam")


def test_search_finds_a_chapter(reader):
    box = reader.open(HOME).page.get_by_role("searchbox")
    box.fill("penguins flipper")
    box.press("Enter")
    result = reader.page.locator("ul.search li", has=reader.page.locator("a[href*='/01-']")).first
    expect(result.locator(".context")).to_contain_text(re.compile("penguin|flipper", re.I))
    result.get_by_role("link").click()
    expect(reader.page.locator("h1")).to_contain_text("Gradient descent")
    assert reader.problems == []


def test_the_theme_is_remembered_and_print_is_light_and_plain(reader):
    page, dark, light = reader.open(CHAPTER).page, "rgb(20, 24, 30)", "rgb(255, 255, 255)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.get_by_role("button", name="Dark theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", light)
    expect(page.locator(".stage > svg").first).to_be_visible()
    assert page.locator(":is(button, nav, details):visible").count() == 0


def test_one_click_opens_a_solutions_words_and_code(reader):
    solution = reader.open(CHAPTER).page.locator("details:has(.tag_solution)").first
    expect(solution.locator("pre").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre").first).to_be_visible()


def test_on_a_phone_the_contents_open_from_a_button(reader):
    reader.page.set_viewport_size({"width": 360, "height": 700})
    contents = reader.open(HOME).page.get_by_role("navigation", name="Contents")
    expect(contents).to_be_hidden()
    reader.page.get_by_role("button", name="Contents").click()
    expect(contents).to_be_visible()
    reader.page.keyboard.press("Escape")
    expect(contents).to_be_hidden()
    reader.page.keyboard.press("Enter")  # the button has the focus again
    contents.get_by_role("link", name="1 Gradient descent").first.click()
    reader.page.wait_for_url(reader.address + CHAPTER)
