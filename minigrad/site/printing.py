"""How a figure shows while the site is built: a picture, with the JSON that brings it to life."""

import json

from IPython.display import display

from ..lab import screen
from ..lab.figure import Figure
from ..lab.views.picture import png
from ..lab.views.still import markup

# The cell that the build puts before a notebook's own.
START = f"__import__('{__name__}').site.printing.start()"


class Page(screen.Notebook):
    def figure(self, figure: Figure) -> None:
        display({"text/html": live_markup(figure), "text/plain": figure.alt}, raw=True)


def live_markup(figure: Figure) -> str:
    spec = figure.spec()
    data = json.dumps(spec, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    script = f'<script type="application/json">{data}</script>'
    return markup(figure, spec["scene"], png(spec["scene"]), 'class="live"', script)


def start() -> None:
    screen.current = Page()
