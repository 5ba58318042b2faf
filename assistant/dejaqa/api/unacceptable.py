"""The findings that stand whatever the baseline is."""

from dejaqa.findings import Finding, Kind

# A response with one of these can become no baseline, since it would fail again.
UNACCEPTABLE = (Kind.EXPECTATION, Kind.GRAPHQL_ERRORS, Kind.PAGINATION)
_REMEDIES = {
    Kind.EXPECTATION: "Fix the service, or `expect`",
    Kind.GRAPHQL_ERRORS: "Fix the query, or allow them with `expect: {graphql_errors: true}`",
}


def unacceptable(findings: list[Finding]) -> str | None:
    """A response that fails whatever its baseline is cannot become one."""
    for finding in findings:
        if finding.kind in UNACCEPTABLE and not finding.known:
            remedy = _REMEDIES.get(finding.kind, "Fix the service, or `paginate`")
            place = " ".join(filter(None, (finding.path, finding.kind)))
            return f"{place}: {finding.message}. {remedy}."
    return None
