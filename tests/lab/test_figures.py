"""Every figure that needs no results from a notebook, at both ends of each control.

The others are found in the built site, by tests/site.
"""

import importlib
import inspect
import io
import json
import pkgutil

import numpy as np
import pytest
from PIL import Image

from minigrad import Tensor, nn, optim
from minigrad.lab import figures
from minigrad.lab.figure import Figure, from_spec
from minigrad.lab.travel import pack, unpack
from minigrad.lab.views.picture import png


def stands_alone(figure):
    parameters = inspect.signature(figure.function).parameters.values()
    return all(p.name in figure.controls or p.default is not p.empty for p in parameters)


FIGURES = {
    f"{module.name}.{name}": figure
    for module in pkgutil.iter_modules(figures.__path__)
    for name, figure in vars(importlib.import_module(f"{figures.__name__}.{module.name}")).items()
    if isinstance(figure, Figure) and stands_alone(figure)
}
every_figure = pytest.mark.parametrize("figure", FIGURES.values(), ids=FIGURES)


def shows_data(panel):
    """Whether some mark other than a guide or the contours has a point inside the frame."""
    for mark in panel["marks"]:
        if mark["kind"] == "heat":
            return True
        if mark["kind"] not in ("guide", "contours"):
            x, y = np.array(mark["x"], float), np.array(mark["y"], float)
            (left, right), (low, high) = panel["x"]["limits"], panel["y"]["limits"]
            if (
                (left <= x) & (x <= right) & ((mark["kind"] == "bars") | (low <= y) & (y <= high))
            ).any():
                return True
    return False


@every_figure
def test_draws_at_both_ends_of_each_control(figure):
    ends = {name: control.ends() for name, control in figure.controls.items()}
    corners = [{name: values[i] for name, values in ends.items()} for i in (0, -1)]
    for name, values in ends.items():
        scenes = [figure.scene(**{name: value}) for value in values]
        assert len({json.dumps(scene, allow_nan=False) for scene in scenes}) > 1, name
        for scene, value in zip(scenes, values, strict=True):
            assert all(map(shows_data, scene["panels"])), f"a blank panel at {name} = {value}"
            assert np.asarray(Image.open(io.BytesIO(png(scene)))).std() > 0
    for values in corners:
        assert png(figure.scene(**values), step=0)


@every_figure
def test_is_labelled_and_can_be_made_again_from_its_json(figure):
    spec = json.loads(json.dumps(figure.spec(), allow_nan=False))
    assert len(spec["caption"]) > 40 and len(spec["alt"]) > 40
    assert from_spec(spec).scene() == figure.scene()


def test_a_figures_controls_and_curves_follow_a_changed_experiment():
    from minigrad.lab.figures.ch07_bias_correction import ablation

    versions, beta2s = ("corrected", "uncorrected"), (0.9, 0.95)
    losses = {(v, 0.5, b): np.ones((3, 1, 2)) for v in versions for b in beta2s}
    figure = ablation.given(rates=np.array([0.01, 0.1, 1]), losses=losses)
    assert figure.controls["beta1"].options == ["0.5"] and figure.controls["epoch"].value == 2
    labels = {entry["label"] for entry in from_spec(figure.spec()).scene()["legend"]}
    assert {"β2 = 0.9", "β2 = 0.95"} <= labels


def test_a_diverging_run_leaves_the_frame_and_is_called_diverging():
    scene = FIGURES["ch01_gradient_descent.ravine"].scene(lr=1.0)
    [path] = [mark for mark in scene["panels"][0]["marks"] if mark["kind"] == "line"]
    assert scene["notes"] == ["Gradient descent diverges."]
    assert abs(path["y"][0]) < 1 < abs(path["y"][1]) < 1000 and path["y"][-1] is None


def test_a_readers_rule_travels_as_source_and_joins_the_race():
    def my_rule(w, g, m, t, lr, beta=0.5):
        m = beta * m + np.sign(g)
        return w - lr * m, m

    figure = FIGURES["ch01_gradient_descent.step_size"].given(rule=my_rule, lr=0.25)
    scene = from_spec(json.loads(json.dumps(figure.spec()))).scene()
    [path] = [mark for mark in scene["panels"][0]["marks"] if mark["label"] == "Your rule"]
    assert path["x"][:3] == [1, 1.25, 1.625]


def typed_rule(w: np.ndarray, g: "Anything", s, t: int, lr: float) -> tuple:  # noqa: F821
    s = s + (g * g).sum()
    return w - lr * g / np.sqrt(s), s


@pytest.mark.parametrize(
    "optimizer",
    [
        *(getattr(optim, name) for name in optim.rules.__all__),
        nn.powerprop.power_adam_at(3),
        optim.from_rule(typed_rule, lr=0.5, start={"s": 7.0}),
        optim.from_rule(optim.rules.adamw, lr=0.1, betas=(0.5, 0.6), eps=1e-3, weight_decay=0.2),
    ],
)
def test_an_optimizer_takes_the_same_steps_after_its_journey_to_the_page(optimizer):
    def end(optimizer):
        w = Tensor([[1.0, -2.0], [0.5, 3.0]], requires_grad=True)
        opt = optimizer([w], lr=0.1)
        for _ in range(4):
            w.grad = np.sin(w.data)
            opt.step()
        return w.data.tolist()

    assert end(unpack(json.loads(json.dumps(pack(optimizer))))) == end(optimizer)
