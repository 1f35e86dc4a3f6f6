"""Chapter 7: are the first steps too small or too large?"""

from itertools import cycle

import numpy as np

from ... import optim
from ...arrays import Array
from ...sweep import trace
from ..controls import BETA1, BETA2, Choice, Slider, Toggle, linear
from ..figure import figure
from ..runs import remembered
from ..scene import Axis, Panel, Scene, band, bars, guide, line, points, text
from ..scene.axes import number
from ..tuning import rate_axis, seed_marks


@figure(
    caption="The gradient never changes, so every curve ought to be flat at 1. The step is the "
    "curve for m divided by the curve for √v. Reveal it. Push β2 to 0.9999, then β1 to 0. Then "
    "find βs that make the early steps err the other way.",
    alt="First panel: m reaches its true value in tens of steps, while the root of v takes "
    "thousands. Second, once revealed: their ratio, the step, which rises to 6.57 times its "
    "proper size and slowly returns.",
    beta1=BETA1,
    beta2=BETA2,
    reveal=Toggle("reveal the step", False),
)
def cold_start(beta1: float, beta2: float, reveal: bool) -> Scene:
    t = np.arange(1, 30_001)
    m, root_v = 1 - beta1**t, np.sqrt(1 - beta2**t)
    step = m / root_v
    worst = np.abs(np.log(step)).argmax()
    last_wrong = t[np.abs(step - 1) > 0.1].max(initial=0)
    shown = np.unique(np.geomspace(1, len(t), 160).astype(int)) - 1
    time = Axis("step t", (0.8, len(t)), log=True)
    averages = [
        guide(y=1),
        line(t[shown], m[shown], label="m", color="Momentum"),
        line(t[shown], root_v[shown], label="√v", color="RMSProp", dash=True),
    ]
    rise = 10 if step[worst] > 1 else -10  # keep the label clear of the curve
    answer = [
        band(t[shown], 1, step[shown], color="purple"),
        line(t[shown], step[shown], label="m / √v", color="purple"),
        points(t[worst], step[worst], color="purple", size=4),
        text(t[worst], step[worst], f"{number(step[worst])}×", anchor="start", dx=7, dy=rise),
    ]
    question = [text(150, [12, 1 / 12], ["too large?", "too small?"], size=15, color="grey")]
    steps = [guide(y=1), *(answer if reveal else question)]
    length = Axis("length, in units of α", (0.01, 200), log=True)
    panels = [
        Panel(averages, time, Axis("fraction of its true value", (0, 1.05)),
              title="The averages climb from zero"),
        Panel(steps, time, length, title="The step is their ratio"),
    ]  # fmt: skip
    verdict = (
        f"The step is furthest out at t = {t[worst]}, where it is {number(step[worst])} times "
        f"its proper size. It is over 10% out until t = {last_wrong:,}."
    )
    return Scene(panels, note=verdict if reveal else "Make your prediction, then reveal the step.")


STARTS = {  # each way of starting, with its title and what it does to the estimate
    "from zero": ("Start from zero", "Too low"),
    "from the first gradient": ("Start from the first gradient", "Right on average, but scattered"),
    "from zero, corrected": ("Start from zero, and correct", "Right on average, and narrowing"),
}
STEPS = 20


@remembered
def shares(start: str, beta: float) -> Array:
    """Row t − 1 holds each gradient's share of the average after step t."""
    pulses = np.eye(STEPS)  # entry i sees a 1 at step i + 1 only, so its average is that share
    run = trace(lambda w, t: pulses[t - 1], np.zeros(STEPS), optim.Momentum, STEPS, beta=beta)
    weights = np.array([step.state["m"] for step in run])
    missing = 1 - weights.sum(axis=1)
    if start == "from the first gradient":
        weights[:, 0] += missing
    return weights / (1 - missing[:, None]) if start == "from zero, corrected" else weights


@remembered
def noisy_squares() -> Array:
    """Squared gradients whose true mean is 1, for each step of 400 runs."""
    return np.random.default_rng(0).normal(size=(STEPS, 400)) ** 2


def share_panel(start: str, beta: float) -> Panel:
    """A bar for each gradient's share of v and, at 0, one for whatever share is left over."""
    weights = shares(start, beta)
    marks = [bars(range(1, STEPS + 1), weights.round(4), color="RMSProp", frames=True)]
    if start == "from zero":
        left_over = 1 - weights.sum(axis=1, keepdims=True)
        marks.append(bars(0, left_over.round(4), color="grey", frames=True))
        marks.append(text(0.5, 0.3, "← the made-up zero", anchor="start", dx=4))
    elif start == "from the first gradient":
        marks.append(text(1.5, 0.3, "← one noisy gradient", anchor="start", dx=4))
    else:
        marks.append(text(STEPS / 2, 0.3, "every gradient has its say"))
    x = Axis("step that the gradient came from", (-1, STEPS + 1))
    return Panel(marks, x, Axis("share of v", (0, 1)), title=STARTS[start][0], aspect=0.4)


def estimate_panel(start: str, beta: float) -> Panel:
    """What that average says, step by step, in each of many runs."""
    t, runs = np.arange(1, STEPS + 1), shares(start, beta) @ noisy_squares()
    low, high = np.percentile(runs, [10, 90], axis=1).round(3)
    marks = [
        band(t, low, high, color="RMSProp", opacity=0.3, label="middle 80% of runs"),
        guide(y=1, label="true value"),
        line(t, runs.mean(axis=1), label="mean of all runs", trace=True),
    ]
    axes = Axis("step t", (0, STEPS + 1)), Axis("estimate", (0, 3))
    return Panel(marks, *axes, title=STARTS[start][1], aspect=0.4)


@figure(
    caption="Four hundred runs each estimate the mean of a noisy g², which is really 1. For each "
    "way of starting, the bars show what the estimate is made of, and the band shows what the "
    "runs find. Go through the steps and follow the tallest bar. Then raise β2: only the "
    "corrected average is unharmed.",
    alt="Three ways to start an average. From zero, the zero holds most of it and the estimate "
    "is too low. From the first gradient, that gradient holds most of it and the estimate is "
    "scattered. Corrected, all gradients share it and the estimate narrows around the truth.",
    beta=Slider("β2", 0.98, [0.95, 0.98, 0.99, 0.995, 0.999]),
)
def three_starts(beta: float) -> Scene:
    panels = [draw(start, beta) for start in STARTS for draw in (share_panel, estimate_panel)]
    first = np.column_stack([shares(start, beta)[:, 0] for start in STARTS])
    notes = [
        f"After step {t}, the first gradient's share under the three starts is {a:.1%}, {b:.1%} "
        f"and {c:.1%}."
        for t, (a, b, c) in enumerate(first, start=1)
    ]
    return Scene(panels, note=notes, steps=range(1, STEPS + 1))


@figure(
    caption="Each curve is one β2: the median of three seeds, in a band from the best to the "
    "worst. With the correction the three curves lie almost on top of one another. Without it, "
    "each extra 9 in β2 slides the curve to the left. Compare the panels at α = 0.03, and then "
    "compare their lowest points.",
    alt="Training loss against step size for three values of β2. With bias correction the three "
    "U-shaped curves coincide. Without it they are about as deep, but lie at different step sizes.",
    beta1=Choice("β1", "0.9", ["0", "0.9"]),
    epoch=Slider("passes through the data", 4, linear(1, 4, 1)),
    options=lambda losses, **_: {
        "beta1": [beta1 for _, beta1, _ in losses],
        "epoch": range(1, 1 + min(found.shape[-1] for found in losses.values())),
    },
)
def ablation(
    beta1: str, epoch: int, rates: Array, losses: dict[tuple[str, float, float], Array]
) -> Scene:
    """`losses[version, β1, β2]` has the axes (rate, seed, pass through the data)."""
    beta2s = dict.fromkeys(beta2 for _, _, beta2 in losses)
    colors = dict(zip(beta2s, cycle(["sky", "purple", "rust", "teal", "navy"])))
    shared = [guide(x=10**-1.5), text(10**-1.5, 6, "α = 0.03", anchor="start", dx=5, color="grey")]
    panels, sentences = [], []
    for version in ("corrected", "uncorrected"):
        marks, best = [guide(y=np.log(10), label="blind guessing"), *shared], []
        for beta2, color in colors.items():
            found = losses[version, float(beta1), beta2][..., int(epoch) - 1]
            style = {"color": color, "dash": beta2 == 0.9999, "width": 1.5}
            marks += seed_marks(rates, found, f"β2 = {beta2}", **style)
            best.append(number(rates[np.median(found, axis=1).argmin()], 1))
        x = rate_axis(rates)
        y = Axis("training loss", (0.03, 10), log=True)
        panels.append(Panel(marks, x, y, title=version.capitalize()))
        sentences.append(f"Best α for each β2, {version}: {', '.join(best)}.")
    return Scene(panels, note=" ".join(sentences))
