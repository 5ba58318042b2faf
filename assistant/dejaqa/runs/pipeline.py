"""`check`: one pass over a suite, judged against its baselines and stored."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from dejaqa.baselines.lookup import baselines_for, lender_of
from dejaqa.checks.caller import Caller
from dejaqa.checks.checker import run_section
from dejaqa.checks.known import excuse
from dejaqa.checks.probes import run_probes
from dejaqa.checks.recall import check_recall, record_recall
from dejaqa.checks.requests.checker import Judge
from dejaqa.checks.requests.reference import AGAINST, sample_reference
from dejaqa.checks.requests.samples import Sampling, recorded_entry, sample
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.targets import URL_SUITE
from dejaqa.errors import StoreError, did_you_mean
from dejaqa.findings import Category, Kind, Report, RunInfo, Severity, Sibling, Verdict, verdict_of
from dejaqa.history.baselines import versions_by_branch
from dejaqa.history.records import Baseline, Entry
from dejaqa.history.search.similar import find_sibling
from dejaqa.runs.saving import store_run
from dejaqa.runs.shards import share_of
from dejaqa.suite.model import Suite
from dejaqa.suite.selection import Item, requests_in

# Each look for a sibling opens the index, which a suite of new requests must not do endlessly.
_MOST_SIBLINGS = 5
_SENT_ONCE = (
    "It is a write, so it was sent once and no noise was learned. "
    "`dejaqa record` sends it several times."
)


def check(
    context: Context,
    suite: Suite,
    only: list[str],
    fail_on: Severity,
    record_new: Sampling | None,
    kind: str = "check",
    tags: Sequence[str] = (),
) -> Report:
    items, reference = suite.choose(only, list(tags)), context.options.reference
    caller = Caller(suite, context)
    if shard := context.options.shard:
        items = share_of(items, caller, *shard)
    requests = requests_in(items)
    caller.expect(requests, 1)
    baselines = baselines_for(
        context,
        suite,
        [i.name for i in items if not (reference and i.category is Category.REQUEST)],
    )
    run = caller.arrive(context.new_run(AGAINST if reference else kind, suite))
    sampled = reference and sample_reference(context, caller, requests, reference, run)
    had_baselines = bool(baselines)
    judged = Judge(caller, dict(sampled.baselines) if sampled else baselines, run, fail_on)
    chosen = {request.name for request in requests}
    outcomes = caller.one_pass(
        requests, lambda r, o: judged.fails(r, o) if r.name in chosen else o.is_transient
    )
    entries = {r.name: judged.conclude(r, outcomes.get(r.name)) for r in requests}
    if sampled:
        sampled.conclude(entries.values())
    entries |= _other_sections(context, caller, items, baselines, run, fail_on)
    new = [item for item in items if entries[item.name].result.verdict is Verdict.NEW]
    if new and record_new:
        # Nobody asked for a bare URL to be recorded, and its write may be a payment.
        is_once = suite.name == URL_SUITE and not all(request.is_safe for request in requests)
        passes = sample(caller, requests_in(new), Sampling(1) if is_once else record_new, outcomes)
        for request in requests_in(new):
            entries[request.name] = recorded_entry(caller, request, passes)
            entries[request.name].result.notes += [_SENT_ONCE] * is_once
        recalled = run_section(
            caller, new, Category.RECALL, partial(record_recall, context, caller)
        )
        entries |= {entry.result.name: entry for entry in recalled}
    caller.leave(run, entries.values())
    warnings = caller.warnings + (sampled.warnings if sampled else [])
    if (lender := lender_of(context, suite)) and new and not had_baselines:
        hint = did_you_mean(lender, set(suite.environments) - {lender})
        warnings.append(f'the environment "{lender}" has none of these baselines to lend.{hint}')
    if shard and not items:
        warnings.append(
            f"the suite has too few chains to give shard {shard[0]} any. Use fewer shards."
        )
    report = Report(suite.name, [entry.result for entry in entries.values()], warnings=warnings)
    try:
        warnings += _advise_new(context, suite, [entries[item.name] for item in new])
        report.run = store_run(context, caller, run, list(entries.values()), judged.rule_use)
    except StoreError as error:
        if any(result.recorded for result in report.results):
            raise
        report.is_incomplete = True
        warnings.append(f"{error} This run is not stored.")
    warnings += judged.rule_use.warnings() + (context.index_new_shapes() if report.run else [])
    return report


def _other_sections(
    context: Context,
    caller: Caller,
    items: list[Item],
    baselines: Mapping[str, Baseline],
    run: RunInfo,
    fail_on: Severity,
) -> dict[str, Entry]:
    found = [
        *run_section(caller, items, Category.PROBE, partial(run_probes, context, caller)),
        *run_section(
            caller,
            items,
            Category.RECALL,
            lambda due: check_recall(context, caller, due, baselines),
        ),
    ]
    entries = {entry.result.name: entry for entry in found}
    for item in (item for item in items if item.name in entries):
        result = entries[item.name].result
        if result.verdict in (Verdict.PASS, Verdict.REGRESSED):
            # An entry's known bugs may be meant for any of its results.
            bugs = [*item.entry.known, *caller.suite.known]
            excuse(result, bugs, [], run.started_at.astimezone().date())
            result.verdict = verdict_of(result.findings, fail_on)
    return entries


def _advise_new(context: Context, suite: Suite, entries: list[Entry]) -> list[str]:
    """For requests with no baseline: where one does exist, and how a sibling's compares."""
    if not entries:
        return []
    store, address = context.store, context.address(suite.name)
    with store.database.read() as connection:
        elsewhere = versions_by_branch(connection, address)
    for entry in entries:
        branches = [b for b in elsewhere.get(entry.result.name, ()) if b and b != address.line]
        if branches and not entry.result.recorded:
            entry.result.notes.append(
                f"It has a baseline on the branch {', '.join(branches)}, "
                "which `dejaqa promote` brings here."
            )
    try:
        for entry in [entry for entry in entries if entry.result.status][:_MOST_SIBLINGS]:
            if sibling := find_sibling(store.database, store.index, entry.responses[-1], address):
                findings = judge(sibling.variants, entry.responses[-1], Rules(shape=True)).findings
                in_body = [f for f in findings if f.kind not in (Kind.HEADER, Kind.LATENCY)]
                entry.result.sibling = Sibling(sibling.version.name, in_body)
    except StoreError as error:
        return [str(error)]
    return []
