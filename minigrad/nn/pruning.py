"""Magnitude pruning: keep the largest weights, and set the rest to 0."""

import copy
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .modules import Module

M = TypeVar("M", bound=Module)


def keep_largest(W: ArrayLike, keep: float) -> Array:
    """A copy of W with all but the fraction `keep` of largest magnitude set to 0.

    The count is rounded to a whole number, and of equal magnitudes the earlier one is kept.

    >>> keep_largest([0.1, -3.0, 2.0, -0.2], 0.5)
    array([ 0., -3.,  2.,  0.])
    """
    if not 0 <= keep <= 1:
        raise ValueError(f"keep is the fraction of weights to keep, from 0 to 1, not {keep}.")
    pruned = np.array(W)
    if not np.isfinite(pruned).all():
        raise ValueError("Weights that are nan or inf cannot be ranked. Did the run diverge?")
    largest_first = np.argsort(-np.abs(pruned), axis=None, kind="stable")
    pruned.flat[largest_first[round(keep * pruned.size) :]] = 0
    return pruned


def prune(model: M, *, keep: float) -> M:
    """A copy of a model or layer in which each weight matrix keeps only its largest entries.

    `keep` is the fraction that survives in each matrix. Biases are left alone.

    >>> from minigrad.nn import PowerLinear
    >>> int(np.count_nonzero(prune(PowerLinear(10, 10, p=2), keep=0.05).weight.data))
    5
    """
    state = model.state_dict() if isinstance(model, Module) else {}
    # A larger |φ| is a larger |w|, so pruning φ prunes the same entries.
    matrices = {name: keep_largest(x, keep) for name, x in state.items() if x.ndim == 2}
    if not matrices:
        raise TypeError(f"prune needs a Module with a weight matrix, not {type(model).__name__}.")
    pruned = copy.deepcopy(model)
    pruned.load_state_dict(state | matrices)
    return pruned
