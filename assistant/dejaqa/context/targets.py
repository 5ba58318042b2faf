"""What a command is pointed at: a suite file, or a bare URL that stands for a one-request suite."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dejaqa.api.builder import require_url
from dejaqa.compare.values import parse
from dejaqa.errors import UsageError
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.templates import literal
from dejaqa.suite.validation import validated

URL_SUITE = "(urls)"


def is_url(target: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]*://", target))


def open_target(target: str | Path) -> Suite:
    if is_url(str(target)):
        return url_suite(str(target))
    path = Path(target)
    if not path.exists() and re.match(
        r"localhost\b|[\w.-]+:\d+(/|$)|[\w-]+(\.[\w-]+)+/", str(target)
    ):
        raise UsageError(f"{target}: no such file. For a URL, write http://{target}")
    return load_suite(path)


def url_suite(
    url: str,
    method: str | None = None,
    headers: Sequence[str] = (),
    json_text: str | None = None,
    shape: bool = False,
) -> Suite:
    """Its baseline belongs to the method and the whole URL, secrets aside."""
    shown = require_url(url)
    method = (method or ("GET" if json_text is None else "POST")).upper()
    request: dict[str, Any] = {"name": f"{method} {shown}", "method": method, "url": literal(url)}
    request["headers"] = dict(map(_header, headers))
    if json_text is not None:
        try:
            parse(json_text)
        except json.JSONDecodeError as error:
            raise UsageError(f"the JSON body is not valid: {error}. Correct it.") from None
        request["body"] = literal(json_text)
        if "content-type" not in map(str.lower, request["headers"]):
            request["headers"]["Content-Type"] = "application/json"
    fields = {"name": URL_SUITE, "compare": "shape" if shape else None, "requests": [request]}
    return validated(Suite, fields, "the request")


def _header(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    if not colon:
        raise UsageError('a header has no colon. Write it as "Name: value".')
    return name.strip(), literal(value.strip())
