"""From command-line arguments to a suite, a workspace and the commands that a report offers."""

from __future__ import annotations

from dataclasses import dataclass

from dejaqa.agent.judge_model import chat_model
from dejaqa.api.redaction import Redactor
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.cli.output import show
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Json
from dejaqa.context.options import Options
from dejaqa.context.targets import URL_SUITE, is_url, open_target, url_suite
from dejaqa.errors import UsageError
from dejaqa.findings import Report
from dejaqa.location import without_password
from dejaqa.reports.wording import Commands, Span
from dejaqa.suite.model import Suite
from dejaqa.suite.templates import literal
from dejaqa.suite.yaml_tree import Bare, as_json
from dejaqa.workspace import Workspace


def load_target(
    target: str,
    method: str | None = None,
    headers: list[str] | None = None,
    json_body: str | None = None,
    shape: bool = False,
) -> Suite:
    if is_url(target):
        return url_suite(target, method, headers or [], json_body, shape)
    if method or headers or json_body is not None:
        raise UsageError("--method, --header and --json go with a bare URL. Put them in the suite.")
    suite = open_target(target)
    return suite.model_copy(update={"compare": "shape"}) if shape else suite


def _variable(written: str) -> tuple[str, Json]:
    name, equals, value = written.partition("=")
    if not equals:
        raise UsageError("a --var has no value. Write it as NAME=VALUE.")
    return name.strip(), as_json(Bare(literal(value)))


@dataclass(frozen=True)
class SharedOptions:
    store: str | None
    env: str | None = None
    branch: str | None = None
    base_url: str | None = None
    concurrency: int | None = None
    variables: list[str] | None = None

    def open(self, must_exist: bool = False) -> Workspace:
        options = Options(
            self.env or DEFAULT_ENVIRONMENT,
            self.branch,
            self.base_url,
            self.concurrency,
            variables=dict(map(_variable, self.variables or [])),
            chat_model=chat_model,
            second_process=True,
        )
        return Workspace(self.store, options, must_exist=must_exist)

    def commands(self, target: str, suite: Suite) -> Commands:
        given = {
            "--store": self.store and without_password(self.store),
            "--env": self.env,
            "--branch": self.branch,
        }
        options = [part for flag, value in given.items() if value for part in (flag, value)]
        if suite.name == URL_SUITE:
            method, _, url = suite.requests[0].name.partition(" ")
            return Commands(
                url, (*(() if method == "GET" else ("--method", method)), *options), is_url=True
            )
        call: tuple[str, ...] = (
            ("--base-url", Redactor().url(self.base_url)) if self.base_url else ()
        )
        for written in self.variables or []:
            name = written.partition("=")[0]
            call += ("--var", f"{name}=..." if is_secret_name(name) else Redactor().text(written))
        return Commands(target, tuple(options), call_options=call)


def add_explanation(report: Report, workspace: Workspace, suite: Suite) -> None:
    """Whatever goes wrong here, the report and its exit code stand."""
    from dejaqa.agent.assistant import Assistant
    from dejaqa.agent.settings import BUILT_IN, NO_LLM
    from dejaqa_prompts import render

    assert report.run
    try:
        with Assistant(workspace, suite.path, read_only=True) as assistant:
            report.explanation = assistant.ask_unattended(render("explain", run=report.run.id)).text
            if assistant.settings.model_name == BUILT_IN:
                show([[Span(NO_LLM, "dim")]], to_stderr=True)
    except Exception as error:  # noqa: BLE001
        report.warnings.append(f"no explanation could be made: {error}")
