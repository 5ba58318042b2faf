"""`record`, `check` and `diff`: the commands that give a report."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from dejaqa.cli import options as opt
from dejaqa.cli.bisect import ending_on_error
from dejaqa.cli.destinations import Destinations, Formats, Outputs
from dejaqa.errors import UsageError
from dejaqa.findings import Severity


def _tags(wanted: list[str] | None, unwanted: list[str] | None) -> list[str]:
    return [*(wanted or []), *(f"!{tag}" for tag in unwanted or [])]


def _paths(written: list[str] | None) -> tuple[str, ...]:
    if not written:
        return ()
    from dejaqa.suite.fields import require_path

    return tuple(map(require_path, written))


def record(
    target: opt.Target,
    only: opt.Only = None,
    tag: opt.Tags = None,
    skip_tag: opt.SkipTags = None,
    samples: opt.Samples = 3,
    more: Annotated[bool, Option("--more", help="Add to the present baseline.")] = False,
    spread: opt.Spread = 1.1,
    reason: opt.Reason = None,
    method: opt.Method = None,
    header: opt.Header = None,
    json_body: opt.JsonBody = None,
    store: opt.Store = None,
    base_url: opt.BaseUrl = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    concurrency: opt.Concurrency = None,
    var: opt.Variables = None,
    formats: Formats = None,
    outputs: Outputs = None,
    verbose: opt.Verbose = False,
) -> None:
    """Call each request several times, learn what varies, and keep that as the baseline."""
    from dejaqa.cli.arguments import SharedOptions, load_target
    from dejaqa.cli.output import progress_bar
    from dejaqa.context.options import Sampling
    from dejaqa.reports.text import View

    suite = load_target(target, method, header, json_body)
    shared = SharedOptions(store, env, branch, base_url, concurrency, var)
    destinations = Destinations(formats, outputs)
    with shared.open() as workspace:
        with progress_bar("Recording") as progress:
            report = workspace.using(progress=progress).record(
                suite, only or [], Sampling(samples, spread), more, reason, _tags(tag, skip_tag)
            )
        destinations.emit(
            report, View(datetime.now(UTC), shared.commands(target, suite), verbose), workspace
        )
    raise Exit(report.exit_code)


def check(
    target: opt.Target,
    only: opt.Only = None,
    tag: opt.Tags = None,
    skip_tag: opt.SkipTags = None,
    fail_on: opt.FailOn = Severity.CHANGED,
    record_new: Annotated[
        bool | None,
        Option(
            "--record-new/--no-record-new",
            help="Record what has no baseline.",
            show_default="for a bare URL outside CI",
        ),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Add the assistant's summary.")] = False,
    baselines: opt.BaselineFolder = None,
    baseline_from: opt.BaselineFrom = None,
    against: opt.Against = None,
    send_writes: opt.SendWrites = False,
    seed: opt.Seed = None,
    shard: Annotated[
        str | None, Option("--shard", metavar="I/N", help="Run only that part of the suite.")
    ] = None,
    bisect: Annotated[
        bool,
        Option("--bisect", help="For `git bisect run`: store nothing, and exit as git expects."),
    ] = False,
    change: Annotated[
        str | None, Option("--change", metavar="ID", help="With --bisect: only this change is bad.")
    ] = None,
    notify_slack: opt.NotifySlack = None,
    comment: Annotated[
        bool, Option("--comment", help="In CI, keep a comment on the pull request up to date.")
    ] = False,
    samples: opt.Samples = 3,
    spread: opt.Spread = 1.1,
    shape: opt.Shape = False,
    method: opt.Method = None,
    header: opt.Header = None,
    json_body: opt.JsonBody = None,
    store: opt.Store = None,
    base_url: opt.BaseUrl = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    concurrency: opt.Concurrency = None,
    var: opt.Variables = None,
    formats: Formats = None,
    outputs: Outputs = None,
    verbose: opt.Verbose = False,
) -> None:
    """Call each request once and say what changed since its baseline."""
    from dejaqa.cli.arguments import SharedOptions, add_explanation, load_target
    from dejaqa.cli.comment import Commenter
    from dejaqa.cli.output import progress_bar
    from dejaqa.cli.slack import posting_failure
    from dejaqa.context.options import Reference, Sampling, parse_shard
    from dejaqa.context.provenance import bisected_branch, in_ci
    from dejaqa.context.targets import is_url
    from dejaqa.reports.text import View

    shared = SharedOptions(store, env, branch, base_url, concurrency, var)
    if bisect:
        with ending_on_error():
            if any((baselines, record_new, against, shard, notify_slack, comment, explain)):
                raise UsageError(
                    "--bisect goes by the store's baselines, and only gives an exit code. Drop "
                    "--baselines, --record-new, --against, --shard, --notify-slack, --comment "
                    "and --explain."
                )
            suite = load_target(target, method, header, json_body, shape)
            with replace(shared, branch=branch or bisected_branch()).open(True) as workspace:
                report, code = workspace.using(baseline_from=baseline_from, seed=seed).bisect(
                    suite, only or [], fail_on, _tags(tag, skip_tag), change
                )
            Destinations(formats, outputs).emit(report, View(datetime.now(UTC), verbose=verbose))
        raise Exit(int(code))
    if change:
        raise UsageError("--change goes with --bisect. To check part of a suite, use --only.")
    job = f"{target}, shard {shard}" if shard else target
    selection = only, tag, skip_tag, shard, bool(against)
    commenter = Commenter(comment, target, baselines, env, selection)
    with commenter.telling_failure(), posting_failure(notify_slack, job, shared):
        suite = load_target(target, method, header, json_body, shape)
    if against and (baselines or baseline_from or record_new):
        raise UsageError("--against uses no baselines. Drop it, or the option that names them.")
    if send_writes and not against:
        raise UsageError("--send-writes goes with --against. Without it, writes are always sent.")
    destinations = Destinations(formats, outputs, is_check=True)
    if record_new is None:
        record_new = is_url(target) and not in_ci() and not against
    with (
        commenter.telling_failure(),
        posting_failure(notify_slack, job, shared),
        shared.open() as workspace,
    ):
        with progress_bar("Checking") as progress:
            report = workspace.using(
                progress=progress,
                baselines=baselines,
                baseline_from=baseline_from,
                reference=Reference(against, samples, spread, send_writes) if against else None,
                seed=seed,
                shard=parse_shard(shard) if shard else None,
            ).check(
                suite,
                only or [],
                fail_on,
                Sampling(samples, spread) if record_new else None,
                tags=_tags(tag, skip_tag),
            )
        if explain and report.run:
            add_explanation(report, workspace, suite)
        if notify_slack:
            from dejaqa.slack.notifier import Notifier

            report.warnings += Notifier(notify_slack, job).ran(workspace, report)
        commands = None if against else shared.commands(target, suite)
        view = View(datetime.now(UTC), commands, verbose)
        destinations.emit(report, view, workspace)
        commenter.ran(report, view)
    raise Exit(report.exit_code)


def diff(
    files: Annotated[
        list[Path],
        Argument(metavar="OLD... NEW", help="Saved bodies; - is stdin.", show_default=False),
    ],
    ignore: Annotated[
        list[str] | None, Option("--ignore", metavar="PATH", help="Mute this value. Repeatable.")
    ] = None,
    exact: Annotated[
        list[str] | None,
        Option("--exact", metavar="PATH", help="Never mute this value. Repeatable."),
    ] = None,
    shape: opt.Shape = False,
    raw: Annotated[bool, Option("--raw", help="deepdiff's plain view: no noise muted.")] = False,
    fail_on: opt.FailOn = Severity.CHANGED,
    formats: Formats = None,
    outputs: Outputs = None,
    verbose: opt.Verbose = False,
) -> None:
    """Compare saved bodies, with no store. What differs among the old ones is noise."""
    from dejaqa.cli.output import emit, sparing_the_verdict
    from dejaqa.compare.rules import Rules
    from dejaqa.queries.diff import diff_files, raw_diff, read_saved
    from dejaqa.reports.text import View

    if len(files) < 2 or (raw and len(files) > 2):
        raise UsageError("name the old body and then the new one: dejaqa diff old.json new.json")
    destinations = Destinations(formats, outputs, files)
    if raw:
        changes = raw_diff(*map(read_saved, files))
        lines = [
            f"{c['change']}  {c['path']}  {c['before'] or 'absent'} -> {c['after'] or 'absent'}"
            for c in changes
        ]
        if any(form not in tuple(map(str, opt.Format)) for form, _ in destinations.wanted):
            raise UsageError("--raw gives no verdict, and so no such report. Use text or json.")
        for form, output in destinations.wanted:
            with sparing_the_verdict(f"the {form} report", output or "stdout"):
                emit(opt.Format(form), output, lines or ["No differences."], {"changes": changes})
        raise Exit(1 if changes else 0)
    rules = Rules(shape, _paths(ignore), exact=_paths(exact))
    report = diff_files(files[:-1], files[-1], rules, fail_on)
    destinations.emit(report, View(datetime.now(UTC), verbose=verbose))
    raise Exit(report.exit_code)
