"""Tools that change a baseline. Each acts only on a proposal that a person approved.

The model's call only builds the proposal, which says exactly what would happen. After a yes, the
matching `apply_` function runs on the proposal's pin, so what is done is what was shown.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dejaqa.changes import ID_LENGTH, find_change, group_changes
from dejaqa.context.options import Acceptance
from dejaqa.errors import AmbiguousError, StaleError, UsageError
from dejaqa.findings import Finding, Verdict
from dejaqa.records import StoredResult, Subject, Version
from dejaqa.reports.changes import change_line
from dejaqa.reports.history import describe_version, render_decision
from dejaqa.reports.text import View, render_findings
from dejaqa.reports.wording import Line, place, plain_text, run_label
from dejaqa.suite.editor import remove_rule
from dejaqa.suite.model import Suite
from dejaqa.suite.mute_rules import EFFECTS
from dejaqa.wording import listing
from dejaqa_tools.accepts import taken_in
from dejaqa_tools.change_facts import is_path, names_field
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Change, Evidence, Proposal
from dejaqa_tools.facts import Claim, Fact


def _at(findings: list[Finding], field: str | None) -> list[Finding]:
    return [finding for finding in findings if not field or names_field(finding.path or "", field)]


def _taken(ctx: ToolContext, stored: StoredResult, field: str | None) -> list[Finding]:
    """A JSONPath means what it does to `accept --path`."""
    if not (field and is_path(field) and stored.result.findings):
        return _at(stored.result.findings, field)
    workspace = ctx.at(stored.run.environment)
    return workspace.changes_at(ctx.suite(stored.run.suite), stored, field)


def _to_accept(
    ctx: ToolContext, requests: list[str] | None, field: str | None, environment: str
) -> list[StoredResult]:
    differing = [s for s in ctx.current(environment) if _taken(ctx, s, field)]
    if requests and requests != ["*"]:
        named = {ctx.find(name, environment) for name in requests}
        found = [s for s in differing if Subject(s.run.suite, environment, s.result.name) in named]
    else:
        found = [s for s in differing if field or s.result.verdict is Verdict.REGRESSED]
        if len(found) > 1 and not (requests or field):
            raise AmbiguousError(
                f'Which one: {listing([s.result.name for s in found], 8)}? Or say "accept all".'
            )
    if not found:
        about = " ".join(
            filter(
                None, [field and f"at {field}", f"in {listing(requests, 8)}" if requests else ""]
            )
        )
        raise UsageError(
            f"There is no difference to take into a baseline {about}".rstrip()
            + f"{place(environment)}."
        )
    return found


def accept(
    ctx: ToolContext,
    changes: Annotated[list[str] | None, Field(description="Their ids")] = None,
    requests: Annotated[list[str] | None, Field(description='Or these whole; "*" is all')] = None,
    field: str | None = None,
    reason: str | None = None,
    environment: str | None = None,
) -> Proposal:
    """Make changes the baseline."""
    environment = ctx.environment(environment)
    if changes:
        return _propose_changes(ctx, changes, reason, environment)
    lines: list[Line] = []
    chosen = []
    for stored in _to_accept(ctx, requests, field, environment):
        name, findings = stored.result.name, _taken(ctx, stored, field)
        ctx.suite(stored.run.suite)
        lines.append(
            f"Make this the baseline of {name}{place(environment)}, "
            f"from {run_label(stored.run, ctx.now)}?"
        )
        lines += render_findings(findings, View(ctx.now, verbose=True))
        paths = list(dict.fromkeys(f.path for f in findings if f.path)) if field else []
        paths = [field] if field and is_path(field) else paths
        chosen.append([stored.run.suite, name, stored.run.id, paths])
    lines.append(f"Reason: {reason}" if reason else "No reason was given.")
    return Proposal(
        text=plain_text(lines), pin={"chosen": chosen, "reason": reason, "environment": environment}
    )


def _propose_changes(
    ctx: ToolContext, wanted: list[str], reason: str | None, environment: str
) -> Proposal:
    current = {id(stored.result): stored for stored in ctx.current(environment)}
    every = group_changes([stored.result for stored in current.values()])
    changes = [find_change(every, one) for one in dict.fromkeys(wanted)]
    shown = [
        current[at] for at in dict.fromkeys(id(r) for change in changes for r in change.found_in)
    ]
    chosen = [[s.run.suite, s.result.name, s.run.id, []] for s in shown]
    lines = [
        *(f"Accept {change_line(change)}{place(environment)}?" for change in changes),
        f"Reason: {reason}" if reason else "No reason was given.",
    ]
    pin = {"chosen": chosen, "reason": reason, "environment": environment}
    return Proposal(text=plain_text(lines), pin=pin | {"changes": [c.id for c in changes]})


def require_latest(ctx: ToolContext, run_id: int, name: str, changes: Sequence[str] = ()) -> None:
    """What someone was shown must not be acted on once a later run has found otherwise."""
    history = ctx.workspace.history
    for shown in history.results(Subject(name=name), 1, run_id=run_id):
        later = history.superseding(shown)
        own = {finding.change for finding in shown.result.findings}.intersection(changes)
        if later and not (own and own <= {finding.change for finding in later.result.findings}):
            state = "passes" if later.is_clean else "fails in another way"
            raise StaleError(
                f"That was run {run_id}, and {name} {state} as of {run_label(later.run, ctx.now)}."
            )


def apply_accept(
    ctx: ToolContext,
    chosen: list[tuple[str, str, int, list[str]]],
    reason: str | None,
    environment: str,
    changes: Sequence[str] = (),
) -> Evidence:
    workspace, lines, done = ctx.at(environment), list[Line](), list[Version]()
    patches: list[str] = []
    # Changes are taken from all their requests in one decision, which one undo takes back.
    batches: dict[tuple[str, int, tuple[str, ...], str], list[str]] = {}
    for suite, name, run_id, at in chosen:
        batches.setdefault((suite, run_id, tuple(at), "+".join(changes) or name), []).append(name)
    for (suite, run_id, paths, name), batch in batches.items():
        wanted = Acceptance(tuple(batch), paths, False, run_id, reason, patch_only=ctx.is_remote)
        try:
            for each in batch:
                require_latest(ctx, run_id, each, changes)
            found = workspace.history.results(Subject(suite), None, run_id=run_id)
            there = {f.change for s in found if s.result.name in batch for f in s.result.findings}
            own = tuple(id_ for id_ in changes if id_[:ID_LENGTH] in there)
            if changes and not own:
                raise StaleError(f"Run {run_id} no longer shows {listing(changes, 8)}.")
            decision = workspace.accept(ctx.suite(suite), replace(wanted, changes=own))
        except UsageError as error:
            lines.append(str(error))
            continue
        if ctx.is_remote and decision.patches:
            if not workspace.chat.claim(f"patch:{run_id}:{name}:{list(paths)}"):
                lines.append(f"The patch for {name} from run {run_id} was posted already.")
                continue
            patches += decision.patches.values()
        lines += render_decision(decision)
        done += decision.versions
    if not done:
        return Evidence.of(lines, status="ok" if patches else "error", patch="".join(patches))
    names = [version.name for version in done]
    return Evidence.of(
        lines,
        facts=[_done(version, is_accepted=True, changes=changes) for version in done],
        requests=names,
        change=Change(requests=names),
        patch="".join(patches),
        environment=environment,
    )


def _done(version: Version, is_accepted: bool, changes: Sequence[str] = ()) -> Fact:
    return Fact(
        text=f"{'Accepted' if is_accepted else 'Undone'} in {version.name}: {version.summary}",
        claims={Claim.DONE: True, Claim.ACCEPTED: is_accepted, Claim.CHANGED: True},
        environment=version.environment,
        requests=[version.name],
        paths=[change.path for change in version.summary.changes if change.path],
        people=[version.author],
        values=[str(version.summary), version.reason or "", *changes],
    )


def _file_of(suite: Suite) -> Path:
    if suite.path is None:
        raise UsageError("Rules live in a suite file, and this request has none.")
    return suite.path


def undo(
    ctx: ToolContext,
    requests: list[str] | None = None,
    field: str | None = None,
    environment: str | None = None,
) -> Proposal:
    """Take back the last accept, or the rule that mutes `field`."""
    environment = ctx.environment(environment)
    subjects = [ctx.find(name, environment) for name in requests or []]
    suite, names = (
        ctx.suite(subjects[0].suite if subjects else None),
        [s.name or "" for s in subjects],
    )
    rules = [
        (request.name, rule, path)
        for request in suite.select(names)
        for rule, path in request.rules()
        if field and rule in EFFECTS and names_field(path, field)
    ]
    if rules:
        lines = [
            f"Remove the rule `{rule}: {path}` from {name} in {_file_of(suite).name}?"
            for name, rule, path in rules
        ]
        return Proposal(text=plain_text(lines), pin={"suite": suite.name, "rules": rules})
    versions = ctx.at(environment).undoable(suite, names)
    versions = [version for version in versions if not field or taken_in(version, field)]
    if not versions or any(version.action == "record" for version in versions):
        raise UsageError(
            "I see no accept or rule to take back there. To take back a recording, "
            "run `dejaqa undo`."
        )
    lines = [f"Take back {v.name} {describe_version(v, ctx.now)}?" for v in versions]
    ids = {version.name: version.id for version in versions}
    return Proposal(
        text=plain_text(lines),
        pin={"suite": suite.name, "versions": ids, "environment": environment},
    )


def apply_undo(
    ctx: ToolContext,
    suite: str,
    rules: list[tuple[str, str, str]] | None = None,
    versions: dict[str, int] | None = None,
    environment: str | None = None,
) -> Evidence:
    if versions:
        decision = ctx.workspace.using(environment=environment).undo(
            ctx.suite(suite), list(versions), list(versions.values())
        )
        facts = [_done(version, is_accepted=False) for version in decision.versions]
        lines = render_decision(decision)
        return Evidence.of(lines, facts=facts, requests=list(versions), environment=environment)
    facts = []
    for name, rule, path in rules or []:
        remove_rule(_file_of(ctx.suite(suite)), name, rule, path)
        text = f"Undone: {name} no longer has the rule `{rule}: {path}`."
        claims = {Claim.DONE: True, Claim.MUTED: False}
        facts.append(Fact(text=text, claims=claims, requests=[name], paths=[path]))
    return Evidence.listed(facts, [], list, requests=[name for name, _, _ in rules or []])
