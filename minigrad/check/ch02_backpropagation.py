"""Checks for chapter 2."""

from collections.abc import Callable, Sequence
from functools import partial

from ..scalar import Value
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "02-backpropagation"


def _graph_gradients(a: float, b: float) -> list[float | None]:
    leaves = Value(a), Value(b)
    c = leaves[0] * leaves[1]
    (c * (c + leaves[0])).backward()
    return [leaf.grad for leaf in leaves]


graph_gradients = Check(
    "graph_gradients",
    _graph_gradients,
    returns=["da", "db"],
    cases=[{"a": 2.0, "b": 3.0}, {"a": -1.5, "b": 0.5}, {"a": 5.0, "b": -4.0}],
    wide=lambda draw: {"a": draw.number(), "b": draw.sparse().item()},
    section=Section(PAGE, "Slopes on a graph"),
    mistakes=[
        Mistake(
            "The route from c through d is missing",
            "c is used twice, so it collects two deliveries before it passes anything on.",
            lambda a, b: ((a * b + a) * b + a * b, (a * b + a) * a),
        ),
        Mistake(
            "The direct route from c to the loss is missing",
            "c is used twice, so it collects two deliveries before it passes anything on.",
            lambda a, b: (a * b * b + a * b, a * b * a),
        ),
        Mistake(
            "The route from a straight into d is missing",
            "a is used twice: count the arrows that leave it.",
            lambda a, b: ((2 * a * b + a) * b, (2 * a * b + a) * a),
        ),
        Mistake(
            "A product's slopes are swapped",
            "Ask how much a × b changes when a alone rises by 1.",
            lambda a, b: ((2 * a * b + a) * a + a * b, (2 * a * b + a) * b),
        ),
        Mistake(
            "da and db are swapped",
            "The gradient of a comes first.",
            lambda a, b: _graph_gradients(a, b)[::-1],
        ),
    ],
)

quotient_slopes = Check(
    "quotient_slopes",
    lambda a, b: (1 / b, -a / b**2),
    returns=["slope_a", "slope_b"],
    cases=[{"a": 3.0, "b": 2.0}, {"a": -1.0, "b": 4.0}, {"a": 0.0, "b": -0.5}],
    wide=lambda draw: {"a": draw.sparse().item(), "b": draw.number()},
    section=Section(PAGE, "A number that remembers"),
    mistakes=[
        Mistake(
            "The sign is wrong",
            "With a and b both positive, raising b makes the quotient smaller.",
            lambda a, b: (1 / b, a / b**2),
        ),
        Mistake(
            "b has the wrong power",
            "Write the quotient as a times a power of b, and differentiate that power.",
            lambda a, b: (1 / b, -a / b),
        ),
        Mistake(
            "The numerator is forgotten",
            "If a is 0, the quotient does not depend on b at all.",
            lambda a, b: (1 / b, -1 / b**2),
        ),
        Mistake(
            "The slopes are swapped",
            "The slope with respect to a comes first.",
            lambda a, b: (-a / b**2, 1 / b),
        ),
    ],
)


def cube(w: float) -> float:
    return w**3


def reciprocal(w: float) -> float:
    return 1 / w


def _central_difference(f: Callable[[float], float], w: float, h: float) -> float:
    return (f(w + h) - f(w - h)) / (2 * h)


def _any_nudge(draw: Draw) -> Case:
    w, f = draw.number(), (cube, reciprocal)[draw.count(1, 2) - 1]
    return {"f": f, "w": w, "h": abs(w) * draw.size(1e-3, 0.5)}


central_difference = Check(
    "central_difference",
    _central_difference,
    returns=["slope"],
    cases=[  # h is large, so that the formulas differ by more than rounding
        {"f": cube, "w": 2.0, "h": 0.25},
        {"f": reciprocal, "w": -3.0, "h": 0.1},
        {"f": abs, "w": 0.0, "h": 0.01},
    ],
    wide=_any_nudge,
    section=Section(PAGE, "Why not just nudge?"),
    mistakes=[
        Mistake(
            "The nudge goes one way only",
            "Evaluate f on both sides of w.",
            lambda f, w, h: (f(w + h) - f(w)) / h,
        ),
        Mistake(
            "The distance is wrong",
            "How far apart are the two points at which you evaluate f?",
            lambda f, w, h: 2 * _central_difference(f, w, h),
        ),
        Mistake(
            "h multiplies instead of dividing",
            "Python reads x / 2 * h as (x / 2) * h.",
            lambda f, w, h: _central_difference(f, w, h) * h**2,
        ),
        Mistake(
            "The nudges are half as long as asked",
            "Each point lies a whole h from w.",
            lambda f, w, h: _central_difference(f, w, h / 2),
        ),
        Mistake(
            "The sign is wrong",
            "A rising function has a positive slope.",
            lambda f, w, h: -_central_difference(f, w, h),
        ),
    ],
)


def _backward_pass(
    tape: Sequence[Sequence[tuple[int, float]]],
    deliver: Callable[[float, float, float], float] = lambda old, slope, g: old + slope * g,
    direction: int = -1,
    seed: float = 1.0,
) -> list[float]:
    grads = [0.0] * (len(tape) - 1) + [seed]
    for node in range(len(tape))[::direction]:
        for source, slope in tape[node]:
            grads[source] = deliver(grads[source], slope, grads[node])
    return grads


def _any_tape(draw: Draw) -> Case:
    tape: list[list[tuple[int, float]]] = [[]]
    for i in range(1, draw.count(2, 60)):
        sources = draw.rng.integers(i, size=draw.count(1, 4) - 1).tolist()
        tape.append([(j, draw.rng.normal() * draw.size(0.01, 100)) for j in sources])
    return {"tape": tape}


backward_pass = Check(
    "backward_pass",
    _backward_pass,
    returns=["grads"],
    cases=[
        {"tape": [[], [(0, 2.0)], [(1, 3.0)]]},
        {"tape": [[], [(0, 6.0)], [(1, 1.0)], [(1, 10.0), (2, 9.0)]]},
        {"tape": [[], [], [(0, 3.0), (0, 3.0)], [(1, 5.0)], [(2, -0.5), (1, 2.0)]]},
    ],
    wide=_any_tape,
    section=Section(PAGE, "Why the order matters"),
    mistakes=[
        Mistake(
            "A delivery overwrites the earlier ones",
            "A node that is used twice is owed a gradient from each use.",
            partial(_backward_pass, deliver=lambda old, slope, g: slope * g),
        ),
        Mistake(
            "The oldest node goes first",
            "A node must have received everything before it passes anything on.",
            partial(_backward_pass, direction=1),
        ),
        Mistake(
            "The list is back to front",
            "The pass runs backwards, but entry i of the result belongs to node i.",
            lambda tape: _backward_pass(tape)[::-1],
        ),
        Mistake(
            "The loss's own gradient is not set",
            "Everything starts from the derivative of the loss with respect to itself.",
            partial(_backward_pass, seed=0.0),
        ),
        Mistake(
            "The slope is delivered alone",
            "The chain rule also needs the gradient of the node that delivers.",
            partial(_backward_pass, deliver=lambda old, slope, g: old + slope),
        ),
        Mistake(
            "The slope is not used",
            "A gradient is scaled on its way along an arrow.",
            partial(_backward_pass, deliver=lambda old, slope, g: old + g),
        ),
    ],
)
