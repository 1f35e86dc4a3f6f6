"""Checks for chapter 3."""

import numpy as np

from .. import ops
from ..arrays import Array
from .core import Check, Mistake, Section
from .draws import Case, Draw

PAGE = "03-tensors"


def _arrays(seed: int, **shapes: tuple[int, int]) -> dict[str, Array]:
    """Small whole numbers, none of them 0, which a reader can multiply by hand."""
    rng = np.random.default_rng(seed)
    return {name: rng.choice([-2.0, -1.0, 1.0, 2.0, 3.0], shape) for name, shape in shapes.items()}


def _layer(X: Array, W: Array, dZ: Array) -> list[Array]:
    _, *pullbacks = ops.linear(X, W, np.zeros(W.shape[1]))
    return [pullback(dZ) for pullback in pullbacks]


def _any_layer(draw: Draw) -> Case:
    n, n_in, n_out = (draw.count(1, 40) for _ in range(3))
    return {"X": draw.sparse(n, n_in), "W": draw.dense(n_in, n_out), "dZ": draw.dense(n, n_out)}


layer_gradients = Check(
    "layer_gradients",
    _layer,
    returns=["dX", "dW", "db"],
    cases=[
        _arrays(1, X=(2, 2), W=(2, 2), dZ=(2, 2)),
        _arrays(2, X=(4, 3), W=(3, 2), dZ=(4, 2)),
        _arrays(3, X=(1, 2), W=(2, 3), dZ=(1, 3)),
    ],
    wide=_any_layer,
    section=Section(PAGE, "Who gets the credit?"),
    mistakes=[
        Mistake(
            "dW is transposed",
            "dW has a row for each input and a column for each output, as W does.",
            lambda X, W, dZ: (dZ @ W.T, dZ.T @ X, dZ.sum(axis=0)),
        ),
        Mistake(
            "dX is transposed",
            "dX has a row for each example, as X does.",
            lambda X, W, dZ: (W @ dZ.T, X.T @ dZ, dZ.sum(axis=0)),
        ),
        Mistake(
            "W is not transposed",
            "dX sums over the outputs. Square arrays hide this, so try shapes that all differ.",
            lambda X, W, dZ: (dZ @ W, X.T @ dZ, dZ.sum(axis=0)),
        ),
        Mistake(
            "X is not transposed",
            "dW sums over the examples. Square arrays hide this, so try shapes that all differ.",
            lambda X, W, dZ: (dZ @ W.T, X @ dZ, dZ.sum(axis=0)),
        ),
        Mistake(
            "The examples are averaged",
            "If the loss is a mean, dZ already holds the 1/n. The layer only adds up.",
            lambda X, W, dZ: (dZ @ W.T, X.T @ dZ / len(X), dZ.mean(axis=0)),
        ),
        Mistake(
            "db is a mean",
            "A bias is used once for each example, and collects the whole of each gradient.",
            lambda X, W, dZ: (dZ @ W.T, X.T @ dZ, dZ.mean(axis=0)),
        ),
        Mistake(
            "db is summed along the wrong axis",
            "There is one bias for each output, and not one for each example.",
            lambda X, W, dZ: (dZ @ W.T, X.T @ dZ, dZ.sum(axis=1)),
        ),
        Mistake(
            "db is not summed",
            "b was broadcast over the examples, and its gradient must come back to b's shape.",
            lambda X, W, dZ: (dZ @ W.T, X.T @ dZ, dZ),
        ),
        Mistake(
            "db is summed to a single number",
            "Each output has a bias of its own.",
            lambda X, W, dZ: (dZ @ W.T, X.T @ dZ, dZ.sum()),
        ),
    ],
)


def _any_rows(draw: Draw) -> Case:
    n, width = draw.count(1, 40), draw.count(1, 40)
    return {"X": draw.dense(n, width), "s": draw.sparse(n, 1), "dZ": draw.dense(n, width)}


row_scale_gradients = Check(
    "row_scale_gradients",
    lambda X, s, dZ: (dZ * s, ops.unbroadcast(dZ * X, s.shape)),
    returns=["dX", "ds"],
    cases=[
        _arrays(4, X=(2, 3), s=(2, 1), dZ=(2, 3)),
        _arrays(5, X=(3, 3), s=(3, 1), dZ=(3, 3)),
        _arrays(6, X=(1, 2), s=(1, 1), dZ=(1, 2)),
    ],
    wide=_any_rows,
    section=Section(PAGE, "Why a broadcast's gradient sums"),
    mistakes=[
        Mistake(
            "ds is not summed",
            "Each entry of s was used for a whole row.",
            lambda X, s, dZ: (dZ * s, dZ * X),
        ),
        Mistake(
            "ds has lost an axis",
            "The numbers are right, but a gradient has exactly the shape of its array.",
            lambda X, s, dZ: (dZ * s, (dZ * X).sum(axis=1)),
        ),
        Mistake(
            "ds is summed along the wrong axis",
            "Unlike a bias, s is copied across the columns.",
            lambda X, s, dZ: (dZ * s, (dZ * X).sum(axis=0, keepdims=True)),
        ),
        Mistake(
            "ds is a mean",
            "An entry collects the whole gradient from each of its uses.",
            lambda X, s, dZ: (dZ * s, (dZ * X).mean(axis=1, keepdims=True)),
        ),
        Mistake(
            "ds ignores X",
            "This is a product and not a sum, so its slopes are not 1.",
            lambda X, s, dZ: (dZ * s, dZ.sum(axis=1, keepdims=True)),
        ),
        Mistake(
            "dX ignores s",
            "This is a product and not a sum, so its slopes are not 1.",
            lambda X, s, dZ: (dZ, (dZ * X).sum(axis=1, keepdims=True)),
        ),
    ],
)


def _log_softmax(Z: Array, axis: int = 1) -> Array:
    return ops.log_softmax(Z, axis=axis)[0]


def _unshifted(Z: Array) -> Array:
    return Z - np.log(np.exp(Z).sum(axis=1, keepdims=True))


def _log_of_shares(Z: Array) -> Array:
    return np.log(np.exp(Z) / np.exp(Z).sum(axis=1, keepdims=True))


stable_log_softmax = Check(
    "stable_log_softmax",
    _log_softmax,
    returns=["log_p"],
    cases=[
        {"Z": np.array([[0.0, 2.0, 1.0], [1.0, 1.0, -1.0]])},
        {"Z": np.array([[1000.0, 0.0, -1000.0]])},
        {"Z": np.array([[1000.0, 999.0], [-1000.0, -1002.0]])},
        {"Z": np.array([[0.0, -1000.0]])},
    ],
    wide=lambda draw: {"Z": draw.sparse(draw.count(1, 20), draw.count(1, 50)).clip(-2e3, 2e3)},
    section=Section(PAGE, "Two traps"),
    mistakes=[
        Mistake(
            "exp overflows",
            "The formula is right on paper. Make the scores safe before exp sees them.",
            _unshifted,
        ),
        Mistake(
            "Softmax is computed as on paper",
            "exp overflows on large scores, and tiny probabilities round to 0 before the log.",
            _log_of_shares,
        ),
        Mistake(
            "The log of a probability that has rounded to 0",
            "The shift is right. Now simplify the log of the quotient on paper.",
            lambda Z: np.log(np.exp(_log_softmax(Z))),
        ),
        Mistake(
            "One shift for all the rows",
            "A row that lies far below the others rounds to all zeros.",
            lambda Z: _unshifted(Z - Z.max()),
        ),
        Mistake(
            "The wrong axis",
            "The probabilities of one example, which is one row, must add up to 1.",
            lambda Z: _log_softmax(Z, axis=0),
        ),
        Mistake(
            "These are the probabilities",
            "The exercise asks for their logarithms.",
            lambda Z: np.exp(_log_softmax(Z)),
        ),
    ],
)


def _soft_target(Z: Array, Q: Array) -> Array:
    return (np.exp(_log_softmax(Z)) - Q) / len(Z)


def _any_targets(draw: Draw) -> Case:
    n, classes = draw.count(1, 40), draw.count(2, 20)
    Z = draw.rng.normal(size=(n, classes)) * draw.size(1e-3, 30)
    return {"Z": Z, "Q": draw.rng.dirichlet(np.full(classes, draw.size(0.1, 10)), n)}


soft_target_gradient = Check(
    "soft_target_gradient",
    _soft_target,
    returns=["dZ"],
    cases=[
        _arrays(7, Z=(2, 3)) | {"Q": np.array([[0.8, 0.1, 0.1], [0.0, 0.25, 0.75]])},
        _arrays(8, Z=(3, 2)) | {"Q": np.array([[1.0, 0.0], [0.4, 0.6], [0.1, 0.9]])},
    ],
    wide=_any_targets,
    section=Section(PAGE, "From scores to a loss"),
    mistakes=[
        Mistake(
            "The mean is forgotten",
            "The loss averages over the examples, so each counts for only a part of it.",
            lambda Z, Q: _soft_target(Z, Q) * len(Z),
        ),
        Mistake(
            "The classes are averaged too",
            "The loss sums over the classes, and averages only over the examples.",
            lambda Z, Q: _soft_target(Z, Q) / Z.shape[1],
        ),
        Mistake(
            "The sign is wrong",
            "Raising the score of a class that is already too likely raises the loss.",
            lambda Z, Q: -_soft_target(Z, Q),
        ),
        Mistake(
            "Scores in place of probabilities",
            "The derivative of the log of the sum is not the score itself.",
            lambda Z, Q: (Z - Q) / len(Z),
        ),
        Mistake(
            "Only the likeliest class is the target",
            "Every entry of Q has a term in the loss.",
            lambda Z, Q: _soft_target(Z, np.eye(Z.shape[1])[Q.argmax(axis=1)]),
        ),
    ],
)
