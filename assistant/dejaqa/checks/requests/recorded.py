"""The next version of a request's baseline, when samples are recorded into it."""

from __future__ import annotations

from dataclasses import replace

from dejaqa.checks.requests.access import with_access
from dejaqa.checks.requests.rule_use import RuleUse
from dejaqa.compare.baseline import Variant, make_variants
from dejaqa.compare.judge import describe_status, judge
from dejaqa.compare.profile import Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.refusals import is_refusal
from dejaqa.compare.rules import Marks, Rules
from dejaqa.compare.secrets.leaks import leaks_in
from dejaqa.compare.sharing import parsed_alike
from dejaqa.findings import Kind, Muted, Result, Severity, graded
from dejaqa.history.due_variants import Part, due_part, named
from dejaqa.history.records import Entry, NewVersion
from dejaqa.privacy import privacy
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request
from dejaqa.summary import Summary
from dejaqa.wording import listing


def refuse_regression(entry: Entry, request: Request, suite: Suite, old: Baseline) -> None:
    """More samples may show that a value varies. They must not make a lost field optional."""
    part = due_part(old, request, entry.result.variant)
    if privacy.differ_in_key(old.definition, entry.definition):
        entry.leave_unchecked(privacy.OTHER_KEY)
    if not (part.variants and entry.result.recorded):
        return
    rules = suite.rules_for(request)
    looks = [judge(part.variants, sample, rules, part.sightings) for sample in entry.responses]
    found = [
        finding
        for look, sample in zip(looks, entry.responses, strict=True)
        for finding in with_access(look.findings, suite, request, part.variants, sample)
    ]
    lost = [
        finding
        for finding in graded(found, entry.result.levels)
        if Severity.BREAKING in (finding.severity, finding.kind.severity)
        or finding.after in ("[]", "{}")
        or (finding.kind is Kind.CONTRACT_HEADER and finding.after is None)
        if finding.fails()
    ]
    if lost:
        places = dict.fromkeys(" ".join(filter(None, (f.path, f.kind))) for f in lost)
        entry.leave_unchecked(
            f"it fails its baseline ({listing(list(places), 5)}), and with these samples that "
            "would pass. Fix the service, or if it is intended, check and accept it first."
        )
        return
    # A field that the old samples lack would count as optional, unless it is watched.
    since = f"{entry.responses[-1].captured_at:%Y-%m-%d}"
    in_all = set.intersection(*({(s.variant, s.path) for s in look.sightings} for look in looks))
    old.sightings += part.in_whole(
        replace(s, since=since) for s in looks[-1].sightings if (s.variant, s.path) in in_all
    )


def recorded_version(
    entry: Entry,
    request: Request,
    suite: Suite,
    old: Baseline | None,
    more: bool,
    rule_use: RuleUse,
) -> NewVersion:
    result, rules = entry.result, suite.rules_for(request)
    part = old and due_part(old, request, result.variant)
    if old and more and privacy.differs(old.definition, entry.definition):
        more = False
        result.notes.append("Its old samples were redacted in another way, so these replace them.")
    existing = part.variants if part and more else None
    variants = [named(v, result.variant) for v in make_variants(entry.responses, existing)]
    for variant in variants:
        _describe(result, request, variant, rules, rule_use)
    count = sum(len(variant.samples) for variant in variants)
    summary = f"{count} sample{'s' * (count != 1)}"
    if len(variants) > 1:
        summary += f" in {len(variants)} variants"
        result.notes.append(f"It answers in {len(variants)} ways. Each is kept as a variant.")
    is_comparable = old and not privacy.differs(old.definition, entry.definition)
    if old and part and is_comparable and (changes := _changes(part, entry, rules)):
        effect = "Those differences now count as noise" if more else "They are now the baseline"
        result.notes.append(
            f"It differs from baseline version {old.version.number} at {changes}. "
            f"{effect}; `dejaqa undo` takes that back."
        )
    result.notes, result.muted = (
        list(dict.fromkeys(result.notes)),
        list(dict.fromkeys(result.muted)),
    )
    for response in entry.responses:
        response.forget_body()
    if result.variant:
        summary += f' of the variant "{result.variant}"'
    watched = part.sightings if part and more else []
    # The other flags' variants stay, unless they hold what is now to be redacted.
    if part and is_comparable:
        variants, watched = part.replaced_by(variants, watched)
    return NewVersion(
        result.name,
        "record",
        variants,
        privacy.joined(old.definition, entry.definition)
        if old and is_comparable
        else entry.definition,
        Summary(summary),
        old.version.id if old else None,
        sightings=watched,
    )


def _changes(old: Part, entry: Entry, rules: Rules) -> str:
    if not old.variants:
        return ""
    found = judge(old.variants, entry.responses[-1], rules, old.sightings).findings
    findings = graded(found, entry.result.levels)
    return listing(list(dict.fromkeys(f.path or f"the {f.kind}" for f in findings if f.fails())), 5)


def _describe(
    result: Result, request: Request, variant: Variant, rules: Rules, rule_use: RuleUse
) -> None:
    """Tell the user what was learned, and what the baseline is blind to."""
    variant = replace(variant, samples=parsed_alike(variant.samples, rules=rules))
    status = variant.latest.status
    is_refused = isinstance(request, Repeat) and is_refusal(variant.latest)
    if status >= 300 and not (request.expect.status or is_refused):
        remedy = "`follow_redirects: true`" if status < 400 else "the right address"
        result.notes.append(
            f"Warning: it answered {describe_status(status)}, which is now its baseline. "
            f"If that is wrong, record again with {remedy}. "
            f"In a suite, `expect: {{status: {status}}}` says that it is right."
        )
    leaks = (leak for sample in variant.samples for leak in leaks_in(sample) if not leak.is_issued)
    if exposed := list(dict.fromkeys(f"{leak.what} at {leak.path}" for leak in leaks)):
        result.notes.append(
            f"Warning: it already exposes {listing(exposed, 5)}. As part of the baseline, that "
            "will not fail. Taking it out will pass too; record again then."
        )
    if variant.latest.body.kind != "json":
        if rules.shape and variant.latest.body.kind != "empty" and not is_refused:
            result.notes.append(
                "Warning: it is not JSON, so `compare: shape` checks only that it is not empty, "
                "and that a table keeps its columns."
            )
        if variant.learn_lines():
            result.muted.append(
                Muted("$" if variant.latest.binary else "some lines", Reason.LEARNED)
            )
        return
    marks = Marks(rules)
    marks.add_all(sample.body.value for sample in variant.samples)
    rule_use.observe(
        request, marks.rules, marks.matched, [sample.headers for sample in variant.samples]
    )
    nodes = [node for _, node in variant.learn(marks).walk()]
    result.muted += [Muted(node.path, reason) for node in nodes if (reason := _noise_in(node))]
    empty = [n.path for n in nodes if "array" in n.facts.types and not (n.members or n.positions)]
    if empty and not isinstance(request, Repeat):
        result.notes.append(
            f"Warning: always empty, so nothing is known of the members: {listing(empty, 5)}."
        )


def _noise_in(node: Node) -> str | None:
    if node.facts.optional:
        return Reason.CAME_AND_WENT
    if node.facts.members_vary:
        return Reason.MEMBERS_VARIED
    return Reason.LEARNED if node.facts.varies else None
