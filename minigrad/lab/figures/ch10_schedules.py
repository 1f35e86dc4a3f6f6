"""Chapter 10: why warm up and decay an adaptive method?"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import optim
from ...arrays import Array
from ...optim import schedules
from ..controls import Choice, Slider, Toggle, logarithmic
from ..datasets import penguins
from ..figure import figure
from ..landscapes import RAVINE
from ..runs import follow, remembered
from ..scene import Axis, Mark, Panel, Scene, guide, line, points, text
from ..scene.axes import number
from ..tuning import nearest, rate_axis, seed_band

STEPS, RUNS = 400, 40
CLOSE_UP = (3.8, 4.6), (0.0, 0.1)  # the ranges of b and W
DECAYS: dict[str, schedules.Schedule] = {
    "none": lambda t: 1.0,
    "cosine": schedules.cosine(STEPS),
    "step": schedules.step(150),
    "1/√t": schedules.inverse_sqrt(),
}


@remembered
def batch_lines(batch_size: int) -> tuple[Array, Array]:
    """For each step and run, a random batch's gradient as `curvature @ w - pull`."""
    flipper, mass = penguins()
    rows = np.random.default_rng(0).integers(len(mass), size=(STEPS, RUNS, batch_size))
    inputs = np.column_stack([np.ones(len(mass)), flipper - flipper.mean()])[rows]
    weights = 2 / batch_size * inputs.swapaxes(-1, -2)
    return weights @ inputs, (weights @ mass[rows][..., None])[..., 0]


@remembered
def noisy_runs(lr: float, decay: str, warmup: int, batch_size: int) -> tuple[Array, Array]:
    """The step size at each step, and the paths (step, run, 2) of Adam on mini-batches."""
    curvature, pull = batch_lines(batch_size)

    def gradient(w: Array, t: int) -> Array:
        return np.einsum("rij,rj->ri", curvature[t - 1], w) - pull[t - 1]

    schedule = schedules.warmup(warmup) * DECAYS[decay]
    starts = np.tile(RAVINE.start, (RUNS, 1))
    path = follow(gradient, starts, optim.Adam, STEPS, lr=lr, schedule=schedule)
    rates = np.array([lr * schedule(t) for t in range(1, STEPS + 1)])
    return rates, path[1:]


@figure(
    caption="Forty runs of Adam in the ravine, on mini-batches. Try every α. Held constant, a "
    "large one arrives early and stays high, and a small one is still on its way. With each "
    "decay, watch the loss follow the step size down. 1/√t needs a larger α than the others.",
    alt="The step size against time, a close-up of where forty runs end, and their average loss. "
    "At a constant step size the loss levels off and the runs end scattered. With a decay the "
    "loss keeps falling and they end in a tight cluster at the minimum.",
    decay=Choice("decay", "cosine", list(DECAYS)),
    lr=Slider("base step size α", 0.2, logarithmic(0.01, 1, (1, 1.5, 2, 3, 5, 7))),
    warmup=Slider("warm-up steps", 1, [1, 10, 25, 50, 100, 200]),
    batch_size=Slider("batch size B", 4, [1, 2, 4, 8, 16, 32]),
)
def shape_a_schedule(decay: str, lr: float, warmup: int, batch_size: int) -> Scene:
    t = np.arange(1, STEPS + 1)
    shapes, ends, curves, final = [], [], [], []
    compared: list[tuple[str, str, int, dict[str, Any]]] = [
        ("constant", "none", 1, {"color": "grey"}),
        ("your schedule", decay, warmup, {"color": "Adam"}),
    ]
    for label, shape, ramp, style in compared:
        rates, paths = noisy_runs(lr, shape, ramp, batch_size)
        loss = RAVINE.excess(paths).mean(axis=1)
        shapes.append(line(t, rates, label=label, **style))
        ends.append(points(*paths[-1].T, symbol="ring" if label == "constant" else "dot", **style))
        curves.append(line(t, loss, width=1.5, **style))
        final.append(number(loss[-1], 2))
    ends.append(points(*RAVINE.minimum, symbol="star", size=5))
    if paths[-1, :, 0].max() < CLOSE_UP[0][0]:
        ends.append(text(3.82, 0.085, "← your runs are still on their way", anchor="start"))
    step = Axis("step", (0, STEPS))
    share = Axis("step size", (0, 1.08 * lr))
    b, W = Axis(RAVINE.labels[0], CLOSE_UP[0]), Axis(RAVINE.labels[1], CLOSE_UP[1])
    loss_axis = Axis("loss above its minimum", (1e-4, 100), log=True)
    return Scene(
        [
            Panel(shapes, step, share, title="The schedule", aspect=0.6),
            Panel(ends, b, W, title="Where the runs end, close up", aspect=0.6),
            Panel(curves, step, loss_axis, title="Their mean loss", wide=True, aspect=0.33),
        ],
        note=f"At the end, the loss is {final[0]} above its minimum with a constant step size, "
        f"and {final[1]} with your schedule.",
    )


def without_correction(t: Array, beta1: float, beta2: float) -> Array:
    """How many times as long Adam's step is when the bias correction is left out."""
    return (1 - beta1**t) / np.sqrt(1 - beta2**t)


def rectifier(t: Any, beta2: float) -> Array:
    """RAdam's r, read off its step along a steady gradient; nan while it does not normalise."""
    g = np.full(t.shape, 1e-9)  # so small that a step that is not normalised stands out
    v = (1 - beta2 ** (t - 1)) * g**2
    w, _, _ = optim.rules.radam(0 * g, g, 0 * g, v, t, 1.0, 0.0, beta2, 0.0)
    return np.where(-w > 1e-6, -w, np.nan)


@remembered
def steps_on_noise(beta2: float, steps: int) -> Array:
    """The root mean square of Adam's step, in units of α, over weights that see only noise."""
    noise = np.random.default_rng(0).standard_normal((steps, 1000))
    start = np.zeros(1000)
    path = follow(lambda w, t: noise[t - 1], start, optim.Adam, steps, lr=1.0, betas=(0.9, beta2))
    moves = np.diff(path, axis=0)
    return np.sqrt((moves**2).mean(axis=1))


@figure(
    caption="In the first panel every gradient is pure noise, so the best step is none at all, and "
    "yet Adam starts with a full α. Find the shortest warm-up that removes this leap. Then find "
    "the one that flattens the second panel's bulge, and see how that depends on β2.",
    alt="Left: on pure noise, Adam's steps start at α and fall to about a quarter of it, while "
    "with a warm-up they start small. Right: without bias correction, the steps bulge to over six "
    "times Adam's, and fifty steps of warm-up only lower the bulge to four and a half.",
    warmup=Slider("warm-up steps", 50, [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000]),
    beta2=Slider("β2", 0.999, [0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999]),
    radam=Toggle("RAdam", False),
)
def first_steps(warmup: int, beta2: float, radam: bool) -> Scene:
    shown = 300
    t = np.concatenate([np.arange(1, shown + 1), np.geomspace(shown + 1, 6000, 100).round()])
    ramp = np.array([schedules.warmup(warmup)(step) for step in t])
    bulge = without_correction(t, 0.9, beta2)
    # These gradients do not depend on w, so a factor on the step changes nothing else.
    early, noise = t[:shown], steps_on_noise(beta2, shown)
    leap = [
        line(early, noise, label="no warm-up", color="Adam"),
        line(early, ramp[:shown] * noise, label="with warm-up", width=3),
        text(1, 1, "a full α, on noise alone", color="Adam", anchor="start", dx=6, dy=9),
    ]
    if radam:
        leap.append(line(early, rectifier(early, beta2) * noise, label="RAdam", dash=True))
    uncorrected = [
        guide(y=1),
        text(t[-1], 1, "corrected", color="grey", anchor="end", dx=-3, dy=13),
        line(t, bulge, color="Adam"),
        line(t, ramp * bulge, width=3),
    ]
    if bulge.max() > 1.5:
        uncorrected.append(text(t[bulge.argmax()], bulge.max(), "the bulge", color="Adam", dy=9))
    panels = [
        Panel(
            leap, Axis("step", (1, shown), log=True), Axis("typical step / α", (0, 1.15)),
            title="Corrected, Adam still leaps at first",
        ),
        Panel(
            uncorrected, Axis("step", (1, t[-1]), log=True),
            Axis("step / corrected Adam's", (0, 7.5)), title="Uncorrected, its steps bulge",
        ),
    ]  # fmt: skip
    return Scene(
        panels,
        note=f"With this warm-up, the longest typical step on noise is "
        f"{number((ramp[:shown] * noise).max(), 2)} α. Without the correction, steps peak at "
        f"{number((ramp * bulge).max(), 2)} times Adam's.",
    )


RECIPES: dict[str, dict[str, Any]] = {
    "constant": {"color": "grey"},
    "cosine": {"color": "purple", "dash": True},
    "warm-up, cosine": {"color": "Adam"},
    "the same, uncorrected": {"color": "ink", "dash": True},
    "RAdam, cosine": {"color": "RAdam"},
}


@figure(
    caption="Lines are medians of three seeds, and bands run from the best seed to the worst. Move "
    "α to 0.16, where warm-up decides between a good run and a poor one, and look at the dead "
    "units. Then add the other two recipes: each slides the valley sideways.",
    alt="Final training loss and the number of dead hidden units, against the base step size. "
    "Each recipe's loss is a valley. With warm-up the valley reaches further to the right, and "
    "fewer units are dead at every step size that trains.",
    lr=Slider("base step size α", 0.08, [0.005 * 2**k for k in range(10)]),
    uncorrected=Toggle("without bias correction", False),
    radam=Toggle("RAdam", False),
    options=lambda rates, **_: {"lr": rates},
)
def recipes(
    rates: Array, results: Mapping[str, Array], lr: float, uncorrected: bool, radam: bool
) -> Scene:
    """`results[recipe][rate, seed]` holds a run's final loss and its number of dead units."""
    wanted = {"the same, uncorrected": uncorrected, "RAdam, cosine": radam}
    names = [name for name in RECIPES if wanted.get(name, True)]

    def curves(column: int) -> list[Mark]:
        marks = [guide(x=lr)]
        for name in names:
            runs, style = results[name][..., column], RECIPES[name]
            marks.append(seed_band(rates, runs, color=style["color"], opacity=0.12))
            marks.append(line(rates, np.median(runs, axis=1), label=name, dots=True, **style))
        return marks

    x = rate_axis(rates, 1.3, "base step size α")
    loss = Axis("final training loss", (0.01, 4), log=True)
    dead = Axis("dead hidden units, of 32", (0, 33))
    at = nearest(rates, lr)
    losses = [f"{name}: {number(np.median(results[name][at, :, 0]), 2)}" for name in names]
    return Scene(
        [
            Panel(curves(0), x, loss, title="Warm-up allows a larger α"),
            Panel(curves(1), x, dead, title="It keeps more units alive"),
        ],
        note=f"The loss at α = {number(lr)} with {'; '.join(losses)}.",
    )
