"""A bug report that can be pasted into a tracker, with a curl line that reproduces it."""

from __future__ import annotations

import re
import shlex
from pathlib import Path
from urllib.parse import quote

from dejaqa.compare.values import Json, as_text, brief, dump, parse
from dejaqa.findings import RunInfo
from dejaqa.records import StoredResponse, StoredResult
from dejaqa.reports.text import View, render_result
from dejaqa.reports.wording import Line

_SLOT = re.compile(r"(?<!\\)\{\{\s*(?:env\.)?([^{}\s]+)\s*\}\}")


def _word(template: str) -> str:
    """One shell word, in which only the suite's own slots expand, as variables."""
    word = ""
    for at, piece in enumerate(_SLOT.split(template)):
        if at % 2:
            word += '"${' + re.sub(r"[^A-Za-z0-9]", "_", piece).upper() + '}"'
        elif piece:
            word += shlex.quote(piece.replace("\\{{", "{{"))
    return word or "''"


def _table(definition: dict[str, str], part: str) -> dict[str, Json]:
    found = parse(definition.get(part, "{}"))
    return found if isinstance(found, dict) else {}


def _form_part(name: str, part: Json) -> list[str]:
    """With -F, curl would read a value that starts with @ or < as a file's name."""
    fields = part if isinstance(part, dict) else {}
    if "file" not in fields:
        return ["--form-string", _word(f"{name}={as_text(fields.get('value', ''))}")]
    return ["-F", _word(f"{name}=@{dump(fields['file'])}")]


def curl_line(response: StoredResponse) -> str:
    definition = response.definition
    method = {"GET": [], "HEAD": ["--head"]}.get(response.method, ["-X", response.method])
    words = ["curl", "-i", "--globoff", *method, shlex.quote(response.url)]
    headers = _table(definition, "headers")
    if "json" in definition and "content-type" not in map(str.lower, headers):
        headers["Content-Type"] = "application/json"
    for name, value in headers.items():
        words += ["-H", _word(f"{name}: {as_text(value)}")]
    for name, values in _table(definition, "form").items():
        for value in values if isinstance(values, list) else []:
            words += ["--data-urlencode", _word(f"{quote(name)}={as_text(value)}")]
    if "auth" in definition:
        words += ["-H", _word(definition["auth"])]
    if cookies := _table(definition, "cookies"):
        words += ["-b", _word("; ".join(f"{n}={as_text(value)}" for n, value in cookies.items()))]
    for name, parts in _table(definition, "multipart").items():
        for part in parts if isinstance(parts, list) else []:
            words += _form_part(name, part)
    if "body_file" in definition:
        words += ["--data-binary", _word(f"@{as_text(parse(definition['body_file']))}")]
    elif "json" in definition:
        words += ["--data-raw", _word(definition["json"])]
    elif "body" in definition:
        words += ["--data-raw", _word(as_text(parse(definition["body"])))]
    return " ".join(words)


def _stamp(run: RunInfo) -> str:
    commit = f", commit {run.commit[:7]}" if run.commit else ""
    link = f", {run.ci_url}" if run.ci_url else ""
    return f"{run.started_at.astimezone():%Y-%m-%d %H:%M %Z} (run {run.id}{commit}{link})"


def render_bug(stored: StoredResult, response: StoredResponse | None) -> list[Line]:
    """With no response, as for a probe, the check itself is what reproduces it."""
    result, run = stored.result, stored.run
    failing = [finding for finding in result.findings if finding.fails()]
    lead = failing[0]
    more = f", and {len(failing) - 1} more" if len(failing) > 1 else ""
    what = f"{lead.path} {lead.kind}" if lead.path else f"{lead.kind} {brief(lead.message, 40)}"
    lines: list[Line] = [
        f"Title: {result.name}: {what}{more}",
        f"Where: suite {run.suite}, environment {run.environment}, branch {run.branch}",
        f"Observed: {_stamp(run)}",
        *([f"First seen: {_stamp(lead.first_seen)}"] if lead.first_seen else []),
        *([f"Last good: {_stamp(lead.last_good)}"] if lead.last_good else []),
        "",
        "To reproduce:",
    ]
    if response is None:
        command = ["dejaqa", "check", Path(run.suite_file or "SUITE").name, "--only", result.name]
        shown = render_result(result, View(run.started_at))
        return [*lines, f"  {shlex.join(command)} --env {shlex.quote(run.environment)}", "", *shown]
    lines.append(f"  {(curl := curl_line(response))}")
    if '"${' in curl or "<redacted" in curl:
        lines.append(
            "  Secrets are left out: set the shell variables, and fill in each <redacted>."
        )
    lines += ["", "Differences from the accepted response:"]
    lines += [f"  - {f.severity}: {f.path or 'response'} {f.kind}, {f.message}" for f in failing]
    body = dump(response.body.value) if response.body.kind == "json" else response.text
    return [*lines, "", f"Actual response, status {response.status}:", f"  {brief(body, 600)}"]
