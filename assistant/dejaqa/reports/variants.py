"""The variants of baselines, for `variant list`."""

from __future__ import annotations

import json
from collections.abc import Mapping

from dejaqa.compare.values import brief, plain
from dejaqa.records import Baseline
from dejaqa.reports.documents import Document
from dejaqa.reports.wording import Line, Span
from dejaqa.suite.request import Request
from dejaqa.wording import count


def variant_documents(requests: list[Request], baselines: Mapping[str, Baseline]) -> list[Document]:
    return [
        {
            "request": request.name,
            "number": number,
            "name": variant.carried.name,
            "when": plain(flagged.when)
            if (flagged := request.variants.get(variant.carried.name or ""))
            else None,
            "status": variant.latest.status,
            "samples": len(variant.samples),
            "body": variant.latest.text,
        }
        for request in requests
        if request.name in baselines
        for number, variant in enumerate(baselines[request.name].variants, 1)
    ]


def render_variants(documents: list[Document]) -> list[Line]:
    lines: list[Line] = []
    for found in documents:
        if found["number"] == 1:
            lines.append([Span(found["request"], "bold")])
        flags = ", ".join(
            f"{name}={json.dumps(value)}" for name, value in (found["when"] or {}).items()
        )
        label = (found["name"] or "(no name)") + (f" when {flags}" if flags else "")
        body = brief(" ".join(found["body"][:400].split()), 70)
        about = f"status {found['status']}, {count(found['samples'], 'sample')}"
        lines.append([f"  {found['number']}  {label}  {about}  ", Span(body, "dim")])
    return lines or ["There is no baseline here. Run `dejaqa record` first."]
