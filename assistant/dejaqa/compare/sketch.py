"""What a store keeps of a body for searching, worked out once for each response."""

from __future__ import annotations

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

from dejaqa.compare.response import BodyKind, Response
from dejaqa.compare.shapes import gist_of, shape_of

Shape = tuple[tuple[str, str, str], ...]


class Sketch(NamedTuple):
    kind: BodyKind
    # Sorted.
    shape: Shape
    gist_hash: str


def sketch_of(response: Response) -> Sketch:
    """It outlasts the parsed body, so a response that was compared is not parsed again."""
    if "sketch" not in vars(response):
        gist = sha256(gist_of(response).encode(errors="backslashreplace")).hexdigest()[:16]
        shape = _sorted(frozenset(shape_of(response.body)))
        keep_sketch(response, Sketch(response.body.kind, shape, gist))
    sketch: Sketch = vars(response)["sketch"]
    return sketch


def keep_sketch(response: Response, sketch: Sketch) -> None:
    vars(response)["sketch"] = sketch


@lru_cache(maxsize=64)
def _sorted(shape: frozenset[tuple[str, str, str]]) -> Shape:
    """Thousands of responses share one."""
    return tuple(sorted(shape))
