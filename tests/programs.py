"""Short programs that run on PyTorch and on minigrad alike, and how their runs are compared.

`scripts/compare_programs.py` writes them at random. A program is a list of steps, each of which
holds a line of Python and what PyTorch made of it: None for an error, or else a few numbers.
"""

import numpy as np

import minigrad

REFUSALS = (RuntimeError, TypeError, ValueError, IndexError)


def summary(arrays):
    """A number for each array, which any change to an entry or to the shape would alter."""
    return [
        None if x is None else float(np.sum((x.ravel() + 1) * np.cos(np.arange(x.size) + x.ndim)))
        for x in arrays
    ]


def on_minigrad(program):
    """How minigrad's run compares: the verdict, and the line on which it was reached."""
    names = {
        "tensor": minigrad.Tensor,
        "no_grad": minigrad.no_grad,
        "optim": minigrad.optim,
        "backward": lambda loss: loss.backward(),
    }

    def look(step):
        values = [minigrad.graph.value_of(names[name]) for name in step["values"]]
        return summary([*values, *(names[name].grad for name in step["leaves"])])

    last = {"values": [], "leaves": [], "summary": []}
    for step in program:
        try:
            exec(step["line"], names)
        except REFUSALS:
            if not same(look(last), last["summary"]):
                return "changed something and then refused", step["line"]
            return "agrees" if step["summary"] is None else "refuses", step["line"]
        if step["summary"] is None:
            return "runs what PyTorch refuses", step["line"]
        if not same(look(step), step["summary"]):
            return "differs", step["line"]
        last = step
    return "agrees", ""


def same(ours, theirs):
    missing = [x is None for x in ours] == [x is None for x in theirs]
    return missing and np.allclose(*np.array([ours, theirs], float), 1e-7, 1e-7, equal_nan=True)
