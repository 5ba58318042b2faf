"""What a Gradio page would do, as the app's /config describes it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

_RELEASE = "6."
# Only a browser has a clock, and leaves a page.
_BROWSERS_OWN = ("tick", "unload")


class Listener(BaseModel):
    id: int
    targets: list[tuple[int | None, str]]
    inputs: list[int]
    outputs: list[int]
    backend_fn: bool
    queue: bool | None
    trigger_after: int | None
    trigger_only_on_failure: bool = False
    js: str | bool | None = None
    render_id: int | None = None
    component_prop_inputs: list[int] = []

    @property
    def needs_a_browser(self) -> bool:
        computes = isinstance(self.js, str) and bool(self.inputs or self.outputs)
        is_timed = any(event in _BROWSERS_OWN for _, event in self.targets)
        is_drawn = self.render_id is not None or bool(self.component_prop_inputs)
        return computes or is_timed or is_drawn


class _Component(BaseModel):
    id: int
    type: str
    props: dict[str, Any]


class _Config(BaseModel):
    version: str
    api_prefix: str
    components: list[_Component]
    dependencies: list[Listener]


@dataclass(frozen=True)
class Layout:
    api: str
    listeners: list[Listener]
    values: dict[int, Any]
    textbox: int
    is_multimodal: bool
    chatbot: int

    def on(self, event: str, *components: int) -> list[Listener]:
        """Those that wait for the event from one of the components, or from the page for `load`."""
        return [
            listener
            for listener in self.listeners
            if any(e == event and (c in components or e == "load") for c, e in listener.targets)
        ]

    def after(self, done: Listener) -> list[Listener]:
        following = (listener for listener in self.listeners if listener.trigger_after == done.id)
        return [listener for listener in following if not listener.trigger_only_on_failure]


def layout_of(text: str) -> Layout | None:
    """None unless it is plainly one chat, all of whose logic is on the server."""
    try:
        config = _Config.model_validate_json(text)
    except ValidationError:
        return None
    listeners = config.dependencies
    submitting = {c for listener in listeners for c, event in listener.targets if event == "submit"}
    boxes = [c for c in config.components if c.type.endswith("textbox") and c.id in submitting]
    chats = [c for c in config.components if c.type == "chatbot"]
    if not config.version.startswith(_RELEASE) or (len(boxes), len(chats)) != (1, 1):
        return None
    if any(listener.needs_a_browser for listener in listeners):
        return None
    values = {c.id: c.props.get("value", c.props.get("default_value")) for c in config.components}
    is_multimodal = boxes[0].type == "multimodaltextbox"
    return Layout(config.api_prefix, listeners, values, boxes[0].id, is_multimodal, chats[0].id)
