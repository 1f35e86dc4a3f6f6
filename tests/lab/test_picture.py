"""The matplotlib view: each kind of mark leaves its colour where its data says, and only there."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from minigrad.lab.scene import Axis, Panel, Scene, marks
from minigrad.lab.views.canvas import INK
from minigrad.lab.views.draw import DRAW
from minigrad.lab.views.picture import png

UNIT = Axis("", (0, 1), ticks=[])
RUST = {"color": "rust", "opacity": 1}


def pixels(items, step=None, x=UNIT, y=UNIT, **panel):
    picture = png(Scene([Panel(items, x, y, **panel)]).data(), step)
    return np.asarray(Image.open(io.BytesIO(picture)), float) / 255


def inked(items, **how):
    """Where marks change the picture, as (x, y) from 0 to 1 across the panel's frame."""
    blank = pixels([], **how)
    filled = pixels([marks.bars(0.5, 1, width=1)])
    rows, columns = np.nonzero(abs(filled - pixels([])).max(axis=2) > 0.1)
    top, bottom, left, right = rows.min(), rows.max(), columns.min(), columns.max()
    rows, columns = np.nonzero(abs(pixels(items, **how) - blank).max(axis=2) > 0.1)
    assert rows.size, "nothing was drawn"
    return np.column_stack([(columns - left) / (right - left), (bottom - rows) / (bottom - top)])


def has(ink, x, y):
    return np.hypot(*(ink - (x, y)).T).min() < 0.012


def cone(x, y):
    grid = np.linspace(0, 1, 41)
    return np.hypot(grid - x, grid[:, None] - y)


# Each mark, the box that it fills (left, bottom, right, top), a place on it and a place off it.
MARKS = {
    "line": (
        marks.line([0.1, 0.5, 0.8], [0.2, 0.9, 0.3], **RUST),
        (0.1, 0.2, 0.8, 0.9),
        (0.3, 0.55),
        (0.45, 0.25),
    ),
    "points": (
        marks.points([0.2, 0.7], [0.6, 0.1], **RUST),
        (0.2, 0.1, 0.7, 0.6),
        (0.7, 0.1),
        (0.45, 0.35),
    ),
    "bars": (
        marks.bars([0.2, 0.6], [0.4, 0.8], width=0.2, base=0.1, **RUST),
        (0.1, 0.1, 0.7, 0.8),
        (0.6, 0.7),
        (0.2, 0.7),
    ),
    "band": (
        marks.band([0.1, 0.7], [0.1, 0.5], [0.3, 0.9], **RUST),
        (0.1, 0.1, 0.7, 0.9),
        (0.4, 0.45),
        (0.6, 0.2),
    ),
    "arrows": (
        marks.arrows(0.2, 0.7, 0.8, 0.3, **RUST),
        (0.2, 0.3, 0.8, 0.7),
        (0.5, 0.5),
        (0.3, 0.3),
    ),
    "text": (
        marks.text([0.3, 0.6], [0.8, 0.4], "#", size=9, **RUST),
        (0.3, 0.4, 0.6, 0.8),
        (0.3, 0.8),
        (0.3, 0.4),
    ),
    "guide": (marks.guide(y=0.3, **RUST), (0, 0.3, 1, 0.3), (0.5, 0.3), (0.3, 0.5)),
    "contours": (
        marks.contours(cone(0.4, 0.6), (0, 1), (0, 1), [0.2]),
        (0.2, 0.4, 0.6, 0.8),
        (0.6, 0.6),
        (0.4, 0.6),
    ),
}


def test_every_kind_is_covered():
    assert {*MARKS, "heat"} == set(DRAW)


@pytest.mark.parametrize("kind", MARKS)
def test_a_mark_is_drawn_where_its_data_says(kind):
    mark, box, on, off = MARKS[kind]
    ink = inked([mark])
    assert [*ink.min(axis=0), *ink.max(axis=0)] == pytest.approx(box, abs=0.02)
    assert has(ink, *on) and not has(ink, *off)


@pytest.mark.parametrize("kind", ["line", "points", "bars", "band", "arrows", "guide"])
def test_a_mark_has_its_colour(kind):
    assert abs(pixels([MARKS[kind][0]]) - to_rgb(INK["rust"])).max(axis=2).min() < 0.1


def test_an_arrow_has_its_head_at_the_far_end():
    ink = inked([marks.arrows(0.2, 0.5, 0.8, 0.5)])
    tail, head = (np.ptp(ink[abs(ink[:, 0] - x) < 0.02, 1]) for x in (0.2, 0.8))
    assert head > 2 * tail


def test_a_log_axis_spaces_powers_of_ten_evenly():
    ink = inked([marks.points(0.5, 10)], y=Axis("", (1, 1e4), log=True, ticks=[]))
    assert ink.mean(axis=0) == pytest.approx((0.5, 0.25), abs=0.01)


def test_a_line_breaks_at_nan_and_stops_at_the_frame():
    ink = inked([marks.line([0.1, 0.3, np.nan, 0.6, 5], [0.5] * 5)])
    assert has(ink, 0.2, 0.5) and not has(ink, 0.45, 0.5)
    assert ink[:, 0].max() == pytest.approx(1, abs=0.005)


def test_marks_follow_the_step():
    trace = [marks.line([0.1, 0.5, 0.9], [0.5] * 3, trace=True)]
    assert inked(trace, step=1)[:, 0].max() == pytest.approx(0.5, abs=0.02)
    frames = [marks.points([[0.2], [0.7]], [[0.5], [0.5]], frames=True)]
    assert inked(frames, step=1)[:, 0].min() == pytest.approx(0.7, abs=0.02)


@pytest.mark.parametrize(
    "picture",
    [
        lambda words: pixels([marks.text(0.5, 0.5, words)]),
        lambda words: pixels([marks.points(0.5, 0.5, label=words, color="teal")]),
        lambda words: pixels([], title=words),
        lambda words: pixels([], x=Axis(words, (0, 1))),
        lambda words: pixels([], y=Axis(words, (0, 1))),
        lambda words: pixels([], x=Axis("", (0, 1), ticks={0.5: words})),
        lambda words: pixels([], y=Axis("", (0, 1), ticks={0.5: words})),
    ],
    ids=["text", "legend", "title", "x label", "y label", "x ticks", "y ticks"],
)
def test_words_are_drawn(picture):
    assert not np.array_equal(picture("loss"), picture("step"))
