"""Noticing rules that select nothing, which is what a typo in a path looks like."""

from collections.abc import Container, Sequence

from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.rules import Rules
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request

# A spec names fields that a response may well never have.
_FROM_A_SPEC = ("optional", "nullable")


class RuleUse:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._matched: dict[str, set[tuple[str, str]]] = {}

    def observe(
        self,
        request: Request,
        rules: Rules,
        matched: set[tuple[str, str]],
        headers: Sequence[Container[str]],
    ) -> None:
        """`matched` is the rules that selected something in the body."""
        self._matched.setdefault(request.name, set()).update(
            matched,
            (
                (rule, path)
                for rule, path in rules
                if (name := header_at(path)) and any(name in sent for sent in headers)
            ),
        )

    def warnings(self) -> list[str]:
        suite = self._suite
        found = [
            f"{suite.source_of(request) or suite.name}: `{name}: "
            f'{path}` matches nothing in "{request.name}". '
            "Correct the path, or remove the rule."
            for request in suite.requests
            if request.name in self._matched and not isinstance(request, Repeat)
            for name, path in request.rules()
            if (name, path) not in self._matched[request.name]
            if not (request.imported and name in _FROM_A_SPEC)
        ]
        return found + self._suite_warnings()

    def _suite_warnings(self) -> list[str]:
        """A suite's own rule may be meant for any request, so only a whole run can condemn it."""
        suite = self._suite
        if not self._matched or any(
            not r.skip and r.name not in self._matched for r in suite.requests
        ):
            return []
        matched = set().union(*self._matched.values())
        return [
            f"{suite.path or suite.name}: `{name}: {path}` matches nothing in any response. "
            "Correct the path, or remove the rule."
            for name, path in suite.rules()
            if (name, path) not in matched
        ]
