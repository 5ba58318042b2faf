"""What the entries of `chat` and `recall` have in common."""

from __future__ import annotations

from dejaqa.suite.auth import AuthChoice
from dejaqa.suite.fields import Name, Section, Texts
from dejaqa.suite.settings import KnownBugs, Levels


class Check(Section):
    name: Name
    description: str | None = None
    tags: Texts = []
    skip: bool = False
    auth: AuthChoice = None
    known: KnownBugs = []
    severity: Levels = {}

    def result_names(self) -> list[str]:
        """The results that a whole run of it gives, in order."""
        return [self.name]

    def addresses(self) -> list[str]:
        """The URLs that it calls, as written."""
        return []
