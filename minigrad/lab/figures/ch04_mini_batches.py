"""Chapter 4: what does noise cost?"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np

from ... import optim
from ...arrays import Array
from ..controls import Point, Slider, Toggle, logarithmic
from ..datasets import penguins
from ..figure import figure
from ..landscapes import BOWL
from ..racing import diverged, map_panel
from ..runs import follow, remembered, run
from ..scene import Axis, Panel, Scene, arrows, guide, line, points, text
from ..scene.axes import number
from ..training import batches
from ..tuning import rate_axis, seed_band

_flipper, MASS = penguins()
N = len(MASS)
INPUTS = np.column_stack([np.ones(N), (_flipper - _flipper.mean()) / _flipper.std()])  # for b, W
SIZES = [1, 2, 4, 8, 16, 32, 64]


def batch_gradient(w: Array, rows: Any) -> Array:
    """(db, dW) at w = (b, W), on one batch of penguins or on a stack of batches."""
    inputs = INPUTS[rows]
    errors = inputs @ w - MASS[rows]
    return 2 * (errors[..., None, :] @ inputs)[..., 0, :] / errors.shape[-1]


def noise_floor(lr: float, size: int) -> float:
    """The chapter's formula, summed over b and W, which both have curvature 2."""
    variance = batch_gradient(np.array(BOWL.minimum), np.arange(N)[:, None]).var(axis=0).sum()
    return float(lr * variance / (2 * size * (2 - 2 * lr)))


@remembered
def noisy_run(lr: float, size: int, steps: int, shuffle: bool = False) -> Array:
    drawn = np.random.default_rng(0).integers(N, size=(steps, size))
    rows = list(batches(N, size, steps, seed=0)) if shuffle else list(drawn)
    return follow(lambda w, t: batch_gradient(w, rows[t - 1]), BOWL.start, optim.SGD, steps, lr=lr)


@figure(
    caption="Each thin arrow is the advice of one random batch. Far from the star they fan out, "
    "but nearly all set off downhill. Move the ring onto the star: the full gradient vanishes, "
    "but the thin arrows do not. Then raise B, and see them draw together.",
    alt="A fan of thin arrows, one for each random batch, around a thick arrow for the full "
    "gradient, on the map of the round bowl.",
    size=Slider("batch size B", 4, SIZES),
    at=Point("line", (2.6, -0.2), (1.5, 6.9), (-0.7, 2.1), BOWL.labels),
)
def opinions(size: int, at: tuple[float, float]) -> Scene:
    w, rows = np.array(at), np.random.default_rng(0).integers(N, size=(400, size))
    g, full = batch_gradient(w, rows), BOWL.gradient(w)
    marks = [
        arrows(*at, *(w - g[:40] / 2).T, color="rust", width=1, opacity=0.6, label="40 batches"),
        arrows(*at, *(w - full / 2), color="SGD", width=3, label="all 342 penguins"),
    ]
    view = Axis(BOWL.labels[0], (1.2, 7.2)), Axis(BOWL.labels[1], (-0.9, 2.3))
    panel = map_panel(BOWL, marks, at, point="at", title="Arrows show −½ × gradient")
    miss = np.sqrt(((g - full) ** 2).sum(axis=1).mean())
    return Scene(
        [replace(panel, x=view[0], y=view[1])],
        note=f"The full gradient has length {np.linalg.norm(full):.2f}. "
        f"A batch's gradient typically misses it by {miss:.2f}.",
    )


@figure(
    caption="Halve α, and watch both the height at which the loss levels off and the time it takes "
    "to get there. Go back, and double B instead. Then set B = 1 and α = 0.5, which lands the full "
    "batch in one step. The dashed lines are a prediction that we work out below.",
    alt="Left: a close-up of the minimum, with a cloud of the points that a run visits. Right: the "
    "run's loss, which falls with the full batch's and then levels off at the predicted floor.",
    lr=Slider("step size α", 0.1, logarithmic(0.01, 0.5, (1, 1.5, 2, 2.5, 3, 4, 5))),
    size=Slider("batch size B", 4, SIZES),
    shuffle=Toggle("shuffle and deal, instead of drawing at random", False),
)
def cloud(lr: float, size: int, shuffle: bool) -> Scene:
    steps, (b, W) = 600, BOWL.minimum
    path = noisy_run(lr, size, steps, shuffle)
    full = run(BOWL, optim.SGD, BOWL.start, steps, lr=lr)
    losses, floor, t = BOWL.excess(path), noise_floor(lr, size), np.arange(steps + 1)
    turn, shown = np.linspace(0, 2 * np.pi, 49), path.round(4).T
    ring = b + np.sqrt(floor) * np.cos(turn), W + np.sqrt(floor) * np.sin(turn)
    visited = [
        line(*shown, color="SGD", width=0.7, opacity=0.25, trace=True),
        points(*shown, color="SGD", size=1.8, opacity=0.55, trace=True),
        line(*ring, color="rust", dash=True),
        points(b, W, symbol="star", size=5),
    ]
    history = [
        line(t, losses, color="SGD", width=1, opacity=0.6, trace=True, label="SGD"),
        line(t, BOWL.excess(full), color="grey", trace=True, label="full batch"),
        guide(y=floor, color="rust", label="predicted floor"),
    ]
    view = Axis(BOWL.labels[0], (b - 0.5, b + 0.5)), Axis(BOWL.labels[1], (W - 0.36, W + 0.36))
    measured = f"Over the last 200 steps this run's loss averages {number(losses[-200:].mean(), 2)}"
    wild = diverged(BOWL, path[[losses.argmax()]])
    return Scene(
        [
            Panel(visited, *view, equal=True),
            Panel(
                history,
                Axis("step", (0, steps)),
                Axis("loss above its minimum", (1e-6, 1e2), log=True),
            ),
        ],
        note=f"{measured} above its minimum; the predicted floor is {number(floor, 2)}."
        + (" The run is unstable: the noise throws it right off the map." if wild else ""),
    )


BUDGETS = {"5 epochs": ("purple", False), "30 steps": ("rust", True)}  # colour and dash


@figure(
    caption="For the same number of examples read (5 epochs), small batches win by far. For the "
    "same number of steps, large batches win, but all 1,437 gain little over 256. Move B to see "
    "the search behind each point. Lines are medians over the seeds, and bands their range.",
    alt="Left: the best training loss against batch size, which rises for a budget of 5 epochs, "
    "and falls and levels off for one of 30 steps. Right: loss against step size for one batch "
    "size, with the lowest point of each budget's curve ringed.",
    size=Slider("batch size B", 8, [8, 32, 256, 1437]),
    options=lambda results, **_: {"size": next(iter(results.values()))},
)
def budgets(size: int, results: Mapping[str, Mapping[int, Array]], rates: Array) -> Scene:
    """`results[budget][batch size]` holds the final losses, with shape (rates, seeds)."""
    summary, search, said = [], [], []
    for (budget, tables), (color, dash) in zip(results.items(), cycle(BUDGETS.values())):
        sizes, best = list(tables), [np.median(t, axis=1).min() for t in tables.values()]
        losses, middle = tables[size], np.median(tables[size], axis=1)
        lr, least = rates[middle.argmin()], middle.min()
        summary += [
            line(sizes, best, color=color, dash=dash, dots=True, label=budget),
            text(sizes[0], best[0], budget, color=color, anchor="start", dy=16 if dash else -16),
            points(size, least, color=color, symbol="ring", size=6),
        ]
        search += [
            seed_band(rates, losses, color=color),
            line(rates, middle, color=color, dash=dash, dots=True),
            points(lr, least, color=color, symbol="ring", size=6),
        ]
        said.append(f"{number(least, 2)} after {budget} (α = {number(lr)})")
    batch = Axis("batch size B", (sizes[0] / 1.5, sizes[-1] * 1.5), log=True, ticks=sizes)
    rate = replace(rate_axis(rates, 1.2), ticks=rates[::2].tolist())
    loss = Axis("final training loss", (0.04, 12), log=True)
    return Scene(
        [
            Panel(summary, batch, loss, title="The budget decides which batch size wins"),
            Panel(search, rate, loss, title=f"Finding the best step size for B = {size:,}"),
        ],
        note=f"With B = {size:,}, the best loss is {' and '.join(said)}.",
    )
