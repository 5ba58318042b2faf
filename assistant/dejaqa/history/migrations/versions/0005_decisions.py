"""What a version took, why a result cannot be accepted, and which memories it is about.

Earlier formats hold these only in sentences, which are read here for the last time.
"""

import json
import re
from typing import Any

import jsonpath_rfc9535
import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_KINDS = (
    "status|content_type|malformed|removed|type|format|precision|value|members|added|header|"
    "latency|expectation|graphql_errors|pagination|flaky|recall_drop|rank|diagnosis"
)
_HEAD = rf"(?:(\$(?:\['(?:\\.|[^'\\])*'\]|[^\s;\[]|\[(?!'))*) )?({_KINDS}):"
_CHANGE = re.compile(rf"{_HEAD}(?: (.*?))??(?:; (?={_HEAD}(?: |;|\Z))|\Z)", re.DOTALL)
_SUMMARY = re.compile(
    r'((?:from \S+: )?(?:as a variant: |as the variant ".*?": )?)(.*?)(; and (\d+) more)?',
    re.DOTALL,
)
_NO_BASELINE = "This cannot become a baseline: "
_MEMORY = re.compile(r'^(.+?)(?: "|: |, for | must not appear)', re.MULTILINE)
_OF_ALL = ("embedding drift", "dimension mismatch", "changed metric", "inverted scores")

Details = dict[str, Any]


def upgrade() -> None:
    op.add_column("baselines", sa.Column("details", sa.JSON()))
    op.add_column("findings", sa.Column("memories", sa.JSON()))
    _fill_versions()
    _fill_refusals()
    _fill_memories()


def _rows(query: str, **values: object) -> list[Any]:
    return list(op.get_bind().execute(sa.text(query), values))


def _store(name: str, at: int, value: object, column: str = "details") -> None:
    table = sa.table(name, sa.column("id"), sa.column(column, sa.JSON()))
    op.get_bind().execute(table.update().filter_by(id=at).values({column: value}))


def _fill_versions() -> None:
    pasts: dict[int, dict[int, tuple[Any, Details]]] = {}
    for version in _rows(
        "SELECT id, request_id, line, action, summary, replaces_id, source_response_id "
        "FROM baselines ORDER BY id"
    ):
        past = pasts.setdefault(version.request_id, {})
        details: Details = {"lead": version.summary}
        if version.action == "import":
            details = {"file": version.summary}
        elif version.action in ("accept", "promote"):
            details = _promoted(version, past) or _accepted(version, past) or details
        past[version.id] = version, details
        if details.get("changes") or details.get("file"):
            _store("baselines", version.id, details)


def _lineage(at: int | None, past: dict[int, tuple[Any, Details]]) -> list[tuple[Any, Details]]:
    """A version, and those before it that it replaced."""
    found = []
    while at in past:
        found.append(past[at])
        at = past[at][0].replaces_id
    return found


def _promoted(version: Any, past: dict[int, tuple[Any, Details]]) -> Details | None:
    for origin, details in reversed(past.values()):
        lead = f"from {origin.line}: "
        if origin.line and version.summary.startswith(lead + origin.summary):
            changes = list(details.get("changes", []))
            for earlier, theirs in _lineage(origin.replaces_id, past):
                for change in theirs.get("changes", []) if earlier.line == origin.line else []:
                    if _key(change) not in map(_key, changes):
                        changes.append({"path": change["path"], "kind": change["kind"]})
            return details | {
                "lead": lead + details.get("lead", ""),
                "changes": changes,
                "tail": details.get("tail", "") + version.summary[len(lead + origin.summary) :],
            }
    return None


def _key(change: Details) -> tuple[str | None, str]:
    return change["path"], change["kind"]


def _accepted(version: Any, past: dict[int, tuple[Any, Details]]) -> Details | None:
    parts = _SUMMARY.fullmatch(version.summary)
    if not (parts and _CHANGE.match(parts[2])):
        return None
    changes = [
        {"path": found[1], "kind": found[2], "message": found[3] or ""}
        for found in _CHANGE.finditer(parts[2])
    ]
    if parts[4]:
        # One response may have been accepted piece by piece.
        taken = changes + [
            change
            for earlier, theirs in _lineage(version.replaces_id, past)
            if earlier.source_response_id == version.source_response_id
            for change in theirs.get("changes", [])
        ]
        changes += _cut_off(version, set(map(_key, taken)), int(parts[4]))
    return {"lead": parts[1], "changes": changes, "tail": parts[3] or ""}


def _cut_off(version: Any, named: set[tuple[str | None, str]], count: int) -> list[Details]:
    """The changes that a summary only counts are among its response's findings."""
    found = _rows(
        "SELECT path, kind FROM findings JOIN results ON results.id = result_id "
        "WHERE response_id = :at AND known IS NULL AND kind != 'flaky' ORDER BY findings.id",
        at=version.source_response_id,
    )
    rest = [key for key in dict.fromkeys(map(tuple, found)) if key not in named]
    if len(rest) > count and (bodies := _sent_and_kept(version)):
        rest = [(path, kind) for path, kind in rest if path and _agree(path, *bodies)]
    return [{"path": path, "kind": kind} for path, kind in rest]


def _sent_and_kept(version: Any) -> list[Any]:
    """The two bodies, where `accept --path` made a sample with the other changes undone."""
    found = _rows(
        "SELECT text FROM responses JOIN bodies ON hash = body_hash WHERE id = :sent OR id = ("
        "SELECT max(response_id) FROM baseline_samples WHERE baseline_id = :at AND NOT EXISTS ("
        "SELECT 1 FROM baseline_samples WHERE baseline_id = :at AND response_id = :sent))",
        at=version.id,
        sent=version.source_response_id,
    )
    try:
        # Numbers keep their spelling, so that 1, 1.0 and true all differ.
        bodies = [
            json.loads(row.text, parse_int=str.encode, parse_float=str.encode) for row in found
        ]
    except (ValueError, RecursionError):
        return []
    return bodies if len(bodies) == 2 else []


def _agree(path: str, sent: Any, kept: Any) -> bool:
    try:
        one, other = (jsonpath_rfc9535.find(path, body).values() for body in (sent, kept))
    except jsonpath_rfc9535.JSONPathError:
        return False
    return one == other


def _fill_refusals() -> None:
    for row in _rows(
        "SELECT results.id, CAST(notes AS text) AS notes, CAST(details AS text) AS details, "
        "message FROM results LEFT JOIN findings ON result_id = results.id AND kind = 'status' "
        "AND message LIKE 'expected %' WHERE message IS NOT NULL OR CAST(notes AS text) LIKE :note",
        note=f"%{_NO_BASELINE}%",
    ):
        notes = [note for note in json.loads(row.notes) if note.startswith(_NO_BASELINE)]
        refusal = notes[0][len(_NO_BASELINE) : -1] if notes else row.message
        _store("results", row.id, (json.loads(row.details or "null") or {}) | {"refusal": refusal})


def _fill_memories() -> None:
    for row in _rows(
        "SELECT id, kind, before, message, detail FROM findings WHERE path IS NULL "
        "AND kind IN ('rank', 'recall_drop', 'expectation', 'diagnosis')"
    ):
        cause, _, evidence = row.message.partition(": ")
        if row.kind == "diagnosis":
            lines = "" if cause in _OF_ALL else f"{evidence}\n{row.detail or ''}"
        else:
            is_of_one = re.search(r', "(memory|top|within|order|never)": ', row.before or "")
            lines = row.message if is_of_one else ""
        if ids := list(dict.fromkeys(_MEMORY.findall(lines))):
            _store("findings", row.id, ids, "memories")
    for row in _rows(
        "SELECT id, CAST(details AS text) AS details FROM results "
        "WHERE CAST(details AS text) LIKE '%\"displaced by\"%'"
    ):
        details = json.loads(row.details)
        for table in (e for e in details["exhibits"] if "memory" in e.get("columns", ())):
            table["memories"] = [cells[1].partition(' "')[0] for cells in table["rows"]]
        _store("results", row.id, details)
