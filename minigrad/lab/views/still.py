"""A figure as HTML that needs no Python: its picture, its note and its caption."""

import base64
import html
from collections.abc import Mapping
from typing import Any, Protocol

from ..controls import Control
from .picture import WIDTH


class Showable(Protocol):
    """What a view needs of a figure."""

    @property
    def caption(self) -> str: ...
    @property
    def alt(self) -> str: ...
    @property
    def controls(self) -> Mapping[str, Control]: ...
    def scene(self, **values: Any) -> dict[str, Any]: ...


def markup(
    figure: Showable, scene: dict[str, Any], picture: bytes, attributes: str = "", more: str = ""
) -> str:
    encoded = base64.b64encode(picture).decode()
    return (
        f'<figure {attributes}><img src="data:image/png;base64,{encoded}" '
        f'alt="{html.escape(figure.alt)}" width="{WIDTH}">'
        f'<p class="note">{html.escape(note(scene))}</p>'
        f"<figcaption>{html.escape(figure.caption)}</figcaption>{more}</figure>"
    )


def note(scene: dict[str, Any], step: int | None = None) -> str:
    if step is None:
        step = scene["steps"]["first"] if scene["steps"] else 0
    return scene["notes"][min(step, len(scene["notes"]) - 1)]
