"""The rule that mutes a finding."""

from dejaqa.compare.headers.paths import header_at
from dejaqa.errors import UsageError
from dejaqa.findings import Finding, Kind

EFFECTS = {
    "ignore": "Its value will be muted, but it must still exist and keep its type.",
    "optional": "It is missing, which `ignore` would not mute, so it will be allowed to be absent.",
    "nullable": (
        "It changed to or from null, which `ignore` would not mute, so null will be allowed."
    ),
}

_BY_IGNORE = (Kind.VALUE, Kind.PRECISION, Kind.FORMAT, Kind.MEMBERS, Kind.ORDER)


def rule_for(finding: Finding) -> str:
    if header_at(finding.path) and finding.kind is not Kind.EXPECTATION:
        return "optional" if finding.after is None else "ignore"
    if finding.path:
        if finding.kind is Kind.REMOVED:
            return "optional"
        if finding.kind in (Kind.TYPE, Kind.VALUE) and "null" in (finding.before, finding.after):
            return "nullable"
        if finding.kind in _BY_IGNORE:
            return "ignore"
    place = f" at {finding.path}" if finding.path else ""
    raise UsageError(f"No rule mutes the {finding.kind} finding{place}. Fix it, or accept it.")
