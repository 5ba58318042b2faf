"""What a response must satisfy whatever its baseline says."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from dejaqa.api.redaction import HIDDEN, Redactor
from dejaqa.api.sources import read_source
from dejaqa.compare.judge import describe_status
from dejaqa.compare.refusals import leads_to_login
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.detector import Detector
from dejaqa.compare.secrets.names import Names
from dejaqa.compare.values import Json, Number, as_text, brief, dump, quote
from dejaqa.findings import Finding, Kind
from dejaqa.suite.request import Repeat, Step


def unexpected_status(step: Step, response: Response) -> Finding | None:
    expected = step.expect.status
    if not expected or response.status in expected:
        return None
    message = f"expected {' or '.join(map(str, expected))}, got {describe_status(response.status)}"
    return Finding(Kind.STATUS, None, str(expected[0]), str(response.status), message)


def unmet_denial(step: Step, response: Response) -> list[Finding]:
    """GraphQL refuses under a 200, with errors or with null for all that was asked."""
    is_due = isinstance(step, Repeat) and step.must_be_refused
    if not is_due or response.status >= 400 or leads_to_login(response):
        return []
    if step.is_graphql and isinstance(body := response.body.value, dict):
        data = body.get("data")
        answers = data.values() if isinstance(data, dict) else [data]
        if body.keys() & {"data", "errors"} and all(answer is None for answer in answers):
            return []
    message = f"expected a refusal, got {describe_status(response.status)}"
    return [Finding(Kind.EXPECTATION, None, None, str(response.status), message)]


def graphql_errors(step: Step, response: Response) -> list[Finding]:
    if not step.is_graphql or step.expect.graphql_errors or response.status >= 300:
        return []
    body = response.body.value
    errors = body.get("errors") if isinstance(body, dict) else None
    if not errors or not isinstance(errors, list):
        return []
    said = errors[0].get("message", errors[0]) if isinstance(errors[0], dict) else errors[0]
    message = f"under a {response.status}: {brief(dump(said), 120)}"
    return [Finding(Kind.GRAPHQL_ERRORS, "$.errors", None, dump(errors), message, len(errors))]


def expected_secrets(source: str, value: Json, not_secret: Iterable[str] = ()) -> list[str]:
    """What is secret in an expected value by the place where it is expected."""
    for name in reversed(re.findall(r"[^\W\d][\w-]*", source)):
        value = {name: value}
    found = Detector(Names(not_secret)).in_value(value)
    return [secret.text for secret in found if secret.is_named]


def unmet_values(
    expected: Mapping[str, tuple[Json, Json]], live: Response, stored: Response
) -> list[Finding]:
    """Each source has its value, and that value as it may be shown. The live response is judged."""
    findings = []
    for source, (value, shown) in expected.items():
        found, is_path = read_source(live, source), source.startswith("$")
        wrong = [actual for actual in found if not _meets(actual, value, source, live)]
        if found and not wrong:
            continue
        redacted = read_source(stored, source)
        is_open = list(map(dump, redacted)) == list(map(dump, found))
        # Only a text that stayed readable there shows that the suite calls the place no secret.
        is_public = any(isinstance(actual, str) and actual for actual in found)
        is_shown = is_open and (is_public or not any(expected_secrets(source, value)))
        before, place = dump(shown) if is_shown else quote(HIDDEN), Redactor().text(source)
        after = (dump(wrong[0]) if is_open else quote(HIDDEN)) if wrong else None
        message = f"expected {brief(before)}, got {brief(after or 'nothing')}"
        path, message = (place, message) if is_path else (None, f"{place}: {message}")
        findings.append(Finding(Kind.EXPECTATION, path, before, after, message, len(wrong) or 1))
    return findings


def holds(statuses: list[int], values: Mapping[str, Json], live: Response) -> bool:
    def is_met(source: str, value: Json) -> bool:
        found = read_source(live, source)
        return bool(found) and all(_meets(actual, value, source, live) for actual in found)

    return live.status in (statuses or [live.status]) and all(map(is_met, values, values.values()))


def _meets(actual: Json, expected: Json, source: str, response: Response) -> bool:
    """Headers, XML and plain text have no numbers, so 7 there is "7"."""
    body = response.body
    is_text = not source.startswith("$") or body.kind != "json" or body.syntax == "XML"
    return is_equal(expected, actual) or (is_text and as_text(expected) == actual)


def is_equal(one: Json, other: Json) -> bool:
    """4 equals 4.0 here. The baseline is what watches the spelling."""
    if isinstance(one, Number) and isinstance(other, Number):
        return one.amount == other.amount
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(is_equal(one[n], other[n]) for n in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(is_equal, one, other))
    return one == other
