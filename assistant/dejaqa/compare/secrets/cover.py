"""Putting a mark in the place of each secret that the detector has found."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.formats import Span
from dejaqa.compare.secrets.marks import coarse_mark
from dejaqa.compare.values import Json, Number, make_object, pairs_of

_WORD = lazy(r"[\w.+/=-]+")
# A placeholder can change how the text around it reads, so a changed text is read again.
_READINGS = 4


def _stands_alone(text: str, span: Span) -> bool:
    """Whether it is all of the text, or one word in quotes, so that the rest reads the same."""
    around = text[max(0, span.start - 1) : span.start] + text[span.end : span.end + 1]
    return not around or (around in ('""', "''") and bool(_WORD.fullmatch(text, *span[:2])))


class Cover:
    def __init__(
        self, detector: Detector, mark: Callable[[Secret, Span], str] = coarse_mark
    ) -> None:
        self.detector = detector
        self._mark = mark

    def covered(self, secret: Secret) -> str:
        pieces, done = [], 0
        for span in secret.spans:
            pieces += [secret.text[done : span.start], self._mark(secret, span)]
            done = span.end
        return "".join(pieces) + secret.text[done:]

    def text(self, text: str, spans: Sequence[Span] | None = None) -> str:
        spans = self.detector.in_text(text) if spans is None else spans
        return self._settled(Secret((), text, tuple(spans))) if spans else text

    def _settled(self, secret: Secret) -> str:
        for _ in range(_READINGS):
            text, hidden = secret.text, self.covered(secret)
            if hidden == text or all(_stands_alone(text, span) for span in secret.spans):
                return hidden
            secret = replace(secret, text=hidden, spans=self.detector.in_text(hidden))
        return secret.text

    def body(self, response: Response) -> str:
        """A page, a table or any other text."""
        # First, since what only looks like a table would get new quotes around its secrets.
        text = self.text(response.text)
        if not (table := self.detector.table(replace(response, text=text))):
            return text
        named = (secret for secret in self.detector.in_value(table.value) if secret.is_named)
        hidden: Any = self.without(table.value, named)
        out = io.StringIO()
        writer = csv.writer(out, delimiter=table.delimiter, lineterminator="\n")
        writer.writerows([hidden["columns"], *hidden["rows"]])
        return self.text(out.getvalue())

    def without(self, value: Json, secrets: Iterable[Secret], depth: int = 0) -> Json:
        """The value with these of its secrets hidden. They are in the detector's order."""
        if not isinstance(value, list | dict):
            for secret in secrets:
                is_text = isinstance(value, str)
                value = self._settled(secret) if is_text else Number(self.covered(secret))
            return value
        pairs = [*pairs_of(value)] if isinstance(value, dict) else [("", v) for v in value]
        for at, below in groupby(secrets, lambda secret: secret.route[depth]):
            (name, child), inner = pairs[at], list(below)
            if inner[0].is_name and len(inner[0].route) == depth + 1:
                # The position keeps such keys apart, and marks them as ids.
                name, inner = f"redacted-{at:04}", inner[1:]
            pairs[at] = name, self.without(child, inner, depth + 1)
        return make_object(pairs) if isinstance(value, dict) else [child for _, child in pairs]
