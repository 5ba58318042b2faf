"""What all of one pytest process's checks share: the store, the options, and how to fail."""

from __future__ import annotations

import os
import shlex
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pytest

from dejaqa.agent.judge_model import chat_model
from dejaqa.api.variables import DEFAULT_ENVIRONMENT
from dejaqa.context.options import Acceptance, Options, Sampling
from dejaqa.context.targets import is_url
from dejaqa.errors import UsageError
from dejaqa.findings import Report, Result, Verdict
from dejaqa.location import DEFAULT_FOLDER
from dejaqa.reports.text import View, render_result
from dejaqa.reports.wording import Commands, plain_text
from dejaqa.suite.model import Suite
from dejaqa.workspace import Workspace

_KEY = pytest.StashKey["Session"]()
_REASON = "pytest --dejaqa-accept"


class DejaqaWarning(UserWarning):
    """What the command line would print as a warning."""


@dataclass(frozen=True)
class Flags(Commands):
    """Each names one test, since the bare flag would also take every other test's regression."""

    is_suite: bool = False

    @classmethod
    def of(cls, config: pytest.Config, node: str, is_suite: bool = False) -> Flags:
        """A node's id is from pytest's root, and a command is typed where pytest started."""
        file, mark, test = node.partition("::")
        typed = os.path.relpath(config.rootpath / file, config.invocation_params.dir)
        return cls(typed + mark + test, is_suite=is_suite)

    def _with(self, flag: str, name: str) -> str:
        return shlex.join(["pytest", flag, self.target + f"::{name}" * self.is_suite])

    def accept(self, name: str) -> str:
        return self._with("--dejaqa-accept", name)

    def record(self, name: str) -> str:
        return self._with("--dejaqa-record", name)


def _setting(config: pytest.Config, name: str) -> str | None:
    return config.getoption(f"dejaqa_{name}") or config.getini(f"dejaqa_{name}") or None


def _place(config: pytest.Config, name: str) -> str | None:
    """A path on the command line is from where pytest started, and one in a file from the root."""
    written = _setting(config, name)
    start = config.invocation_params.dir if config.getoption(f"dejaqa_{name}") else config.rootpath
    return written if not written or is_url(written) else str(start / written)


def environment_of(config: pytest.Config) -> str:
    return _setting(config, "env") or DEFAULT_ENVIRONMENT


@dataclass(frozen=True)
class Session:
    workspace: Workspace
    records: bool
    adds: bool
    accepts: bool
    sampling: Sampling

    @classmethod
    def of(cls, config: pytest.Config) -> Session:
        if _KEY not in config.stash:
            config.stash[_KEY] = cls._start(config)
            config.add_cleanup(config.stash[_KEY].workspace.close)
        return config.stash[_KEY]

    @classmethod
    def _start(cls, config: pytest.Config) -> Session:
        adds, accepts = config.getoption("dejaqa_more"), config.getoption("dejaqa_accept")
        records, folder = adds or config.getoption("dejaqa_record"), _place(config, "baselines")
        if records and accepts:
            raise UsageError("pass --dejaqa-accept, or a flag that records, and not both.")
        if folder and (records or accepts):
            Path(folder).mkdir(parents=True, exist_ok=True)
        options = Options(
            environment_of(config),
            base_url=_setting(config, "base_url"),
            baselines=Path(folder) if folder else None,
            seed=config.getoption("dejaqa_seed"),
            chat_model=chat_model,
        )
        store = (
            _place(config, "store")
            or os.environ.get("DEJAQA_STORE")
            or config.rootpath / DEFAULT_FOLDER
        )
        sampling = Sampling(spread=float(os.environ.get("DEJAQA_SPREAD") or Sampling.spread))
        return cls(Workspace(store, options), records, adds, accepts, sampling)

    def settle(self, suite: Suite, report: Report, flags: Flags) -> dict[str, str]:
        """Accepts and exports as the flags ask. Returns what is wrong, by result."""
        for warning in report.warnings:
            warnings.warn(warning, DejaqaWarning, stacklevel=1)
        problems = {r.name: text for r in report.results if (text := describe_problem(r, flags))}
        for result in (result for result in report.results if result.recorded):
            _tell(f"Recorded {result.name}", result.notes)
        saved = [result.name for result in report.results if result.recorded]
        for result in report.results if self.accepts and report.run else ():
            if result.category.has_baseline and _differs(result):
                assert report.run
                try:
                    decision = self.workspace.accept(
                        suite,
                        Acceptance(
                            (result.name,), run_id=report.run.id, reason=_REASON, is_wholesale=True
                        ),
                    )
                except UsageError as error:
                    problems[result.name] = f"{problems.get(result.name, '')}\n{error}".strip()
                else:
                    _tell(f"Accepted {result.name}", [str(v.summary) for v in decision.versions])
                    saved.append(result.name)
                    problems.pop(result.name, None)
        self._export(suite, saved)
        return problems

    def _export(self, suite: Suite, names: Sequence[str]) -> None:
        """Only these, since the store's other baselines may be older than their files."""
        if names and (folder := self.workspace.options.baselines):
            requests = [request for request in suite.requests if request.name in names]
            recall = [entry for entry in suite.recall if entry.name in names]
            self.workspace.export(
                folder,
                suite.model_copy(update={"requests": requests, "recall": recall, "chat": []}),
            )


def _differs(result: Result) -> bool:
    return result.verdict in (Verdict.REGRESSED, Verdict.NEW) and not result.error


def _tell(what: str, remarks: list[str]) -> None:
    """A test that passes shows only its warnings. These are news, which `-W error` must let by."""
    with warnings.catch_warnings(action="always", category=DejaqaWarning):
        for remark in remarks:
            warnings.warn(f"{what}: {remark}", DejaqaWarning, stacklevel=1)


def describe_problem(result: Result, flags: Flags | None = None) -> str | None:
    if result.verdict is not Verdict.REGRESSED and not result.unchecked:
        return None
    return plain_text(render_result(result, View(datetime.now(UTC), flags)))
