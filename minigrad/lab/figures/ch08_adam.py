"""Chapter 8: what does one step of Adam do?"""

from dataclasses import replace
from typing import Any

import numpy as np

from ... import optim
from ...arrays import Array
from ...sweep import trace
from ..controls import Choice, Slider, Toggle, logarithmic
from ..figure import figure
from ..landscapes import RAVINE, Landscape
from ..racing import ENTRANTS, YOURS, race, start_control
from ..runs import remembered, run, run_yours
from ..scene import Axis, Panel, Scene, bars, guide, line, points, text
from ..scene.axes import number
from ..tuning import seed_marks

STEPS = 200  # of the race
T = np.arange(1, 81)
NOISE = np.random.default_rng(0).normal(size=len(T))
GRADIENTS = {
    "steady, then noise": np.where(T <= 40, 2 + 0.3 * NOISE, 1.5 * (NOISE - NOISE[40:].mean())),
    "steady": np.full(len(T), 2.0),
    "zigzag": np.where(T % 2, 2.0, -2.0),
    "reversal": np.where(T <= 40, 2.0, -2.0),
    "sudden drop": np.where(T <= 20, 3.0, 0.3),
    "one spike": np.where(T == 20, 3.5, 0.0),
}
NAMES = {  # by whether momentum, scaling and the correction are on
    (True, True, True): "Adam",
    (True, True, False): "Adam without its correction",
    (True, False, True): "Momentum, corrected",
    (True, False, False): "Momentum",
    (False, True, True): "RMSProp, corrected",
    (False, True, False): "RMSProp",
}


def inside_adam(
    g: Array, beta2: float, momentum: bool, scaling: bool, correction: bool
) -> tuple[Array, Array, Array, Array, Array]:
    """m, v, m̂, v̂ and the step / α, at each step."""
    beta1 = 0.9 if momentum else 0.0
    steps = trace(lambda w, t: g[t - 1], 0.0, optim.Adam, len(T), betas=(beta1, beta2))
    m, v = np.transpose([(step.state["m"], step.state["v"]) for step in steps])
    m_hat, v_hat = (m / (1 - beta1**T), v / (1 - beta2**T)) if correction else (m, v)
    return m, v, m_hat, v_hat, m_hat / (np.sqrt(v_hat) + 1e-8) if scaling else m_hat


@figure(
    caption="Each bar is what one step subtracts from the parameter. Go on to step 80, and read "
    "the arithmetic. Try each run of gradients, and change their size. Then switch the three "
    "ingredients off, one at a time, and see which runs each one was needed for.",
    alt="Three plots over 80 steps: the gradients with their average m, the squared gradients "
    "with their average v, and Adam's step, which is about α while the gradients agree and "
    "shrinks when they turn to noise.",
    gradients=Choice("gradients", "steady, then noise", list(GRADIENTS)),
    size=Slider("their size ×", 1, logarithmic(0.1, 10, (1, 2, 5))),
    beta2=Slider("β2", 0.99, [0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999]),
    momentum=Toggle("average the gradient", True),
    scaling=Toggle("divide by the root", True),
    correction=Toggle("correct the bias", True),
)
def anatomy(
    gradients: str, size: float, beta2: float, momentum: bool, scaling: bool, correction: bool
) -> Scene:
    g = size * GRADIENTS[gradients]
    m, v, m_hat, v_hat, step = inside_adam(g, beta2, momentum, scaling, correction)
    name = NAMES.get((momentum, scaling, correction), "Gradient descent")
    time = Axis("step t", (0, len(T) + 1))

    def moment(symbol: str, seen: Array, raw: Array, hat: Array, color: str, on: bool) -> Any:
        look: dict[str, Any] = {"color": color, "trace": True, "opacity": 1 if on else 0.25}
        marks = [
            points(T, seen, size=2, color="grey", opacity=0.7, label="each step's g or g²"),
            line(T, raw, label=symbol, dash=True, width=1.5, **look),
        ]
        return [*marks, line(T, hat, label=f"{symbol}\u0302", **look)] if correction else marks

    first = moment("m", g, m, m_hat, "Momentum", momentum)
    second = moment("v", g**2, v, v_hat, "RMSProp", scaling)
    color = name if name in ("Adam", "Momentum", "RMSProp", "Gradient descent") else "purple"
    steps = [guide(y=1), guide(y=-1), bars(T, step, color=color, trace=True)]
    reach = 1.5 if np.abs(step).max() < 1.5 else 4
    panels = [
        Panel(first, time, Axis("gradient", (-4 * size, 4 * size)), title="Which way?", aspect=0.6),
        Panel(second, time, Axis("squared gradient", (-0.4 * size**2, 16 * size**2)),
              title="How large?", aspect=0.6),
        Panel(steps, time, Axis("in units of α", (-reach, reach)), title=f"The step: {name}",
              wide=True, aspect=0.28),
    ]  # fmt: skip
    sums = [
        f"{number(a)} / √{number(b)} = " if scaling else ""
        for a, b in zip(m_hat, v_hat, strict=True)
    ]
    notes = [
        f"Step {t}: g = {number(x)}, and the step is α times {working}{number(s)}."
        + (" That is off the chart." if abs(s) > reach else "")
        for t, x, working, s in zip(T, g, sums, step, strict=True)
    ]
    return Scene(panels, note=notes, steps=T.tolist(), step=39)


@remembered
def scaled_ravine(factor: float) -> Landscape:
    return replace(RAVINE, loss=lambda w: factor * RAVINE.loss(w))


@figure(
    caption="The penguin ravine, with a step size that suits each rule (Adam's is 0.1). "
    "Multiply the loss by 2, then by 100, "
    "then by 0.01. The best line stays where it is, and so do the paths of RMSProp "
    "and Adam. The lower plot always shows the original loss.",
    alt="Four optimizers cross the ravine. When the loss is scaled up or down, gradient descent "
    "and momentum explode or stall, while RMSProp and Adam follow the same paths as before.",
    factor=Slider("loss ×", 1, logarithmic(0.01, 100, (1, 2, 5))),
    start=start_control(RAVINE),
)
def rescaled_race(factor: float, start: tuple[float, float], rule: Any = None) -> Scene:
    """A reader's `rule` is offered Adam's step size."""
    ravine = scaled_ravine(factor)
    paths = {name: run(ravine, how, start, STEPS, lr=lr) for name, (how, lr) in ENTRANTS.items()}
    if rule is not None:
        paths[YOURS] = run_yours(ravine, rule, start, STEPS, lr=ENTRANTS["Adam"][1])
    return race(RAVINE, paths, start, STEPS)


def thinned(sizes: dict[int, Array], steps: dict[int, Array]) -> dict[int, Array]:
    """For each batch size, every ninth parameter's √v̂ and step, to three digits: a light page."""
    brief = np.vectorize(lambda x: float(f"{x:.3g}"))
    return {batch: brief([sizes[batch][:, ::9], steps[batch][:, ::9]]) for batch in sizes}


@figure(
    caption="Each dot is one of the network's parameters (every ninth is shown). Go back to step "
    "1, where every dot is on the line and moves by α, whatever the size of its gradient. Then go "
    "forward and watch the steps shrink. With larger batches there is less noise, and they stay "
    "near α for longer.",
    alt="A scatter plot of each parameter's step against the typical size of its gradient. The "
    "gradients span several powers of ten. The steps all start at α and later fall well below it.",
    batch=Choice("batch size", "32", ["8", "32", "512"]),
    options=lambda dots, **_: {"batch": dots},
)
def every_parameter(batch: str, times: list[int], dots: dict[int, Array]) -> Scene:
    """`dots` comes from `thinned`."""
    size, step = dots[int(batch)]
    cloud = points(size, step.clip(1.2e-3), color="Adam", opacity=0.5, size=2.5, frames=True)
    marks = [guide(y=1), text(1e-6, 1, "a full step, α", anchor="start", dx=6, dy=10), cloud]
    x = Axis("typical size of the gradient, √v̂", (1e-6, 0.3), log=True)
    y = Axis("step, in units of α", (1e-3, 3), log=True)
    notes = [
        f"At step {t:,} the median dot is at {number(middle, 2)} × α."
        for t, middle in zip(times, np.nanmedian(step, axis=1), strict=True)
    ]
    return Scene([Panel(marks, x, y, aspect=0.5)], note=notes, steps=times, step=3)


@figure(
    caption="Lines are medians of three seeds, in bands from the best to the worst. A ring in the "
    "first panel marks the step size at which that rule's run is drawn in the second. The rings "
    "open at each rule's best. Mistune all four by a factor of 3 or 10, in each direction.",
    alt="Left: final training loss against step size for four optimizers, as four U-shaped curves "
    "of similar depth at different places. Right: their training losses, pass by pass.",
    mistuning=Slider("best step size ×", 1, logarithmic(0.03, 10, (1, 3))),
)
def four_on_digits(mistuning: float, rates: Array, losses: dict[str, Array]) -> Scene:
    """`losses[name]` has the axes (rate, seed, pass)."""
    tuning, curves, sentences = [], [], []
    for name, found in losses.items():
        final = np.median(found[..., -1], axis=1)
        i = int(np.abs(np.log(rates / (mistuning * rates[final.argmin()]))).argmin())
        passes = np.arange(1, found.shape[-1] + 1)
        tuning += seed_marks(rates, found[..., -1], name, dots=False)
        tuning += [points(rates[i], final[i], color=name, symbol="ring", size=5)]
        curves += seed_marks(passes, found[i].T, name, dots=False)
        sentences.append(f"{name} {number(final[i], 2)} (α = {number(rates[i], 1)})")
    y = Axis("training loss", (0.02, 5), log=True)
    panels = [
        Panel(tuning, Axis("step size α", log=True), y, title="At the end"),
        Panel(curves, "passes through the data", y, title="Along the way"),
    ]
    return Scene(panels, note=f"Final loss: {', '.join(sentences)}.")
