"""Chapter 9: which knobs matter?"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Array
from ...optim import rules
from ..controls import BETA1, BETA2, Choice, Slider, logarithmic
from ..figure import figure
from ..scene import Axis, Panel, Scene, guide, heat, line, points, text
from ..scene.axes import number

BETA1S, BETA2S = (0, 0.5, 0.9, 0.99), (0.5, 0.9, 0.99, 0.999, 0.9999)


def _span(cells: int) -> tuple[float, float]:
    """The ends of a row of cells that are centred on 0, 1, 2, …"""
    return -0.5, cells - 0.5


def _cells(label: str, values: Any) -> Axis:
    """An axis with one cell for each value."""
    ticks = {float(i): number(x, 4) for i, x in enumerate(values)}
    return Axis(label, _span(len(values)), ticks=ticks)


@figure(
    caption="Two slices through one block of results; paler is better. The colour changes quickly "
    "from left to right, with α, and little from top to bottom, except in the lowest row. The "
    "ring marks the best α for the βs that you choose: see how little it moves. Then try "
    "β1 = 0.99 with β2 = 0.5.",
    alt="Two heat maps of training loss, over α and β1 and over α and β2. Both show vertical "
    "stripes: the loss depends strongly on α and only weakly on the βs.",
    beta1=Choice("β1", "0.9", [str(x) for x in BETA1S]),
    beta2=Choice("β2", "0.999", [str(x) for x in BETA2S]),
    options=lambda beta1s=BETA1S, beta2s=BETA2S, **_: {"beta1": beta1s, "beta2": beta2s},
)
def knobs(
    beta1: str,
    beta2: str,
    rates: list[float],
    losses: Array,
    beta1s: Sequence[float] = BETA1S,
    beta2s: Sequence[float] = BETA2S,
) -> Scene:
    """`losses` has the axes (β1, β2, rate), over beta1s and beta2s."""
    i, j = beta1s.index(float(beta1)), beta2s.index(float(beta2))
    best, x = losses[i, j].argmin(), _cells("step size α", rates)
    scale = Axis("training loss", (0.1, 3), log=True)

    def panel(z: Array, y: Axis, row: int, title: str) -> Panel:
        cells = heat(z, _span(z.shape[1]), _span(z.shape[0]), scale)
        marks = [cells, points(best, row, symbol="ring", size=5)]
        return Panel(marks, x, y, title=title, aspect=0.62)

    panels = [
        panel(losses[:, j], _cells("β1", beta1s), i, f"α against β1, with β2 = {beta2}"),
        panel(losses[i], _cells("β2", beta2s), j, f"α against β2, with β1 = {beta1}"),
    ]
    return Scene(
        panels,
        note=f"With these βs the best loss is {number(losses[i, j, best], 2)}, at α = "
        f"{rates[best]}, and the worst is {number(losses[i, j].max(), 2)}.",
    )


def knees(eps: float, t: int) -> dict[str, float]:
    """For each place of ε, the size of the steady gradient whose step is halved."""
    return {
        "the paper and PyTorch": eps,
        "TensorFlow": eps / np.sqrt(1 - 0.999**t),
        "ε under the root": np.sqrt(eps / 3),
    }


@figure(
    caption="The step taken for a steady gradient. To the right of its ring, each form ignores the "
    "gradient's size; to the left, it behaves like momentum. Raise t and watch TensorFlow's form "
    "join the paper's. Then raise ε until it reaches the gradients of our network.",
    alt="Three S-shaped curves of step against gradient size. With ε under the root, steps are cut "
    "for gradients thousands of times larger than in the paper's form; TensorFlow's lies between.",
    eps=Slider("ε", 1e-8, logarithmic(1e-10, 1, (1,))),
    t=Slider("step t", 1, logarithmic(1, 10_000, (1, 3))),
)
def three_epsilons(eps: float, t: int, typical: tuple[float, float]) -> Scene:
    """`typical` is the range in which most of a real network's gradients lie."""
    g, halved = np.geomspace(1e-12, 100, 141), knees(eps, t)
    steps = [g / (g + eps), g / (g + halved["TensorFlow"]), g / np.sqrt(g**2 + eps)]
    marks = [
        line(typical, 1.07, width=8, color="grey", opacity=0.5),
        text(typical[0], 1.07, "our network's gradients", color="grey", anchor="end", dx=-9),
    ]
    for (name, knee), step, color in zip(
        halved.items(), steps, ("Adam", "teal", "ink"), strict=True
    ):
        marks += [
            line(g, step, label=name, color=color, dash=name == "TensorFlow"),
            points(knee, 0.5, color=color, symbol="ring", size=4),
        ]
    x, y = Axis("size of the gradient", (g[0], g[-1]), log=True), Axis("step / α", (-0.02, 1.13))
    sizes = "; ".join(f"{name}, {number(knee, 2)}" for name, knee in halved.items())
    return Scene([Panel(marks, x, y)], note=f"The gradient whose step is halved: {sizes}.")


T = np.arange(-10, 101)
SURPRISES = {  # the power to which the surprise's size is raised, at each step
    "one spike": T == 1,
    "a jump that lasts": T >= 1,
    "steady growth": T.clip(0, 60) / 60,
}


def steps_after_calm(g: Array, beta1: float, beta2: float) -> Array:
    """Adam's steps / α on the gradients g, after a million steps with a gradient of 1."""
    m, v, steps = np.ones(()), np.ones(()), []
    for t, gradient in enumerate(g, start=10**6):
        w, m, v = rules.adam(np.zeros(()), gradient, m, v, t, 1.0, beta1, beta2, 0.0)
        steps.append(-w)
    return np.array(steps)


@figure(
    caption="After a long calm, the gradient grows. Try the three surprises and their sizes: the "
    "step passes α easily, but never the upper line. Lower β2 to 0.95 and the limit falls almost "
    "to α. Lower it to 0.8, which is below β1 squared, and there is no limit at all: "
    "exercise 6 finds the surprise that shows it.",
    alt="Left: a gradient that spikes, jumps or grows. Right: Adam's step in response, which rises "
    "to several times α but stays below the limit of 7.27 times α.",
    surprise=Choice("surprise", "a jump that lasts", list(SURPRISES)),
    size=Slider("its size ×", 1000, logarithmic(1, 10_000, (1, 3))),
    beta1=BETA1,
    beta2=BETA2,
)
def largest_step(surprise: str, size: float, beta1: float, beta2: float) -> Scene:
    g = float(size) ** SURPRISES[surprise]
    step, time = (
        steps_after_calm(g, beta1, beta2),
        Axis("steps since the calm", (int(T[0]), int(T[-1]))),
    )
    marks = [guide(y=1), text(T[-1], 1, "α", color="grey", anchor="end", dy=-9)]
    marks += [line(T, step, color="Adam")]
    note, top = f"The largest step is {number(step.max())} × α. ", max(8, step.max())
    if beta1**2 < beta2:
        limit = (1 - beta1) / np.sqrt((1 - beta2) * (1 - beta1**2 / beta2))
        marks.append(guide(y=limit, color="ink"))
        marks.append(text(T[-1], limit, f"the limit, {number(limit)} α", anchor="end", dy=9))
        note, top = note + f"No gradients can take it past {number(limit)} × α.", max(top, limit)
    else:
        note += "With these βs there is no limit: other gradients could make it any size."
    panels = [
        Panel(
            [line(T, g, color="grey")],
            time,
            Axis("gradient", (0.5, 2e4), log=True),
            title="The surprise",
        ),
        Panel(marks, time, Axis("step / α", (0, 1.12 * top)), title="Adam's response"),
    ]
    return Scene(panels, note=note)
