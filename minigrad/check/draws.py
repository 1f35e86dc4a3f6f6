"""Random inputs over wide ranges, on which an answer that is nearly right comes apart."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..arrays import Array
from ..optim.rule import Rule

Case = Mapping[str, Any]  # arguments by name, in the order of the signature


class Draw:
    """The makings of one case. Its arrays share a scale, from 10⁻⁶ to 10⁶, and a share of zeros."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.scale = self.size(1e-6, 1e6)
        self.zeros = (0, 0, 0.5, 0, 1)[seed % 5]

    def size(self, low: float, high: float) -> float:
        """As likely in each power of ten as in any other."""
        return math.exp(self.rng.uniform(math.log(low), math.log(high)))

    def count(self, low: int, high: int) -> int:
        return int(self.size(low, high + 1))

    def beta(self) -> float:
        return 1 - self.size(1e-4, 0.9)

    def number(self) -> float:
        return self.scale * self.rng.normal()

    def dense(self, *shape: int) -> Array:
        return self.scale * self.rng.normal(size=shape)

    def sparse(self, *shape: int) -> Array:
        return np.where(self.rng.random(shape) < self.zeros, 0.0, self.dense(*shape))

    def shape(self) -> tuple[int, ...]:
        return tuple(self.count(1, 6) for _ in range(self.count(1, 3)))


SETTINGS: dict[str, Callable[[Draw], float]] = {
    "lr": lambda draw: draw.size(1e-5, 3),
    "eps": lambda draw: draw.size(1e-10, 1),
    "weight_decay": lambda draw: draw.size(1e-3, 0.3),
    "p": lambda draw: draw.count(1, 8),
    **dict.fromkeys(["beta", "beta1", "beta2"], Draw.beta),
}


def any_step(rule: Callable[..., Any]) -> Callable[[Draw], Case]:
    """One step from anywhere in a long run, with the state that the steps before it would leave."""

    def step(draw: Draw) -> Case:
        read, shape, last = Rule(rule), draw.shape(), draw.count(1, 100_000)
        settings = {name: SETTINGS[name](draw) for name in read.hyperparameters}
        w = draw.rng.normal(size=shape) * draw.size(1e-3, 1e3)
        state = [np.zeros(shape) for _ in read.state]
        for t in range(max(1, last - 3), last):
            g = draw.dense(*shape) * draw.size(0.1, 10)
            _, *state = read([w, g, *state], t, settings)
        arrays = {"w": w, "g": draw.sparse(*shape), **dict(zip(read.state, state, strict=True))}
        return {**arrays, "t": last, **settings}

    return step
