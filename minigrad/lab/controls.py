"""A figure's controls, declared once. Jupyter and the site each build their inputs from these."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from .scene.axes import number
from .scene.colors import OPTIMIZER_COLORS


@dataclass(frozen=True)
class Control:
    label: str
    value: Any

    def starting_at(self, value: Any) -> Self:
        return replace(self, value=value)

    def over(self, options: Iterable[Any]) -> Self:
        """The same control with other options. It opens where it did, or as near as it can."""
        raise NotImplementedError

    def ends(self) -> list[Any]:
        """The extreme settings, at which tests draw every figure."""
        raise NotImplementedError

    def data(self) -> dict[str, Any]:
        return {"kind": type(self).__name__.lower(), **asdict(self)}


@dataclass(frozen=True)
class Slider(Control):
    """Slides along `values`, so that every stop is a round number, on any scale."""

    values: Sequence[float]

    def __post_init__(self) -> None:
        values = np.asarray(self.values).tolist()
        if not min(values) <= self.value <= max(values):
            raise ValueError(f"{self.label} runs from {min(values)} to {max(values)}.")
        values = sorted({*values, self.value})
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "value", values[values.index(self.value)])

    def over(self, options: Iterable[Any]) -> Self:
        values = list(options)
        return replace(self, value=min(values, key=lambda x: abs(x - self.value)), values=values)

    def ends(self) -> list[Any]:
        return [self.values[0], self.values[-1]]

    def data(self) -> dict[str, Any]:
        return super().data() | {"names": [number(x, 6) for x in self.values]}


def linear(low: float, high: float, step: float) -> list[float]:
    """Evenly spaced stops.

    >>> linear(0, 0.3, 0.1)
    [0.0, 0.1, 0.2, 0.3]
    """
    return [round(low + i * step, 12) for i in range(round((high - low) / step) + 1)]


def logarithmic(
    low: float, high: float, each_decade: Iterable[float] = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
) -> list[float]:
    """Stops that repeat in each power of ten.

    >>> logarithmic(0.1, 3, (1, 3))
    [0.1, 0.3, 1.0, 3.0]
    """
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    stops = sorted(float(f"{k}e{e}") for k in each_decade for e in decades)
    return [x for x in stops if low <= x <= high]


@dataclass(frozen=True)
class Choice(Control):
    """One of a few named options."""

    options: Sequence[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "options", list(self.options))
        if self.value not in self.options:
            raise ValueError(f"{self.label} is one of {self.options}, not {self.value!r}.")

    def over(self, options: Iterable[Any]) -> Self:
        names = list(dict.fromkeys(map(str, options)))
        return replace(self, value=self.value if self.value in names else names[0], options=names)

    def ends(self) -> list[Any]:
        return list(self.options)


@dataclass(frozen=True)
class Toggle(Control):
    """On or off. One that is labelled with an optimizer's name shows its colour."""

    def ends(self) -> list[Any]:
        return [False, True]

    def data(self) -> dict[str, Any]:
        return super().data() | {"color": OPTIMIZER_COLORS.get(self.label)}


@dataclass(frozen=True)
class Point(Control):
    """A position (x, y) in a box: dragged on the site, and two sliders in Jupyter."""

    x: tuple[float, float]
    y: tuple[float, float]
    names: tuple[str, str] = ("x", "y")

    def __post_init__(self) -> None:
        x, y = map(float, self.value)
        if not (self.x[0] <= x <= self.x[1] and self.y[0] <= y <= self.y[1]):
            raise ValueError(f"{self.label} must lie within {self.x} and {self.y}.")
        object.__setattr__(self, "value", (x, y))

    def ends(self) -> list[Any]:
        return [(x, y) for x in self.x for y in self.y]


# Adam's two βs, opening at their defaults.
BETA1 = Slider("β1", 0.9, [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99])
BETA2 = Slider("β2", 0.999, [0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999, 0.9995, 0.9999])
