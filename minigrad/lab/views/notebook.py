"""Display a figure in a notebook: as widgets while its kernel lives, and else as a picture."""

import base64
import html
import math
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from .picture import WIDTH, png
from .still import Showable, markup, note

WIDGET = "application/vnd.jupyter.widget-view+json"
# Once its kernel has gone, JupyterLab shows a widget as "model not found", whatever else the
# output holds. So a hidden picture follows each widget, and takes the place of a dead one.
DEAD = ".jp-OutputArea-child:not(:has(.widget-vbox, img))"
STAND_IN = (
    f"<style>{DEAD}:has(+ * .minigrad-still) {{ display: none }} "
    f"{DEAD} + * .minigrad-still {{ display: block !important }}</style>"
)


def display_figure(figure: Showable) -> None:
    scene = figure.scene()
    picture = png(scene)
    bundle: dict[str, Any] = {"text/plain": figure.alt}
    bundle["image/png"] = base64.b64encode(picture).decode()
    if figure.controls or scene["steps"]:  # no HTML here, or Colab would show it instead
        model = Player(figure, scene, picture).box.model_id
        bundle[WIDGET] = {"version_major": 2, "version_minor": 0, "model_id": model}
    else:
        bundle["text/html"] = markup(figure, scene, picture)
    display(bundle, metadata={"image/png": {"width": WIDTH}}, raw=True)
    if WIDGET in bundle:
        hidden = (
            f'<div class="minigrad-still" style="display:none">{markup(figure, scene, picture)}'
        )
        display({"text/html": f"{hidden}</div>{STAND_IN}", "text/plain": ""}, raw=True)


class Player:
    """A figure's widgets. A control computes a new scene; the step slider only redraws it."""

    def __init__(self, figure: Showable, scene: dict[str, Any], picture: bytes) -> None:
        self.figure, self.scene = figure, scene
        self.inputs = {name: _inputs(control.data()) for name, control in figure.controls.items()}
        self.image = widgets.Image(value=picture, layout={"width": "100%", "margin": "0"})
        self.note = widgets.HTML(_paragraph(note(self.scene)))
        self.step = widgets.SelectionSlider(options=[0], **_look())
        self._match_steps()
        self.step.observe(self.redraw, "value")
        inputs = [widget for group in self.inputs.values() for widget in group]
        for widget in inputs:
            widget.observe(self.recompute, "value")
        controls = widgets.Box([*inputs, self.step], layout={"flex_flow": "row wrap"})
        caption = widgets.HTML(_paragraph(figure.caption, "opacity:.75"))
        parts = [controls, self.image, self.note, caption]
        self.box = widgets.VBox(parts, layout={"max_width": f"{WIDTH}px"})

    def recompute(self, change: Any = None) -> None:
        values = {
            name: group[0].value if len(group) == 1 else tuple(w.value for w in group)
            for name, group in self.inputs.items()
        }
        try:
            self.scene = self.figure.scene(**values)
        except Exception as error:  # Jupyter would only log it, and a reader's rule can fail
            self.note.value = _paragraph(f"{type(error).__name__}: {error}", "color:#c2185b")
            raise
        self.step.unobserve(self.redraw, "value")
        self._match_steps()
        self.step.observe(self.redraw, "value")
        self.redraw()

    def redraw(self, change: Any = None) -> None:
        self.image.value = png(self.scene, self.step.value)
        self.note.value = _paragraph(note(self.scene, self.step.value))

    def _match_steps(self) -> None:
        steps = self.scene["steps"] or {"label": "", "names": [""], "first": 0}
        options = tuple((name, i) for i, name in enumerate(steps["names"]))
        if options != self.step.options:
            self.step.options = options
            self.step.value = steps["first"]
        self.step.description = steps["label"]
        self.step.layout.display = None if self.scene["steps"] else "none"


def _inputs(control: dict[str, Any]) -> list[Any]:
    label, value = control["label"], control["value"]
    match control["kind"]:
        case "slider":
            options = list(zip(control["names"], control["values"], strict=True))
            return [widgets.SelectionSlider(options=options, value=value, **_look(label))]
        case "choice":
            return [widgets.Dropdown(options=control["options"], value=value, **_look(label))]
        case "toggle":
            layout = {"width": "auto", "margin": "2px 16px 2px 2px"}
            return [widgets.Checkbox(value, description=label, indent=False, layout=layout)]
    sides = zip(value, (control["x"], control["y"]), control["names"], strict=True)
    return [_coordinate(at, limits, f"{label}: {name}") for at, limits, name in sides]


def _coordinate(at: float, limits: tuple[float, float], label: str) -> Any:
    low, high = limits
    digits = math.ceil(-math.log10((high - low) / 40))  # round stops, at least 40 of them
    look = _look(label) | {"readout_format": f".{max(digits, 0)}f"}
    return widgets.FloatSlider(at, min=low, max=high, step=10.0**-digits, **look)


def _look(label: str = "") -> dict[str, Any]:
    style = {"description_width": "initial"}
    return {"description": label, "style": style, "layout": {"width": "48%", "min_width": "300px"}}


def _paragraph(words: str, style: str = "") -> str:
    return f'<p style="line-height:1.45;margin:.3em 0;{style}">{html.escape(words)}</p>'
