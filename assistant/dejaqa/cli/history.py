"""`status`, `history`, `report` and `similar`: the commands that read the store."""

from __future__ import annotations

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from dejaqa.cli import options as opt
from dejaqa.cli.destinations import Destinations, Formats, Outputs
from dejaqa.cli.report_files import require_replaceable
from dejaqa.errors import UsageError, did_you_mean

if TYPE_CHECKING:
    from dejaqa.compare.response import Response
    from dejaqa.records import Subject
    from dejaqa.workspace import Workspace

About = Annotated[
    list[str] | None,
    Argument(
        metavar="[SUITE] [NAME]",
        help="A suite's file or name, a request's name, or a URL.",
        show_default=False,
    ),
]


def _subject(workspace: Workspace, words: list[str], env: str | None) -> Subject:
    from dejaqa.context.targets import is_url
    from dejaqa.records import Subject

    known = workspace.history.subjects()
    suite = name = None
    for word in words:
        if is_url(word) or (suite is None and Path(word).is_file()):
            target = workspace.suite(word)
            suite, name = target.name, target.requests[0].name if is_url(word) else name
        elif suite is None and any(subject.suite == word for subject in known):
            suite = word
        elif any(subject.name == word and suite in (None, subject.suite) for subject in known):
            name = word
        else:
            choices = [text or "" for subject in known for text in (subject.suite, subject.name)]
            remedy = did_you_mean(word, choices) or " `dejaqa history` lists the runs."
            raise UsageError(f'the store knows no suite or request "{word}".{remedy}')
    return Subject(suite, env, name)


def status(
    suite: Annotated[
        str | None, Argument(metavar="[SUITE]", help="In place of all that the store has run.")
    ] = None,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
    verbose: opt.Verbose = False,
) -> None:
    """Say from stored runs whether it is safe to release: exit 0 if so, 1 if not, 3 if unknown."""
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.cli.output import emit, sparing_the_verdict
    from dejaqa.reports.documents import release_document
    from dejaqa.reports.release import render_safety, render_status
    from dejaqa.reports.text import View

    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        release = workspace.status(suite, env)
    view, hint = View(datetime.now(UTC), verbose=verbose), "Run `dejaqa check`"
    lines = [render_safety(release, hint), *render_status(release, view, hint)]
    with sparing_the_verdict("the status", output or "stdout"):
        emit(form, output, lines, release_document(release))
    raise Exit(release.exit_code)


def history(
    about: About = None,
    field: Annotated[
        str | None, Option("--field", metavar="NAME", help="When this field came and went.")
    ] = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Baseline versions: who, when and why.")
    ] = False,
    approvals: Annotated[
        bool, Option("--approvals", help="What people approved in conversation.")
    ] = False,
    limit: opt.Limit = 20,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
    verbose: opt.Verbose = False,
) -> None:
    """List runs, or what happened to one request, one field or the baselines."""
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.cli.output import emit
    from dejaqa.reports import documents
    from dejaqa.reports import history as text
    from dejaqa.reports.text import View

    now = datetime.now(UTC)
    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        stored = workspace.history
        subject = _subject(workspace, about or [], env)
        if approvals:
            given = workspace.chat.approvals(limit)
            emit(
                form,
                output,
                text.render_approvals(given, now),
                {"approvals": [documents.approval_document(a) for a in given]},
            )
            return
        if field:
            lives = stored.field_lives(field, subject)[:limit]
            lines = [line for life in lives for line in text.render_life(life, now)]
            lines = lines or [
                "No stored response has a field "
                f'"{field}".{did_you_mean(field, stored.field_names())}'
            ]
            emit(form, output, lines, {"fields": [documents.life_document(life) for life in lives]})
            return
        versions = stored.versions(subject, limit)
        document = {"baselines": [documents.version_document(version) for version in versions]}
        if baselines:
            emit(form, output, text.render_versions(versions, now), document)
        elif subject.name:
            results = stored.results(subject, limit, branch)
            lines = [
                *text.render_timeline(results, View(now, verbose=verbose)),
                "",
                *text.render_versions(versions, now),
            ]
            emit(
                form,
                output,
                lines,
                {"results": [documents.stored_document(r) for r in results], **document},
            )
        else:
            runs = stored.runs(subject, limit, branch)
            decisions = [version for version in versions if version.action != "record"]
            lines = text.render_runs(runs, now) + (
                ["", *text.render_versions(decisions, now)] if decisions else []
            )
            listed = [
                {**(documents.run_document(run) or {}), "results": tally} for run, tally in runs
            ]
            emit(form, output, lines, {"runs": listed, **document})


def report(
    about: About = None,
    run: Annotated[
        int | None, Option("--run", metavar="ID", help="In place of the last run.")
    ] = None,
    exit_code: Annotated[
        bool, Option("--exit-code", help="Exit as the run did, and not with 0.")
    ] = False,
    store: opt.Store = None,
    env: opt.Env = None,
    branch: opt.Branch = None,
    formats: Formats = None,
    outputs: Outputs = None,
    verbose: opt.Verbose = False,
) -> None:
    """Show the report of a stored run again. It calls nothing."""
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.reports.text import View

    with SharedOptions(store, env, branch).open(must_exist=True) as workspace:
        subject = _subject(workspace, about or [], env)
        stored = workspace.history.report(subject, run, branch)
        stored.results = [r for r in stored.results if subject.name in (None, r.name)]
        Destinations(formats, outputs).emit(
            stored, View(datetime.now(UTC), verbose=verbose), workspace
        )
    raise Exit(stored.exit_code if exit_code else 0)


def _probe(workspace: Workspace, like: str, env: str | None) -> Response:
    from dejaqa.context.targets import is_url
    from dejaqa.queries.diff import from_bytes, read_saved

    if is_url(like):
        return workspace.fetch(like)
    if like.lstrip().startswith(("{", "[")):
        return from_bytes(like.encode(errors="replace"), "the pasted body")
    history = workspace.history
    if like == "-" or not any(subject.name == like for subject in history.subjects()):
        return read_saved(Path(like))
    responses = history.responses(history.results(_subject(workspace, [like], env), limit=20))
    if not responses:
        raise UsageError(f'"{like}" has no stored response. Check it first.')
    return responses[max(responses)]


def similar(
    like: Annotated[
        str,
        Argument(
            metavar="FILE|JSON|URL|NAME",
            help="A body (- is stdin), a URL to GET, or a request's last response.",
            show_default=False,
        ),
    ],
    limit: opt.Limit = 5,
    store: opt.Store = None,
    env: opt.Env = None,
    form: opt.OutputFormat = opt.Format.TEXT,
    output: opt.Output = None,
) -> None:
    """Find the stored responses that look most like this one."""
    from dejaqa.cli.arguments import SharedOptions
    from dejaqa.cli.output import emit
    from dejaqa.reports.documents import match_document
    from dejaqa.reports.history import render_matches

    if output:
        require_replaceable(output, [Path(like)])
    with SharedOptions(store, env).open(must_exist=True) as workspace:
        matches = workspace.history.similar(_probe(workspace, like, env), limit)
    document = {"matches": [match_document(match) for match in matches]}
    emit(form, output, render_matches(matches, datetime.now(UTC)), document)
