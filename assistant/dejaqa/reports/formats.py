"""The formats of a run's report."""

from __future__ import annotations

from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from dejaqa.findings import Report
    from dejaqa.reports.text import View

# Plain text has no form by which to know it again.
TEXT_MARK = "-- dejaqa"


class Format(NamedTuple):
    # A function of a Report and a View in this package, which is imported when it is used.
    renderer: str
    extensions: tuple[str, ...]
    # A regular expression that matches at the start of such a file. --output replaces no other.
    signature: str

    def render(self, report: Report, view: View) -> str:
        return str(resolve_name(f"{__package__}.{self.renderer}")(report, view))


FORMATS = {
    "text": Format("text:render_text", (".txt", ".log"), rf".*^{TEXT_MARK}\s*\Z"),
    "json": Format("documents:render_json", (".json",), r'\{\s*"version": 1,\s*"suite": '),
    "junit": Format("junit:render_junit", (".xml",), r'<\?xml [^>]*>\s*<testsuites name="dejaqa"'),
    "markdown": Format(
        "markdown:render_markdown", (".md", ".markdown"), r"## (✅|❌|⚠️) [^\n]*: [^\n]*\n\n\d"
    ),
    "html": Format(
        "html.page:render_html", (".html", ".htm"), r"\s*<!doctype html>.*· dejaqa</title>"
    ),
}
