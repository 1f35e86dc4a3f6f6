"""A figure: a pure function from its controls' values to a scene."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import numpy as np

from . import screen
from .controls import Control
from .scene import Panel, Scene
from .travel import pack, unpack

Options = Callable[..., Mapping[str, Iterable[Any]]]


@dataclass(frozen=True)
class Figure:
    """Made by `@figure`. `inputs` are what a notebook handed it: results, or a reader's rule."""

    function: Callable[..., Scene | dict[str, Any]]
    caption: str
    alt: str
    controls: Mapping[str, Control]
    inputs: Mapping[str, Any] = field(default_factory=dict)
    options: Options | None = None

    def given(self, **given: Any) -> "Figure":
        """This figure with inputs, or with other starting values for its controls."""
        inspect.signature(self.function).bind_partial(**given)
        inputs = {**self.inputs, **{x: given[x] for x in given if x not in self.controls}}
        controls = dict(self.controls)
        if self.options and inputs:
            controls |= {x: controls[x].over(found) for x, found in self.options(**inputs).items()}
        controls |= {x: controls[x].starting_at(given[x]) for x in given if x in controls}
        return replace(self, controls=controls, inputs=inputs)

    def scene(self, **values: Any) -> dict[str, Any]:
        """The scene as plain data. A control that is not named keeps its starting value."""
        values = {name: control.value for name, control in self.controls.items()} | values
        for name in self.controls:
            if isinstance(values[name], list):  # a point, as JSON delivers it
                values[name] = tuple(values[name])
        with np.errstate(all="ignore"):  # sliders are meant to be pushed until runs diverge
            scene = self.function(**{**self.inputs, **values})
        return scene.data() if isinstance(scene, Scene) else scene

    def show(self, **given: Any) -> None:
        """Display the figure with its controls. Keywords are as for `given`."""
        screen.current.figure(self.given(**given))

    def spec(self) -> dict[str, Any]:
        """All that a page needs to show this figure, and for `from_spec` to make it again."""
        return {
            "module": self.function.__module__,
            "name": self.function.__name__,
            "caption": self.caption,
            "alt": self.alt,
            "controls": {name: control.data() for name, control in self.controls.items()},
            "inputs": pack(self.inputs),
            "scene": self.scene(),
        }


def figure(
    *, caption: str, alt: str, options: Options | None = None, **controls: Control
) -> Callable[[Any], Figure]:
    """Declare a figure. `caption` says what to try and notice; `alt` says what is drawn.

    `options` takes the figure's inputs, and gives the options of the controls that must follow
    them, so that the figure still fits when a reader changes the experiment.
    """
    return lambda function: Figure(function, caption, alt, controls, options=options)


def from_spec(spec: Mapping[str, Any]) -> Figure:
    found: Figure = getattr(import_module(spec["module"]), spec["name"])
    values = {name: control["value"] for name, control in spec["controls"].items()}
    return found.given(**values, **unpack(spec["inputs"]))


def plot(*panels: Panel, caption: str, alt: str, **options: Any) -> None:
    """Show panels without controls, such as a notebook's loss curves. Options are `Scene`'s."""
    scene = Scene(panels, **options).data()
    screen.current.figure(Figure(lambda: scene, caption, alt, {}))
