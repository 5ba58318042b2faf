"""`recall score` and `recall compare`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

from dejaqa.cli import options as opt
from dejaqa.cli.destinations import Destinations, Formats, Outputs
from dejaqa.findings import Severity

app = Typer(help="Score or compare TREC run files, with no store.", no_args_is_help=True)

Qrels = Annotated[Path, Argument(metavar="QRELS", help="Relevance labels.", show_default=False)]
K = Annotated[int, Option("--k", "-k", min=1, max=10_000, help="The cut-off of recall and nDCG.")]


@app.command()
def score(
    qrels: Qrels,
    run: Annotated[Path, Argument(metavar="RUN", show_default=False)],
    k: K = 10,
    per_query: Annotated[bool, Option("--per-query", help="List each query too.")] = False,
    form: Annotated[Literal["text", "json"], Option("--format", help="Of the report.")] = "text",
    output: opt.Output = None,
) -> None:
    """recall@k, MRR, nDCG@k and MAP of one run."""
    from dejaqa.cli.output import emit, warn
    from dejaqa.recall.run_files import score_run
    from dejaqa.reports.recall import render_scores

    scored = score_run(qrels, run, k)
    rows = scored.by_query if per_query else {}
    document = {"metrics": scored.metrics, "queries": len(scored.by_query)}
    warn(scored.warnings)
    lines = render_scores(rows, scored.metrics)
    emit(opt.Format(form), output, lines, document | ({"per_query": rows} if rows else {}))


@app.command()
def compare(
    qrels: Qrels,
    old: Annotated[Path, Argument(metavar="OLD", show_default=False)],
    new: Annotated[Path, Argument(metavar="NEW", show_default=False)],
    k: K = 10,
    min_effect: Annotated[
        float, Option("--min-effect", min=0, max=1, help="The least fall of a metric that fails.")
    ] = 0.03,
    significance: Annotated[
        float, Option("--significance", min=0, max=1, help="The largest p that fails.")
    ] = 0.05,
    fail_on: opt.FailOn = Severity.CHANGED,
    formats: Formats = None,
    outputs: Outputs = None,
    verbose: opt.Verbose = False,
) -> None:
    """Whether the new run recalls less than the old one, and which queries lost most."""
    from dejaqa.recall.run_files import compare_runs
    from dejaqa.reports.text import View
    from dejaqa.suite.recall import Policy

    destinations = Destinations(formats, outputs)
    policy = Policy(k=k, min_effect=min_effect, significance=significance)
    report = compare_runs(qrels, old, new, policy, fail_on)
    destinations.emit(report, View(datetime.now(UTC), verbose=verbose))
    raise Exit(report.exit_code)
