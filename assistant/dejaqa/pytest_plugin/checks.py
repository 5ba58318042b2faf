"""The assertions behind the fixtures, for one test."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pytest

from dejaqa.agent.judge_model import chat_model
from dejaqa.context.options import Fetched
from dejaqa.errors import DejaqaError
from dejaqa.findings import Result
from dejaqa.pytest_plugin.session import Flags, Session, describe_problem
from dejaqa.records import Checked

SUITE = "pytest"


@contextmanager
def failing_clearly() -> Iterator[None]:
    """dejaqa's errors say all there is to say, and a traceback would show live responses."""
    try:
        yield
    except DejaqaError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


class Checks:
    def __init__(self, config: pytest.Config, test: str) -> None:
        self._config = config
        self._test = test
        self._names: list[str] = []

    def _name(self, label: str | None) -> str:
        """The test's id, and for its further checks a label or a number."""
        name = f"{self._test} {label}" if label else self._test
        self._names.append(name)
        return name if (times := self._names.count(name)) == 1 else f"{name} #{times}"

    def response(self, response: Fetched, name: str | None = None, **rules: Any) -> Result:
        __tracebackhide__ = True
        with failing_clearly():
            session = Session.of(self._config)
            checked = session.workspace.check_response(
                self._name(name),
                response,
                suite=SUITE,
                record=session.records,
                more=session.adds,
                sampling=session.sampling,
                **rules,
            )
            return self._require_pass(session, checked)

    def recall(
        self, retriever: Any, queries: Any = (), name: str | None = None, **settings: Any
    ) -> Result:
        __tracebackhide__ = True
        with failing_clearly():
            session = Session.of(self._config)
            checked = session.workspace.check_retriever(
                self._name(name),
                retriever,
                queries,
                suite=SUITE,
                record=session.records,
                **settings,
            )
            return self._require_pass(session, checked)

    def probe(
        self, bot: str | Callable[..., Any], name: str | dict[str, Any] = "recall", **settings: Any
    ) -> Result:
        __tracebackhide__ = True
        from dejaqa.memory.standalone import probe

        usual = {"seed": self._config.getoption("dejaqa_seed")}
        if isinstance(name, dict) and "steps" in name:
            usual["chat_model"] = chat_model()
        with failing_clearly():
            result = probe(bot, name, **usual | settings)
        if problem := describe_problem(result):
            pytest.fail(problem.replace("--seed", "--dejaqa-seed"), pytrace=False)
        return result

    def _require_pass(self, session: Session, checked: Checked) -> Result:
        flags = Flags.of(self._config, self._test)
        for problem in session.settle(checked.suite, checked.report, flags).values():
            pytest.fail(problem, pytrace=False)
        return checked.result
