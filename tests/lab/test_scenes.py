import io
import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from minigrad.lab import datasets
from minigrad.lab.controls import Slider
from minigrad.lab.figure import Figure
from minigrad.lab.landscapes import BANANA, BOWL, RAVINE
from minigrad.lab.scene import Axis, Panel, Scene, bars, heat, line, points
from minigrad.lab.travel import pack, unpack
from minigrad.lab.views.notebook import Player
from minigrad.lab.views.picture import png
from minigrad.site.printing import live_markup


@given(st.lists(st.floats(), max_size=5), st.booleans())
def test_any_numbers_give_json_and_a_picture(values, log):
    marks = [mark(range(len(values)), values) for mark in (line, points, bars)]
    scene = Scene([Panel(marks, "x", Axis("y", log=log))]).data()
    assert png(json.loads(json.dumps(scene, allow_nan=False))).startswith(b"\x89PNG")


def test_row_0_of_a_heat_map_is_at_the_bottom():
    cells = heat([[0.0], [1.0]], (0, 1), (0, 1), Axis("z", (0, 1)))
    scene = Scene([Panel([cells], Axis("x", (0, 1)), Axis("y", (0, 1)))]).data()
    picture = Image.open(io.BytesIO(png(scene))).convert("L")
    assert picture.getpixel((600, 100)) < 60 and picture.getpixel((600, 350)) > 200


def test_inputs_travel_whole():
    inputs = {1: (np.array([1, 2]), np.array([[0.5, np.nan]])), "a": [np.inf, None, "text"]}
    assert repr(unpack(json.loads(json.dumps(pack(inputs), allow_nan=False)))) == repr(inputs)


def moving(n):
    if n == 4:
        raise ValueError("<b>four</b>")
    return Scene([Panel([line(range(n), range(n), trace=True)])], note=[f"<{i}>" for i in range(n)])


FIGURE = Figure(moving, "</script><i>", '"alt"', {"n": Slider("n", 3, [2, 3, 4])})


def test_words_stay_words_in_the_page():
    html = live_markup(FIGURE)
    assert html.count("</script>") == 1 and "<i>" not in html
    assert json.loads(re.search('json">(.*)</script>', html)[1])["caption"] == "</script><i>"


def test_widgets_redraw_and_report_errors():
    player = Player(FIGURE, FIGURE.scene(), b"")
    player.step.value = 0
    assert player.image.value == png(FIGURE.scene(), 0) and "&lt;0&gt;" in player.note.value
    player.inputs["n"][0].value = 2
    assert player.image.value == png(FIGURE.scene(n=2), 1)
    with pytest.raises(ValueError, match="four"):
        player.inputs["n"][0].value = 4
    assert "&lt;b&gt;four" in player.note.value


@pytest.mark.parametrize("landscape", [BOWL, RAVINE, BANANA])
def test_a_landscapes_shortcuts_agree_with_its_loss(landscape):
    w, h = np.array([[0.3, -0.8], [2.0, 0.4]]), 1e-6 * np.eye(2)[:, None]
    slopes = (landscape.loss(w + h) - landscape.loss(w - h)).T / 2e-6
    np.testing.assert_allclose(landscape.gradient(w), slopes, rtol=1e-6)
    least = landscape.loss(np.array(landscape.minimum))
    np.testing.assert_allclose(landscape.excess(w), landscape.loss(w) - least)


def test_a_dataset_is_whole_however_an_earlier_copy_was_treated():
    for load, shape in [(datasets.penguins, (342,)), (datasets.digits, (1437, 64))]:
        load()[0][...] = 0
        assert load()[0].shape == shape and load()[0].any()
