"""Chapter 11: why is L2 not weight decay?"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import optim
from ...arrays import Array
from ..controls import Choice, Slider, linear, logarithmic
from ..figure import figure
from ..landscapes import RAVINE
from ..racing import YOURS, map_panel, path_marks, start_control
from ..runs import follow, remembered, run, run_yours
from ..scene import Axis, Panel, Scene, guide, heat, line, points, text
from ..scene.axes import number
from ..tuning import nearest


def sgd_with_decay(w: Array, g: Array, t: int, lr: float, weight_decay: float) -> Any:
    return optim.rules.sgd(w - lr * weight_decay * w, g, t, lr)


# For each rule: the optimizer that adds λw to the gradient, and the one that shrinks w itself.
PAIRS = {
    "Gradient descent": (optim.SGD, optim.from_rule(sgd_with_decay, elementwise=True, lr=0.01)),
    "Adam": (optim.Adam, optim.AdamW),
}
QUIET, STEPS = 0.1, 300


@remembered
def shrinking(optimizer: type[optim.Optimizer], decay: float, loud: float) -> Array:
    """The paths from 1 of a quiet and a loud weight, whose gradients flip sign at every step."""
    sizes, start = np.array([QUIET, loud]), np.ones(2)
    return follow(
        lambda w, t: (-1) ** t * sizes, start, optimizer, STEPS, lr=0.01, weight_decay=decay
    )


@figure(
    caption="The data push each weight to and fro and get it nowhere, so only λ can shrink it. "
    "With Adam and L2, the loud weight is barely touched while the quiet one dives, and raising "
    "λ hardly hastens the dive. Switch to gradient descent, and the two panels are the same.",
    alt="Two weights against time. With an L2 penalty under Adam, the one with small gradients "
    "falls quickly to zero and the one with large gradients stays near 1. With weight decay, both "
    "follow the same gentle curve.",
    rule=Choice("rule", "Adam", list(PAIRS)),
    decay=Slider("λ", 0.5, [0, *logarithmic(0.01, 2, (1, 2, 5))]),
    loud=Slider("size of the loud weight's gradients", 10, logarithmic(0.1, 20, (1, 2, 5))),
)
def two_weights(rule: str, decay: float, loud: float) -> Scene:
    t, panels, ends = np.arange(STEPS + 1), [], []
    for optimizer, title in zip(PAIRS[rule], ["L2 penalty", "weight decay"], strict=True):
        path = shrinking(optimizer, decay, loud)
        marks = [
            line(
                t,
                path[:, 1],
                label=f"loud: g = ±{number(loud)}",
                color="rust",
                width=3,
                opacity=0.7,
            ),
            line(t, path[:, 0], label=f"quiet: g = ±{QUIET}", color="teal", dash=True),
        ]
        axes = Axis("step", (0, STEPS)), Axis("weight", (-0.15, 1.25))
        panels.append(Panel(marks, *axes, title=f"{rule} with {title}"))
        ends.append(" and ".join(number(round(w, 2)) for w in path[-1]))
    return Scene(
        panels,
        note=f"The quiet and loud weights end at {ends[0]} with L2, and {ends[1]} with decay.",
    )


@figure(
    caption="Raise λ from 0. With L2, the resting place slides smoothly away from the star. AdamW "
    "ignores a small λ almost completely. But once the wall at 1/λ passes the star, AdamW stops "
    "at the wall, however hard the data pull.",
    alt="Two paths along the ravine, and the intercept at which each rests, against λ. Adam with "
    "L2 stops somewhat short of the minimum. AdamW stops at a vertical wall at 1/λ.",
    decay=Slider("λ", 0.5, linear(0, 1.5, 0.05)),
    start=start_control(RAVINE),
)
def resting_places(decay: float, start: tuple[float, float], rule: Any = None) -> Scene:
    steps, best = 400, RAVINE.minimum[0]
    settings = {"lr": 0.05, "weight_decay": decay}
    betas = (0.9, 0.95)  # a short memory, so that the runs come to rest within the picture
    paths = {
        "Adam with L2": run(RAVINE, optim.Adam, start, steps, betas=betas, **settings),
        "AdamW": run(RAVINE, optim.AdamW, start, steps, betas=betas, **settings),
    }
    if rule is not None:
        paths[YOURS] = run_yours(RAVINE, rule, start, steps, beta2=betas[1], **settings)
    colors = {"Adam with L2": "Adam", "AdamW": "AdamW", YOURS: YOURS}
    marks = [m for name, p in paths.items() for m in path_marks({name: p}, color=colors[name])]
    if decay * RAVINE.x[1] > 1:
        marks.append(guide(x=1 / decay, color="AdamW"))
        marks.append(text(1 / decay, -0.9, "wall, 1/λ", color="AdamW", anchor="end", dx=-5))
    decays, c = np.linspace(0, 1.5, 151), RAVINE.curvature[0, 0]
    theory = [
        line(decays, best * c / (c + decays), color="Adam", width=1.5),
        line(decays, best / np.maximum(1, best * decays), color="AdamW", width=1.5),
        *(points(decay, p[-1, 0], color=colors[name], size=5) for name, p in paths.items()),
    ]
    rests = Panel(
        theory, Axis("λ", (-0.02, 1.52)), Axis("final b", (0, 4.8)), aspect=0.25,
        title="Where b rests: theory (lines), runs (dots)",
    )  # fmt: skip
    ends = ", ".join(f"{name} at {number(p[-1, 0])}" for name, p in paths.items())
    return Scene(
        [map_panel(RAVINE, marks, start), rests],
        note=f"The best intercept is {number(best)}. The runs end with {ends}.",
        columns=1,
    )


MEASURES = {  # the place in a result, the label, and the two ends of the colour bar
    "error": (0, "validation error (%)", 8, 24),
    "loss": (1, "validation loss", 0.4, 1.2),
}
STYLES: list[dict[str, Any]] = [
    {"color": "Adam"},
    {"color": "AdamW", "dash": True},
    {"color": "AdamW"},
]


def _tiled(values: Array) -> tuple[float, float]:
    """The ends of a logarithmic axis on which each of the values is the middle of a cell."""
    half = np.sqrt(values[1] / values[0])
    return values[0] / half, values[-1] * half


@figure(
    caption="Pale is good. A ring marks the best λ for each α that trains at all, and the last "
    "panel cuts through all three maps at the dashed line. Move α from 0.01 to 0.3. Two of the "
    "three curves keep their steep right side in place; the one for the paper's λ slides to the "
    "right.",
    alt="Three heat maps of validation error over step size and decay. For Adam with L2, and for "
    "AdamW with the libraries' λ, the good region has a level upper edge. For AdamW with the "
    "paper's λ, it runs along a diagonal.",
    lr=Slider("step size α", 0.1, [0.003, 0.01, 0.03, 0.1, 0.3, 1]),
    measure=Choice("measure", "error", list(MEASURES)),
    options=lambda rates, **_: {"lr": [float(f"{lr:.1g}") for lr in rates]},
)
def decay_maps(
    rates: Array, decays: Mapping[str, Array], maps: Mapping[str, Array], lr: float, measure: str
) -> Scene:
    """`maps[form][λ, α]` holds the error and the loss, at the values `decays[form]` of λ."""
    which, label, finest, worst = MEASURES[measure]
    scale = Axis(label, (finest, worst))
    column = nearest(rates, lr)
    x = Axis("step size α", _tiled(rates), log=True, ticks=[0.01, 0.1, 1])
    panels, cuts, best = [], [], []
    for (name, both), style in zip(maps.items(), STYLES, strict=True):
        z, values = both[..., which], decays[name]
        lowest = values[np.nanargmin(z, axis=0)]
        trained = np.nanmin(z, axis=0) < worst  # where every λ fails, none deserves a ring
        marks = [
            heat(z, _tiled(rates), _tiled(values), scale),
            guide(x=rates[column]),
            points(rates[trained], lowest[trained], symbol="ring", size=3.5, label="best λ"),
        ]
        panels.append(Panel(marks, x, Axis("λ", _tiled(values), log=True), title=name))
        cuts.append(line(values, z[:, column], label=name, dots=True, **style))
        unit = "%" if measure == "error" else ""
        best.append(f"{number(np.nanmin(z[:, column]), 2)}{unit} for {name}")
    every = np.concatenate(list(decays.values()))
    cut = Panel(
        cuts, Axis("λ", (every.min() / 2, every.max() * 2), log=True),
        Axis(scale.label, (5, 100) if measure == "error" else (0.3, 3), log=True),
        title=f"All three at α = {number(lr)}",
    )  # fmt: skip
    return Scene([*panels, cut], note=f"The lowest {measure} at this α is {'; '.join(best)}.")
