"""The runs themselves: how many there were, the last, and the last that was green."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from dejaqa.findings import CALL, RunInfo, Verdict
from dejaqa.reports.wording import run_label
from dejaqa.wording import count
from dejaqa_tools.change_facts import untold, where_of
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.facts import Claim, Fact, Point
from dejaqa_tools.query import Query

_MOST_RUNS = 2000


class _Run(NamedTuple):
    info: RunInfo
    # How many results had each verdict.
    tally: dict[str, int]

    @property
    def size(self) -> int:
        return sum(self.tally.values())

    @property
    def is_green(self) -> bool:
        return self.tally.keys() - {Verdict.SKIPPED} == {Verdict.PASS}


def runs(query: Query) -> Evidence:
    found, is_cut = _find(query)
    if not found:
        return query.nothing(f"Nothing was run{query.label}.", {})
    failed = sum(Verdict.REGRESSED in run.tally for run in found)
    head = [
        Fact(
            text=f"{count(len(found), 'run')}{query.label}, of which {failed} failed.",
            claims={Claim.BROKE: bool(failed)},
            environment=query.environment,
            requests=[*filter(None, [query.subject.name])],
            counts={"run": len(found), "total": len(found)},
            values=[str(failed), query.window.label],
        )
    ]
    for environment in dict.fromkeys(run.info.environment for run in found):
        own = [run for run in found if run.info.environment == environment]
        head.append(_fact(query, "The last was ", own[0]))
        # A run of a few requests is green without saying that the suite is.
        whole = (run for at, run in enumerate(own) if run.size >= max(r.size for r in own[at:][:5]))
        if (green := next((run for run in whole if run.is_green), None)) is None:
            head.append(Fact(text=f"No whole run was green{where_of(query.ctx, own[0].info)}."))
        elif green is not own[0]:
            head.append(_fact(query, "The last green one was ", green))
    evidence = Evidence.listed(head, found, lambda run: untold([_fact(query, "", run)]), query.page)
    evidence.commit, evidence.environment = found[0].info.commit, query.environment
    if is_cut:
        evidence.also_cut(
            f"Only the last {_MOST_RUNS} runs were read. Name a branch or environment."
        )
    return evidence


def _find(query: Query) -> tuple[list[_Run], bool]:
    """The newest first, and whether there are more. With a request, they are its results."""
    history, suites, found = query.ctx.workspace.history, query.ctx.suites(), list[_Run]()
    for name in query.places:
        subject = replace(query.subject, environment=name)
        if subject.name:
            results = history.results(subject, _MOST_RUNS, query.branch)
            found += [_Run(stored.run, {stored.result.outcome: 1}) for stored in results]
        else:
            found += [_Run(*run) for run in history.runs(subject, _MOST_RUNS, query.branch)]
    own = (r for r in found if r.info.suite in suites and (r.info.kind != CALL or query.request))
    held = [run for run in own if query.window.holds(run.info)]
    return sorted(held, key=lambda run: -run.info.id), len(found) >= _MOST_RUNS


def _fact(query: Query, lead: str, run: _Run) -> Fact:
    failed = run.tally.get(Verdict.REGRESSED, 0)
    said = ", ".join(f"{n} {'passed' if v == Verdict.PASS else v}" for v, n in run.tally.items())
    return Fact(
        text=f"{lead}{run_label(run.info, query.ctx.now)}{where_of(query.ctx, run.info)}: {said}.",
        claims={Claim.BROKE: bool(failed)} if failed or run.is_green else {},
        environment=run.info.environment,
        branch=run.info.branch,
        requests=[*filter(None, [query.subject.name])],
        point=Point.of(run.info),
        counts={"request": failed or run.size, "total": run.size},
    )
