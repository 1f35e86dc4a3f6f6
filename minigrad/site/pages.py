"""Turn what a notebook looks like in Jupyter into what it should look like as a page."""

import base64
import hashlib
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.util.osutil import relative_uri

# As printing.py writes it.
FIGURE = re.compile(
    r'<figure class="live"><img src="data:image/png;base64,(?P<png>[^"]*)"(?P<rest>.*)'
    r'(?P<script><script type="application/json">(?P<spec>.*)</script>)</figure>',
    re.DOTALL,
)


class JupyterAnchors(SphinxTransform):
    """Let links name a heading as Jupyter does (#The-ravine), as well as Sphinx (#the-ravine)."""

    default_priority = 700  # before quotes are curled and links are resolved

    def apply(self, **kwargs: Any) -> None:
        slugs = getattr(self.document, "myst_slugs", {})
        for section in self.document.findall(nodes.section):
            title = section[0].astext()
            anchor = title.replace(" ", "-")
            if anchor not in slugs and anchor not in section["ids"]:
                slugs[anchor] = (section.line, section["ids"][0], title)
                section["ids"].append(anchor)


class ListHeadings(SphinxTransform):
    """Let the contents show the open chapter's headings, and not only its title."""

    default_priority = 700

    def apply(self, **kwargs: Any) -> None:
        for contents in self.document.findall(addnodes.toctree):
            contents["titlesonly"] = False


class AnchorCells(SphinxTransform):
    """Give each code cell the id that `cells.for_build` chose for it."""

    default_priority = 700

    def apply(self, **kwargs: Any) -> None:
        for cell in self.document.findall(nodes.container):
            if cell.get("nb_element") == "cell_code":
                cell["ids"].append(cell["cell_metadata"]["anchor"])


class KeepPunctuation(SphinxTransform):
    """Browsers will break a line between a formula and its comma, unless the two are wrapped."""

    default_priority = 700

    def apply(self, **kwargs: Any) -> None:
        for formula in list(self.document.findall(nodes.math)):
            parent = formula.parent
            at = parent.index(formula)
            after = parent[at + 1] if at + 1 < len(parent) else None
            if isinstance(after, nodes.Text) and (found := re.match(r"[.,;:?!)]+", after)):
                pair = nodes.inline("", "", formula, nodes.Text(found[0]), classes=["unbroken"])
                parent[at : at + 2] = [pair, nodes.Text(after[found.end() :])]


def keep_bars(
    app: Sphinx, what: str, name: str, thing: Any, options: Any, lines: list[str]
) -> None:
    """A docstring's |g| is a size, which reStructuredText would read as a substitution."""
    for i, line in enumerate(lines):
        if not line.startswith((" ", ">>>", "...")):
            lines[i] = re.sub(r"(`[^`]*`|\\.)|\|", lambda found: found[1] or r"\|", line)


def place_figures(app: Sphinx, tree: nodes.document, docname: str) -> None:
    """Give each figure an id to link to, and move its still picture out of the page."""
    if app.builder.format != "html":
        return
    seen: Counter[str] = Counter()
    for node in list(tree.findall(nodes.raw)):
        if found := FIGURE.fullmatch(node.astext().strip()):
            name = json.loads(found["spec"])["name"].replace("<lambda>", "plot").replace("_", "-")
            seen[name] += 1
            anchor = f"figure-{name}" + (f"-{seen[name]}" if seen[name] > 1 else "")
            picture = _save(base64.b64decode(found["png"]), Path(app.outdir))
            source = relative_uri(app.builder.get_target_uri(docname), picture)
            script = found["script"] if app.config.html_context["live"] else ""
            markup = (
                f'<figure class="live" id="{anchor}"><img loading="lazy" src="{source}"'
                f"{found['rest']}{script}</figure>"
            )
            node.replace_self(nodes.raw("", markup, format="html"))


def _save(png: bytes, site: Path) -> str:
    name = f"_images/{hashlib.sha256(png).hexdigest()[:16]}.png"
    (site / name).parent.mkdir(parents=True, exist_ok=True)
    (site / name).write_bytes(png)
    return name
