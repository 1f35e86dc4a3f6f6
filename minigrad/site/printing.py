"""How a figure shows while the site is built: a picture, with the JSON that brings it to life."""

import json
from typing import Any

from IPython.display import display

from ..lab import screen
from ..lab.views.picture import png
from ..lab.views.still import markup

# The cell that the build puts before a notebook's own.
START = f"__import__('{__name__}').site.printing.start()"


class Page(screen.Notebook):
    def figure(self, figure: Any) -> None:
        spec = figure.spec()
        data = json.dumps(spec, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
        script = f'<script type="application/json">{data}</script>'
        page = markup(figure, spec["scene"], png(spec["scene"]), 'class="live"', script)
        display({"text/html": page, "text/plain": figure.alt}, raw=True)


def start() -> None:
    screen.current = Page()
