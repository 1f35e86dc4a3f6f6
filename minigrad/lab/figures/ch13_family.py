"""Chapter 13: what does each variant change?"""

import ast
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ... import optim
from ...arrays import Array
from ...sweep import trace
from ..controls import Choice, Slider, linear, logarithmic
from ..figure import figure
from ..landscapes import RAVINE
from ..racing import YOURS, loss_panel, map_panel, outcomes, path_marks, start_control
from ..runs import path_of, remembered, run, run_yours
from ..scene import Axis, Mark, Panel, Scene, bars, guide, line, points, text
from ..scene.axes import number
from ..source import listing
from ..tuning import rate_axis, seed_band

FAMILY: dict[str, Any] = {
    "Adam": optim.Adam,
    "AdaMax": optim.Adamax,
    "NAdam": optim.NAdam,
    "Double Nesterov": optim.DoubleNesterov,
    "AMSGrad": optim.AMSGrad,
    "AdaGrad": optim.Adagrad,
    "AdaSqrt": optim.AdaSqrt,
}
PARENTS = dict.fromkeys(["AdaMax", "NAdam", "Double Nesterov", "AMSGrad"], "Adam")
PARENTS["AdaSqrt"] = "AdaGrad"

# From Python to the book's symbols, so that a line of a rule fits on a phone. Order matters.
SYMBOLS = {
    "momentum_decay": "ψ", "beta1": "β1", "beta2": "β2", "lr": "α", "eps": "ε", "mu_next": "μ′",
    "np.maximum": "max", "np.abs(g)": "|g|", "np.sqrt": "√", "mu": "μ", "t ** 0.5": "√t",
    " ** 2": "²", " ** ": "^", " * ": "·", " / ": "/", " - ": " − ",
}  # fmt: skip


@remembered
def lines_of(rule: Callable[..., Any]) -> list[str]:
    """A rule's assignments, read from its source. The w that it returns counts as one."""
    lines = []
    for node in ast.walk(ast.parse(listing(rule))):
        match node:
            case ast.Assign():
                lines.append(ast.unparse(node))
            case ast.Return(value=ast.Tuple(elts=[ast.BinOp() as w, *_])):
                lines.append(f"w = {ast.unparse(w)}")
    for code, symbol in SYMBOLS.items():
        lines = [words.replace(code, symbol) for words in lines]
    return lines


def changes_panel(variant: str) -> Panel:
    """The variant's rule, with its new lines marked, above the lines that it drops."""
    parent = PARENTS[variant]
    new, old = lines_of(FAMILY[variant].rule), lines_of(FAMILY[parent].rule)
    marks: list[Mark] = []

    def write(row: float, sign: str, words: str, color: str) -> None:
        if sign:
            marks.append(bars(0.5, row + 0.46, base=row - 0.46, width=1, color=color, opacity=0.15))
            marks.append(text(0.025, row, sign, color=color))
        marks.append(text(0.055, row, words, anchor="start", size=11.5, color="ink"))

    for row, words in enumerate(new):
        write(-row, "" if words in old else "+", words, variant)
    for row, words in enumerate([words for words in old if words not in new], start=len(new)):
        write(-row - 0.5, "−", words, "grey")
    x, y = Axis("", (0, 1)), Axis("", (-10.2, 0.6))
    return Panel(marks, x, y, axes=False, aspect=0.66, title=f"{variant}: changes from {parent}")


@figure(
    caption="Pick a variant. Lines marked + are new, and lines marked − are its parent's, which "
    "it drops. Both rules get the same α, so the paths show how they differ and not which is "
    "better. Which variants swing less than Adam? Which takes the longest early steps?",
    alt="A variant's update rule with its changed lines marked, beside its loss curve and above "
    "its path through the ravine, each compared with the rule that it came from.",
    variant=Choice("variant", "AdaMax", list(PARENTS)),
    lr=Slider("step size α", 0.2, logarithmic(0.01, 10, (1, 2, 3, 5))),
    start=start_control(RAVINE),
)
def pick_a_variant(variant: str, lr: float, start: tuple[float, float], rule: Any = None) -> Scene:
    steps = 150
    names = [PARENTS[variant], variant]
    paths = {name: run(RAVINE, FAMILY[name], start, steps, lr=lr) for name in names}
    if rule is not None:
        paths[YOURS] = run_yours(RAVINE, rule, start, steps, lr=lr)
    parent, *others = ({name: path} for name, path in paths.items())
    marks = path_marks(parent, width=1.2, opacity=0.7)
    marks += [mark for other in others for mark in path_marks(other, width=2.2)]
    panels = [
        changes_panel(variant),
        loss_panel(RAVINE, paths, steps),
        map_panel(RAVINE, marks, start, wide=True),
    ]
    return Scene(panels, note=outcomes(RAVINE, paths), steps=range(steps + 1))


@figure(
    caption="Every gradient is 1, except for one outlier at step 100. AdaMax's divisor jumps all "
    "the way up to it, and Adam's only part of the way. Shrink the outlier to 3: Adam barely "
    "notices, while AdaMax slows to less than half speed.",
    alt="The divisors and step lengths of Adam and AdaMax. After an outlier AdaMax's divisor is "
    "much higher, so its steps are much shorter.",
    size=Slider("the outlier", 30, logarithmic(1, 100, (1, 2, 3, 5))),
    beta2=Slider("β2", 0.99, [0.9, 0.95, 0.98, 0.99, 0.995, 0.999]),
)
def outlier(size: float, beta2: float) -> Scene:
    t = np.arange(1, 601)
    divisors, lengths, slow = [], [], []
    for name in ("Adam", "AdaMax"):
        steps = list(
            trace(
                lambda w, t: np.array(size if t == 100 else 1), 0.0, FAMILY[name], len(t),
                lr=1, betas=(0.9, beta2),
            )
        )  # fmt: skip
        state = np.array([step.state["v" if name == "Adam" else "u"] for step in steps])
        divisor = np.sqrt(state / (1 - beta2**t)) if name == "Adam" else state
        length = -np.diff(path_of(0, steps))
        divisors.append(line(t, divisor.round(4), label=name))
        lengths.append(line(t, length.round(4), label=name))
        slow.append(f"{name} {np.sum(length < 0.5)}")
    x = Axis("step", (0, len(t)))
    panels = [
        Panel(
            divisors, x, Axis("divisor: √v̂ or u", (0.7, 130), log=True), title="The divisor jumps"
        ),
        Panel(lengths, x, Axis("length of the step / α", (0, 1.6)), title="So the steps shrink"),
    ]
    return Scene(panels, note=f"Steps shorter than α/2, out of 600: {', '.join(slow)}.")


@figure(
    caption="Looking ahead takes a slice from every older gradient and gives it to the newest. At "
    "β = 0.9, as for m, that is a visible change. Slide to 0.999, as for v: the newest share "
    "still doubles, but it is too small to see.",
    alt="Bars show each recent gradient's share of a moving average. With look-ahead, the newest "
    "bar is nearly twice as tall and the others are slightly shorter.",
    beta=Slider("β", 0.9, [*linear(0.84, 0.98, 0.02), 0.99, 0.999]),
)
def shares(beta: float) -> Scene:
    age = np.arange(16)
    plain = (1 - beta) * beta**age
    ahead = beta * plain + (1 - beta) * (age == 0)
    marks = [
        bars(age - 0.2, plain, width=0.38, color="grey", label="moving average"),
        bars(age + 0.2, ahead, width=0.38, color="purple", label="with look-ahead"),
    ]
    x = Axis("age of the gradient, in steps", (-0.7, 15.7), ticks=range(0, 16, 3))
    return Scene(
        [Panel(marks, x, Axis("share of the average", (0, 0.3)), aspect=0.33)],
        note=f"The newest gradient's share rises from {plain[0]:.1%} to {ahead[0]:.1%}.",
    )


LARGE_EPS = "AdaSqrt, ε = 0.01"


def _color(name: str) -> str:
    return name.partition(",")[0]


@figure(
    caption="Pick a method, and see whether its valley is deeper than Adam's or only somewhere "
    "else. Bands span three seeds. In the second panel every method has its own best step size, "
    "and each dot is a fresh seed. Compare the gaps between rows with the spread within one.",
    alt="Left: validation loss against step size is a valley for each method, in different "
    "places but of similar depth. Right: test accuracies overlap for most methods, and AdaSqrt "
    "with its default ε lies far below.",
    method=Choice("method", "AdaMax", [*list(FAMILY)[1:], LARGE_EPS]),
    options=lambda losses, **_: {"method": [name for name in losses if name != "Adam"]},
)
def fair_race(
    method: str, rates: Array, losses: Mapping[str, Array], accuracies: Mapping[str, Array]
) -> Scene:
    """`losses[name]` has the axes (rates, seeds); `accuracies[name]` has the axis (seeds)."""
    curves, notes = list[Mark](), []
    for name in ("Adam", method):
        mean, color = losses[name].mean(axis=1), _color(name)
        best = mean.argmin()
        curves.append(seed_band(rates, losses[name], color=color))
        curves.append(line(rates, mean, label=name, color=color, dots=True, width=1.5))
        curves.append(points(rates[best], mean[best], symbol="ring", size=5, color=color))
        notes.append(
            f"{name}: best at α = {number(rates[best], 1)}, {accuracies[name].mean():.1%}."
        )
    rows = [guide(x=100 * accuracies["Adam"].mean(), label="Adam's mean")]
    left = 88
    for row, (name, scores) in enumerate(accuracies.items()):
        opacity = 0.85 if name in ("Adam", method) else 0.5
        y = -row + np.linspace(-0.2, 0.2, len(scores))
        rows.append(points(100 * scores, y, color=_color(name), opacity=opacity, size=2.5))
        rows.append(text(left, -row, name, anchor="start", dx=4, size=11, color=_color(name)))
        if 100 * scores.max() < left:
            rows.append(text(94, -row, f"← only {scores.mean():.0%}", size=11, color=_color(name)))
    panels = [
        Panel(
            curves,
            rate_axis(rates),
            Axis("validation loss", (0.07, 4), log=True),
            title="First tune each method",
            aspect=0.85,
        ),
        Panel(
            rows,
            Axis("test accuracy (%)", (left, 100)),
            Axis("method", (0.4 - len(accuracies), 0.6), ticks=[]),
            title="Then test it on fresh seeds",
            aspect=0.85,
        ),
    ]
    return Scene(panels, note=" ".join(notes))
