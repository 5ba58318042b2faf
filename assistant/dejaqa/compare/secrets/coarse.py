"""Comparing with a body that an earlier version stored, which hid more and marked less."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dejaqa.compare.baseline import Variant
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.cover import Cover
from dejaqa.compare.secrets.detector import Detector, Secret
from dejaqa.compare.secrets.formats import SecretKind, Span
from dejaqa.compare.secrets.marks import HIDDEN, VOID, coarse_mark, coarsened, is_data
from dejaqa.compare.secrets.names import is_notable
from dejaqa.compare.secrets.values import KnownSecrets, is_distinctive
from dejaqa.compare.shapes import spots
from dejaqa.compare.times import readings
from dejaqa.compare.values import Json, make_object, pairs_of

_OPENING = lazy(r'"([^"]{1,80}+)"\s*+:\s*+[{\[]')


def levelled(variants: Sequence[Variant], new: Response) -> tuple[Sequence[Variant], Response]:
    """If any of these bodies has coarse marks, all get them. Otherwise they stay as they are."""
    bodies = [new, *(s for v in variants if v.latest.status == new.status for s in v.samples)]
    coarse = [body for body in bodies if body.is_coarse]
    if len(coarse) in (0, len(bodies)) or any(new.text == body.text for body in bodies[1:]):
        return variants, new
    if not any(map(_may_hide, coarse)):
        return variants, new
    return [
        replace(variant, samples=[_like(coarse, sample) for sample in variant.samples])
        for variant in variants
    ], _like(coarse, new)


def _may_hide(body: Response) -> bool:
    """A hidden setting is a zero, which only the name of its object gives away."""
    return "<redacted" in body.text or any(map(is_notable, _OPENING.findall(body.text)))


def _like(coarse: list[Response], response: Response) -> Response:
    if response.is_coarse or response.binary:
        return response
    detector = Detector()
    found = detector.in_body(response)
    is_marked = any(HIDDEN in body.text for body in coarse)
    if not (found or is_marked):
        return response
    # What they show under a secret's name, `not_secret` has named.
    shown = {
        secret.names[-1]
        for body in (coarse if any(map(is_data, found)) else ())
        for secret in detector.in_body(body)
        if is_data(secret) and secret.text.strip("0.")
    }

    # Such data was taken for a secret, and so hidden wherever the response repeated it.
    data = (s for s in found if is_data(s) and s.names[-1] not in shown)
    if repeated := {s.text for s in data if is_distinctive(s.text) and not s.spans[0].is_number}:
        detector = Detector(known=KnownSecrets(repeated))
        found = detector.in_body(response)

    def mark(secret: Secret, span: Span) -> str:
        text = secret.text[span.start : span.end]
        if span.kind is SecretKind.KNOWN:
            return coarse_mark(secret, span)
        if (VOID.fullmatch(text) and is_marked) or (
            is_data(secret) and secret.names[-1] not in shown
        ):
            return coarse_mark(secret, span)
        return coarsened(text) if REDACTED.fullmatch(text) else text

    cover = Cover(detector, mark)
    if response.body.kind != "json":
        return replace(response, text=cover.body(response), is_coarse=True)
    value = cover.without(response.body.value, (secret for secret in found if not secret.is_name))
    names = {s.name for body in coarse for s in spots(body.body.value) if s.value == HIDDEN}
    value = _without_times(value, names)
    if value == response.body.value:
        return response
    return replace(response.with_value(value), is_coarse=True)


def _without_times(value: Json, names: set[str], name: str = "") -> Json:
    """A credential's expiry was taken for a secret, and so hidden in later responses too."""
    if isinstance(value, dict):
        return make_object([(n, _without_times(child, names, n)) for n, child in pairs_of(value)])
    if isinstance(value, list):
        return [_without_times(child, names, name) for child in value]
    return HIDDEN if name in names and isinstance(value, str) and readings(value) else value
