"""Find a built site's pages and figures, and use them in a browser as a reader would."""

import json
import os
import re
from copy import copy
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

SITE = Path(os.environ.get("MINIGRAD_SITE", Path(__file__).parents[1] / "_build/html")).resolve()
HOME, CHAPTER = "book/index.html", "book/01-gradient-descent.html"
PATIENCE = 90_000  # milliseconds: only a hang should fail, never a busy machine
expect.set_options(timeout=PATIENCE)

# Keep what the page asks of its workers, and what they answer.
SPY = """
window.workers = 0;
window.exchanges = [];
window.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    workers += 1;
    this.addEventListener("message", ({ data }) => {
      if (data.answer) exchanges.at(-1).answer = data.answer;
    });
  }
  postMessage(request) {
    exchanges.push({ request });
    super.postMessage(request);
  }
};
"""


def pages():
    return sorted(path.relative_to(SITE).as_posix() for path in SITE.glob("book/**/*.html"))


@cache
def specs(page):
    """Each figure's spec, by the figure's id."""
    pattern = r'<figure class="live" id="([^"]+)".*?"application/json">(.*?)</script></figure>'
    found = re.findall(pattern, (SITE / page).read_text("utf-8"), re.DOTALL)
    return {name: json.loads(spec) for name, spec in found}


@cache
def cells(page):
    """The page's cells, as the build describes them to its script."""
    found = re.search(r'id="sheet">(.*?)</script>', (SITE / page).read_text("utf-8"), re.DOTALL)
    return json.loads(found[1])["cells"] if found else []


class Reader:
    """A tab that can reach only loopback. `problems` holds its errors and stray requests."""

    def __init__(self, browser, address, spy=True, **options):
        self.address, self.problems = address, []
        self.context = browser.new_context(**{"reduced_motion": "reduce", **options})
        self.context.set_default_timeout(PATIENCE)
        self.context.route(re.compile(r"^(https?|wss?)://(?!127\.0\.0\.1:)"), self._refuse)
        if spy:
            self.context.add_init_script(SPY)
        self.context.on("console", self._log)
        self.context.on("weberror", lambda event: self.problems.append(str(event.error)))
        self.context.on("response", self._check)
        self.page = self.context.new_page()

    def _refuse(self, route):
        self.problems.append(f"asked for {route.request.url}")
        route.abort()

    def _log(self, message):
        if message.type == "error":
            self.problems.append(message.text)

    def _check(self, response):
        if response.status >= 400:
            self.problems.append(f"{response.status} for {urlsplit(response.url).path}")

    def close(self):
        self.context.close()

    def open(self, page):
        self.page.goto(self.address + page)
        self.page.evaluate("Promise.all([document.fonts.ready, window.MathJax?.startup.promise])")
        return self

    def hold(self, pattern):
        """Keep matching downloads waiting, until the function that this returns is called."""
        held = []
        self.context.route(pattern, lambda route: held.append(route))

        def release():
            while not held:
                self.page.wait_for_timeout(20)
            for route in held:
                route.continue_()

        return release

    def python_is(self, state):
        expect(self.page.locator("html")).to_have_attribute("data-python", state)

    def unfold(self):
        self.page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")

    def figure(self, name):
        return LiveFigure(self.page.locator(f"[id='{name}']"))

    def exercise(self, index=0):
        return Cell(self.page.locator(".tag_exercise").nth(index))

    def cell(self, name):
        """By its id in the notebook."""
        return Cell(self.page.locator(f"[id='in-{name}']"))

    def cell_with(self, code):
        """The first of the book's cells that holds this code."""
        page = urlsplit(self.page.url).path.removeprefix(urlsplit(self.address).path)
        return self.cell(next(c["id"] for c in cells(page) if code in c["source"]))

    def press(self, words):
        self.page.get_by_role("button", name=words, exact=True).first.click()

    def download(self, words):
        with self.page.expect_download() as download:
            self.page.get_by_text(words, exact=True).first.click()
        return download.value

    def upload(self, words, path):
        """Choose a file, and give the notice that follows."""
        self.page.evaluate("document.querySelector('.notice')?.remove()")
        with self.page.expect_file_chooser() as chooser:
            self.press(words)
        chooser.value.set_files(path)
        return self.page.locator(".notice").inner_text()

    def second_tab(self):
        other = copy(self)
        other.page = self.context.new_page()
        return other


class LiveFigure:
    def __init__(self, element):
        self.element, self.page = element, element.page
        self.node = element.element_handle()  # a locator searches the whole page at every use

    def input(self, name):
        return self.element.locator(f"[name='{name}']")

    def press(self, words):
        self.element.get_by_role("button", name=words).click()

    def reset(self):
        self.node.evaluate(
            "figure => figure.querySelector('.tools > button > .reset').parentNode.click()"
        )

    def set(self, name, control, value):
        """Move a control, much faster than a click can. A point can go only to a corner."""
        match control["kind"]:
            case "slider":
                positions = {name: control["values"].index(value)}
            case "point":
                corner = zip("xy", value, strict=True)
                positions = {f"{name}.{k}": 100 * control[k].index(at) for k, at in corner}
            case _:
                positions = {name: value}
        self.node.evaluate(
            """(figure, positions) => {
              for (const [name, value] of Object.entries(positions)) {
                const inputs = [...figure.querySelectorAll(`[name="${name}"]`)];
                const input = inputs.find(x => x.type !== "radio" || x.value === value);
                if (["radio", "checkbox"].includes(input.type)) input.checked = value !== false;
                else input.value = value;
                for (const kind of ["input", "change"]) input.dispatchEvent(new Event(kind));
              }
            }""",
            positions,
        )

    def settle(self):
        self.node.evaluate(
            """async (figure, patience) => {
              const deadline = performance.now() + patience;
              while (figure.ariaBusy !== "false" || !figure.querySelector(".panel")) {
                if (performance.now() > deadline) throw new Error(`${figure.id} never settled`);
                await new Promise(resolve => setTimeout(resolve, 5));
              }
            }""",
            PATIENCE,
        )

    def drawing(self):
        """The SVG, once the figure has caught up with its controls."""
        self.settle()
        return self.node.evaluate("figure => figure.querySelector('.stage > svg').innerHTML")

    def error(self):
        return self.node.evaluate("figure => figure.querySelector('.error')?.textContent ?? ''")

    def exchanges(self):
        """This figure's requests so far, each with its answer."""
        found = self.node.evaluate(
            "({id}) => exchanges.filter(x => JSON.parse(x.request).figure === id"
            " && x.answer && !JSON.parse(x.answer).unknown)"
        )
        return [(json.loads(x["request"]), json.loads(x["answer"])) for x in found]


class Cell:
    def __init__(self, element):
        self.element = element
        self.editor, self.output = element.locator(".cm-content"), element.locator(".cell_output")
        self.verdict, self.old = element.locator(".verdict"), element.locator(".old")

    def press(self, words):
        self.element.get_by_role("button", name=words, exact=True).first.click()

    def touch(self):
        if not self.editor.count():
            self.element.locator(".touch button:has(.edit)").click()

    def text(self):
        """All of it: an editor keeps only its visible lines in the page."""
        self.touch()
        self.editor.press("ControlOrMeta+a")
        return self.editor.evaluate(
            """editor => {
              const clipboardData = new DataTransfer();
              editor.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true }));
              return clipboardData.getData("text/plain");
            }"""
        )

    def write(self, code):
        """Paste over what is there."""
        self.touch()
        self.editor.press("ControlOrMeta+a")
        self.editor.evaluate(
            """(editor, code) => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text/plain", code);
              editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
            }""",
            code,
        )

    def change(self, old, new):
        text = self.text()
        assert old in text
        self.write(text.replace(old, new))

    def add_below(self):
        self.touch()
        self.press("Add a cell")
        name = self.element.page.locator(".cell:has(.cm-focused)").get_attribute("id")
        return Cell(self.element.page.locator(f"[id='{name}']"))

    def start(self, code=None):
        if code is not None:
            self.write(code)
        if not self.element.locator("button.run").count():
            self.touch()
        self.element.locator("button.run").click()

    def result(self, patience=PATIENCE):
        """The output, or why the cell could not run."""
        expect(self.element).to_have_attribute("aria-busy", "false", timeout=patience)
        refusal = self.element.locator("> div > .failure:not(.cell_output *)").all_inner_texts()
        return "".join(refusal) or self.output.inner_text()

    def run(self, code=None):
        self.start(code)
        return self.result()
