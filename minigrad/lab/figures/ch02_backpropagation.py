"""Chapter 2: how does one pass give every derivative?"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ... import optim
from ...scalar import Value
from ...tensor import Tensor
from ..controls import Choice, Slider, Toggle, linear
from ..figure import figure
from ..landscapes import BOWL
from ..racing import map_panel, path_marks
from ..runs import run
from ..scene import Axis, Mark, Panel, Scene, arrows, bars, guide, line, points, text
from ..scene.axes import number

NUDGES = [10 ** (k / 2) for k in range(-34, 1)]


@figure(
    caption="Shrink h. At first the line through the two points turns towards the tangent, and the "
    "error falls. Keep going: rounding takes over, and the estimate gets worse until it is 0. "
    "Nudging both ways is more accurate, but it meets the same wall.",
    alt="Left: the curve exp(w), its tangent at w = 1, and a line through two nearby points. "
    "Right: the error in that line's slope against h, on logarithmic axes, in the shape of a V.",
    h=Slider("nudge h", 1.0, NUDGES[::2]),
    central=Toggle("nudge both ways", False),
)
def nudge(h: float, central: bool) -> Scene:
    def estimate(h: Any, central: bool) -> Any:
        back = h if central else 0
        return (np.exp(1 + h) - np.exp(1 - back)) / (h + back)

    w, ends = np.linspace(-0.3, 2.3, 40), np.array([1 - h if central else 1, 1 + h])
    slope, sizes = estimate(h, central), np.array(NUDGES)
    curve = [
        line(w, np.exp(w), color="grey"),
        line(w, np.e * w, dash=True, width=1.5, label="tangent"),
        line(w, np.exp(1 + h) + slope * (w - 1 - h), color="rust", label="estimate"),
        points(ends, np.exp(ends), color="rust", size=4.5),
    ]
    errors = [
        line(sizes, abs(estimate(sizes, False) - np.e), color="purple", label="one way"),
        line(sizes, abs(estimate(sizes, True) - np.e), color="teal", dash=True, label="both ways"),
        points(h, abs(slope - np.e), color="rust", size=5.5),
        text([1e-12, 1e-4], 5, ["rounding wins", "the curve bends"], color="grey"),
    ]
    panels = [
        Panel(curve, Axis("w", (-0.3, 2.3)), Axis("exp(w)", (0, 9))),
        Panel(
            errors,
            Axis("nudge h", (3e-18, 3), log=True),
            Axis("error in the slope", (1e-12, 30), log=True, ticks=[1e-12, 1e-8, 1e-4, 1]),
        ),
    ]
    return Scene(panels, note=f"The estimate is {slope:.10f}; the true slope is {np.e:.10f}.")


class Box(NamedTuple):
    """A node of a drawn graph. Row 0 is at the top, and `x` runs from 0 to 10."""

    x: float
    row: int
    formula: str = ""
    inputs: tuple[str, ...] = ()
    function: Callable[..., Any] = Value


Graph = Mapping[str, Box]
Edge = tuple[str, str]  # a node, and one of its inputs
Numbers = dict[str, float]
HALF = 0.2  # half a box's height, in rows

TWO_PENGUINS = {
    "W": Box(2.4, 0),
    "b": Box(7.6, 0),
    "e₁": Box(2.4, 1, "−W + b − 3", ("W", "b"), lambda W, b: -W + b - 3),
    "e₂": Box(7.6, 1, "2W + b − 6", ("W", "b"), lambda W, b: 2 * W + b - 6),
    "s₁": Box(2.4, 2, "e₁²", ("e₁",), lambda e: e**2),
    "s₂": Box(7.6, 2, "e₂²", ("e₂",), lambda e: e**2),
    "loss": Box(5, 3, "(s₁ + s₂)/2", ("s₁", "s₂"), lambda s1, s2: (s1 + s2) / 2),
}
SHORTCUT = {
    "x": Box(2.6, 0),
    "u": Box(2.6, 1, "x²", ("x",), lambda x: x**2),
    "v": Box(7.4, 2, "u + 1", ("u",), lambda u: u + 1),
    "loss": Box(2.6, 3, "u × v", ("u", "v"), lambda u, v: u * v),
}


def forward(graph: Graph, **leaves: float) -> tuple[Numbers, dict[Edge, float]]:
    """Every node's value and every edge's slope, each node being differentiated on its own."""
    values, slopes = dict(leaves), dict[Edge, float]()
    for name, box in graph.items():
        if box.inputs:
            inputs: dict[str, Any] = {source: Value(values[source]) for source in box.inputs}
            result = box.function(*inputs.values())
            result.backward()
            values[name] = result.data
            slopes |= {(name, source): x.grad for source, x in inputs.items()}
    return values, slopes


def backward(
    graph: Graph, slopes: Mapping[Edge, float], order: Sequence[str], add: bool = True
) -> tuple[list[Numbers], list[Edge | None], list[str]]:
    """A backward pass in slow motion: the gradients, the edge and a sentence, at each step."""
    grads = dict.fromkeys(graph, 0.0) | {"loss": 1.0}
    history, notes = [dict(grads)], ["The loss's gradient is 1. Every other starts at 0."]
    edges = [(name, source) for name in order for source in graph[name].inputs]
    for name, source in edges:
        slope = slopes[name, source]
        so_far = grads[source] if add else 0.0
        grads[source] = so_far + slope * grads[name]
        history.append(dict(grads))
        notes.append(
            f"From {name} to {source}: slope {_short(slope)} × gradient {_short(grads[name])}. "
            f"The gradient of {source} is now {_short(grads[source])}."
        )
    return history, [None, *edges], notes


def _short(x: float) -> str:
    return number(x, 5)


def _ends(graph: Graph, edge: Edge) -> list[float]:
    """From the bottom of the input's box to the top of the node's."""
    node, source = graph[edge[0]], graph[edge[1]]
    lean = 0.9 * float(np.sign(node.x - source.x))
    return [source.x + lean, -source.row - HALF, node.x - lean, -node.row + HALF]


def _wires(
    graph: Graph, slopes: Mapping[Edge, float], lit: Sequence[Sequence[Edge | None]], back: bool
) -> list[Mark]:
    """Arrows with their slopes. `lit` holds the edges at work in each step."""
    ends = np.array([_ends(graph, edge) for edge in slopes])
    x, y = (0.72 * ends[:, :2] + 0.28 * ends[:, 2:]).T
    run_across = ends[:, 2] - ends[:, 0]
    shallow = abs(run_across) > 2  # a slope is written under a shallow arrow, or beside a steep one
    x = x + np.where(shallow, -0.3 * np.sign(run_across), 0.75 * np.sign(x - 5))
    y = y - 0.1 * shallow
    ends = ends[:, [2, 3, 0, 1]] if back else ends
    on = np.array([[edge in edges for edge in slopes] for edges in lit])
    known = on.cumsum(axis=0).astype(bool) | back
    words = np.where(known, [f"×{_short(slope)}" for slope in slopes.values()], "")
    active = [np.where(on, column, np.nan) for column in ends.T]
    return [
        arrows(*ends.T, color="grey", width=1.2),
        arrows(*active, color="rust" if back else "teal", width=3, frames=True),
        text(x.round(3), y.round(3), words, color="purple", frames=True),
    ]


def _diagram(
    graph: Graph, wires: Sequence[Mark], history: Sequence[Numbers], title: str, back: bool
) -> Panel:
    x, y = np.array([(box.x, -box.row) for box in graph.values()]).T
    names = [f"{name} = {box.formula}" if box.formula else name for name, box in graph.items()]
    prefix, color = ("grad ", "rust") if back else ("", "teal")
    shown = [[prefix + _short(now[n]) if n in now else "" for n in graph] for now in history]
    marks = [
        bars(x, y + HALF, base=y - HALF, width=4.2, color="faint", opacity=0.6),
        *wires,
        text(x, y, names, dy=9),
        text(x, y, shown, dy=-9, size=14, color=color, frames=True),
    ]
    frame = Axis("", (0, 10)), Axis("", (-3.25, 0.25))
    return Panel(marks, *frame, title=title, aspect=1.0, axes=False)


@figure(
    caption="On the way down, each node noted its value, and each arrow its slope (purple). Now "
    "move on one step at a time: on the way up, each arrow carries slope × gradient. W and b are "
    "used twice, so each collects two deliveries. Go back to step 0 to replay the forward pass.",
    alt="The graph of a line's loss on two penguins, drawn twice. In the first, values flow from W "
    "and b down to the loss. In the second, gradients flow from the loss back up to W and b.",
    W=Slider("weight W", 2.0, linear(-1, 3, 0.5)),
    b=Slider("bias b", 6.0, linear(2, 7, 0.5)),
)
def walk(W: float, b: float) -> Scene:
    graph, names = TWO_PENGUINS, list(TWO_PENGUINS)
    values, slopes = forward(graph, W=W, b=b)
    grads, edges, notes = backward(graph, slopes, names[::-1])
    down = [{name: values[name] for name in names[:n]} for n in range(2, len(names) + 1)]
    lit = [[(name, source) for source in graph[name].inputs] for name in names[1:]]
    said = [f"Forward: {n} = {graph[n].formula} = {_short(values[n])}." for n in names[2:]]
    notes[-1] += f" Done: dW = {_short(grads[-1]['W'])} and db = {_short(grads[-1]['b'])}."
    wires_down = _wires(graph, slopes, [*lit, []], back=False)
    wires_up = _wires(graph, slopes, [[]] * len(down) + [[edge] for edge in edges], back=True)
    panels = [
        _diagram(graph, wires_down, [*down, values], "Forward: values", back=False),
        _diagram(graph, wires_up, [{}] * len(down) + grads, "Backward: gradients", back=True),
    ]
    return Scene(panels, note=["Only W and b are known.", *said, *notes], step=len(down))


FAULTS = {
    "u goes before v": (("loss", "u", "v"), True),
    "= in place of +=": (("loss", "v", "u"), False),
}


@figure(
    caption="Step through both passes together, and watch u. It is owed two deliveries: one "
    "straight from the loss, and one through v. Each fault loses one of them on the way to x, and "
    "neither raises an error.",
    alt="Two backward passes over a graph in which u reaches the loss both directly and through v. "
    "The right pass and the faulty one end with different gradients for x.",
    fault=Choice("fault", "u goes before v", list(FAULTS)),
    x=Slider("x", 3.0, linear(1, 4, 0.5)),
)
def order(fault: str, x: float) -> Scene:
    _, slopes = forward(SHORTCUT, x=x)
    passes = {
        "Right: u waits for v": backward(SHORTCUT, slopes, list(SHORTCUT)[::-1]),
        f"Wrong: {fault}": backward(SHORTCUT, slopes, *FAULTS[fault]),
    }
    panels = []
    for name, (grads, edges, _) in passes.items():
        at = edges.index(("u", "x"))
        words = f"u passed on {_short(grads[at]['u'])}"
        passed = [[words if t >= at else ""] for t in range(len(edges))]
        wires = _wires(SHORTCUT, slopes, [[edge] for edge in edges], back=True)
        wires.append(text(3.1, -0.5, passed, anchor="start", color="rust", size=14, frames=True))
        panels.append(_diagram(SHORTCUT, wires, grads, name, back=True))
    (right, _, _), (wrong, _, notes) = passes.values()
    notes[-1] += f" In the end x has {_short(wrong[-1]['x'])}, not {_short(right[-1]['x'])}."
    return Scene(panels, note=[f"The faulty pass. {note}" for note in notes])


@figure(
    caption="Try any α. Without zero_grad, each step follows the sum of all the gradients so far. "
    "That sum is largest just as the run reaches the star, so the run sails past, and swings to "
    "and fro for ever.",
    alt="Left: two paths across the round bowl. One stops at the minimum; the other swings from "
    "side to side through it. Right: their intercepts, one settling and one a steady wave.",
    lr=Slider("step size α", 0.06, linear(0.02, 0.4, 0.02)),
)
def forgetting(lr: float) -> Scene:
    steps, w = 60, Tensor(BOWL.start, requires_grad=True)
    opt, visited = optim.SGD([w], lr=lr), [w.data.copy()]
    for _ in range(steps):
        BOWL.loss(w).backward()
        opt.step()
        visited.append(w.data.copy())
    runs = {
        "with zero_grad": (run(BOWL, optim.SGD, BOWL.start, steps, lr=lr), "SGD"),
        "without zero_grad": (np.array(visited), "rust"),
    }
    on_map, in_time = [], [guide(y=BOWL.minimum[0], label="best b")]
    for name, (path, color) in reversed(runs.items()):
        on_map += path_marks({name: path}, color=color, dots=color == "SGD")
        in_time += [line(range(steps + 1), path[:, 0], color=color, label=name, trace=True)]
    history = Panel(in_time, Axis("step", (0, steps)), Axis("intercept b", BOWL.x))
    late = [number(BOWL.excess(path[-20:]).mean(), 2) for path, _ in runs.values()]
    return Scene(
        [map_panel(BOWL, on_map, BOWL.start, point=None), history],
        note=f"Over the last 20 steps the loss averages {late[0]} above its minimum with "
        f"zero_grad, and {late[1]} without.",
    )
