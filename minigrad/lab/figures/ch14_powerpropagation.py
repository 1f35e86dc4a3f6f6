"""Chapter 14: can the weights be changed instead of the rule?"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import nn, optim
from ...arrays import Array
from ...nn.powerprop.layer import signed_power
from ..controls import Choice, Slider, linear
from ..figure import figure
from ..runs import follow, remembered
from ..scene import Axis, Mark, Panel, Scene, bars, guide, heat, line, points, text
from ..tuning import seed_band

PERCENTS = [2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100]  # how many weights a pruning keeps
EXPONENTS = [1, 1.5, 2, 3]
PAIRINGS = {"SGD": "SGD", "Adam": "Adam", "PowerAdam": "purple"}  # each with its colour
BINS = np.linspace(-2.05, 2.05, 42)


def accuracy_panel(marks: list[Mark], **options: Any) -> Panel:
    kept = Axis("weights kept (%)", (1.8, 110), log=True, ticks=[2, 5, 10, 20, 50, 100])
    return Panel(marks, kept, Axis("test accuracy (%)", (0, 104)), **options)


def as_pictures(W: Array) -> Array:
    """The first 16 columns of a (64, units) matrix as 8×8 pictures, with gaps between them."""
    pictures = W.T[:16].reshape(4, 4, 8, 8)
    spaced = np.pad(pictures, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=np.nan)
    return spaced.transpose(0, 2, 1, 3).reshape(36, 36)[-2::-1, :-1]


@figure(
    caption="Each square is one hidden unit's 64 weights, laid out like the pixels that they "
    "multiply. Keep fewer and fewer. Most of the weights can go almost unnoticed, but below "
    "one in ten the network falls apart.",
    alt="Left: the weights of 16 hidden units as small pictures, which fade as the smallest are "
    "set to zero. Right: test accuracy, which stays level and then falls as fewer are kept.",
    percent=Slider("weights kept (%)", 30, PERCENTS),
)
def pruning(percent: int, W: Array, accuracy: Array) -> Scene:
    pictures = as_pictures(nn.keep_largest(W, percent / 100))
    cells = heat(pictures, (0, 1), (0, 1), Axis("w", (-0.8, 0.8)), scheme="diverging", missing=None)
    now = 100 * accuracy[PERCENTS.index(percent)]
    curve = [line(PERCENTS, 100 * accuracy, color="SGD"), points(percent, now, size=6, color="SGD")]
    unit = Axis("", (0, 1))
    return Scene(
        [
            Panel([cells], unit, unit, title="16 of the hidden units", equal=True, axes=False),
            accuracy_panel(curve, title="Accuracy after pruning", aspect=1.15),
        ],
        note=f"With {percent}% of its weights, the network gets {now:.0f}% of test digits right.",
    )


START, TARGET, STEPS = np.linspace(0.02, 0.16, 8), 3.0, 120
TALLEST = 1.1  # the top of the frame


@remembered
def shared_job(p: float, pairing: str) -> Array:
    """Eight weights at each step, trained on ½(their sum − TARGET)²."""

    def gradient(phi: Array, t: int) -> Array:
        w, pullback = signed_power(phi, p=p)
        return pullback(w.sum() - TARGET)

    optimizer = {"SGD": optim.SGD, "Adam": optim.Adam, "PowerAdam": nn.power_adam_at(p)}[pairing]
    phi = follow(gradient, START ** (1 / p), optimizer, STEPS, lr=0.01)
    return signed_power(phi, p=p)[0]


@figure(
    caption="Eight weights must add up to 3, and each receives the same gradient. Lower p to 1, "
    "and they all gain the same amount. Raise it, and the gains go to those that began large. "
    "Then switch to Adam, which evens them out again. PowerAdam is the remedy that we build below.",
    alt="Left: eight weights growing over 120 steps. Right: bars for their first and last values. "
    "With a larger p, the weight that began largest grows most and the smallest hardly moves.",
    p=Slider("exponent p", 2, linear(1, 3, 0.25)),
    pairing=Choice("trained by", "SGD", list(PAIRINGS)),
)
def rich_get_richer(p: float, pairing: str) -> Scene:
    w, color, size = shared_job(p, pairing), PAIRINGS[pairing], Axis("weight w", (0, TALLEST))
    curves = [
        line(range(STEPS + 1), path, color=color, opacity=(i + 3) / 10)
        for i, path in enumerate(w.T)
    ]
    ranks, gain = np.arange(1, 9), w[-1] - w[0]
    columns = [
        bars(ranks, w[0], color="grey", label="at the start"),
        bars(ranks, w[-1], base=w[0], color=color, label="gained in training"),
        text(ranks, w[-1], [f"{x:.2f}" for x in w[-1]], size=10, dy=8),
    ]
    return Scene(
        [
            Panel(curves, Axis("step", (0, STEPS)), size),
            Panel(columns, Axis("the eight weights", (0.4, 8.6), ticks=ranks.tolist()), size),
        ],
        note=f"The largest weight gains {gain[-1] / gain[0]:.1f} times as much as the smallest.",
    )


def histogram(W: Array) -> Array:
    """The percentage of weights in each of BINS. The outermost bins take all that lies beyond."""
    return 100 * np.histogram(W.clip(-2, 2), BINS)[0] / W.size


@figure(
    caption="Move p between 1 and 3. As it rises, the histogram grows a taller peak and longer "
    "tails (its scale is logarithmic, and its end bars collect all that lies beyond), and accuracy "
    "survives harder pruning. Then try the two Adams. The band spans four seeds.",
    alt="Left: a histogram of the first layer's trained weights. Right: test accuracy against the "
    "percentage of weights kept. For p above 1, accuracy survives much harder pruning.",
    p=Slider("exponent p", 2, EXPONENTS),
    pairing=Choice("trained by", "SGD", list(PAIRINGS)),
    options=lambda accuracies, **_: {
        "pairing": [name for name, _ in accuracies],
        "p": [p for _, p in accuracies],
    },
)
def after_pruning(
    p: float,
    pairing: str,
    histograms: Mapping[tuple[str, float], Array],
    accuracies: Mapping[tuple[str, float], Array],
) -> Scene:
    color, label, floor = PAIRINGS[pairing], f"{pairing}, p = {p:g}", 0.004
    ordinary: dict[str, Any] = {"label": "ordinary network, p = 1", "dash": True, "width": 1.5}
    shares, centres = histograms[pairing, p].clip(floor), (BINS[1:] + BINS[:-1]) / 2
    weights = [
        bars(centres, shares, width=0.09, base=floor, color=color, opacity=0.75, label=label),
        line(BINS.repeat(2)[1:-1], histograms[pairing, 1].clip(floor / 2).repeat(2), **ordinary),
    ]
    seeds, before = 100 * accuracies[pairing, p], 100 * accuracies[pairing, 1].mean(axis=0)
    mean, five = seeds.mean(axis=0), PERCENTS.index(5)
    curves = [
        guide(x=5, opacity=0.5),
        text(5, 6, "one in twenty", anchor="start", dx=4, size=11, color="grey"),
        seed_band(PERCENTS, seeds.T, color=color),
        line(PERCENTS, mean, color=color, dots=True),
        line(PERCENTS, before, **ordinary),
    ]
    x, y = Axis("weight w", (-2.1, 2.1)), Axis("share of weights (%)", (floor, 100), log=True)
    return Scene(
        [
            Panel(weights, x, y, title="The first layer, before pruning"),
            accuracy_panel(curves, title="Accuracy after pruning"),
        ],
        note=f"{label}: {mean[-1]:.0f}% right with all the weights, {mean[five]:.0f}% with one in "
        f"twenty. The ordinary network gets {before[-1]:.0f}% and {before[five]:.0f}%.",
    )
