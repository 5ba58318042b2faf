"""The values of a suite's slots in one environment."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.secrets.values import is_distinctive
from dejaqa.compare.values import Json, as_text
from dejaqa.errors import CallError, UsageError, did_you_mean
from dejaqa.suite.templates import ENV, GENERATED, fill, fill_json, is_ambient, names_in
from dejaqa.suite.text import read_text

if TYPE_CHECKING:
    from dejaqa.suite.model import Suite

DEFAULT_ENVIRONMENT = "default"
ABSOLUTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
_RANDOM = ("$uuid", "$random_int")
Known = Mapping[str, Json]
"""Values that come before the suite's own: captures, a table's row, a probe's message."""


def _read_dotenv(file: Path) -> dict[str, str]:
    """Nothing is interpolated, so a password may hold a $."""
    from dotenv.parser import parse_stream

    found = {}
    for line in parse_stream(io.StringIO(read_text(file), newline=None)):
        if line.error:
            blank = len(re.findall(r"\n", re.split(r"\S", line.original.string)[0]))
            raise UsageError(
                f"{file}:{line.original.line + blank}: this line cannot be read. "
                'Write it as NAME=value or NAME="value".'
            )
        if line.key and line.value is not None:
            found[line.key] = line.value
    return found


class Variables:
    def __init__(self, suite: Suite, environment: str, overrides: Known | None = None) -> None:
        self.environment = suite.environment(environment)
        self.written: dict[str, Json] = {**suite.variables, **self.environment.variables}
        defined = suite.variable_names()
        for name in sorted(set(overrides or ()) - defined):
            remedy = did_you_mean(name, defined) or ' Add it to "variables".'
            raise UsageError(f'suite "{suite.name}" has no variable "{name}".{remedy}')
        self.written |= overrides or {}
        self._filled: dict[str, Json] = {}
        # The random values of this pass, which a later response may repeat as it does a capture.
        self.drawn: dict[str, Json] = {}
        self._unnamed: list[tuple[str, Json]] = []
        self._from_files: dict[str, str] = {}
        folders = dict.fromkeys((Path(), suite.folder) if suite.path else ())
        for name in (".env", f".env.{environment}"):
            for file in (folder / name for folder in folders if (folder / name).is_file()):
                self._from_files |= _read_dotenv(file)

    def renew(self) -> None:
        """A variable that holds a generated value keeps it until this is called."""
        self._filled.clear()
        self.drawn.clear()

    @contextmanager
    def drawing(self, write: str | None) -> Iterator[None]:
        """What is drawn meanwhile is named after this write, or is of no interest."""
        self._unnamed.clear()
        yield
        for number, (slot, value) in enumerate(self._unnamed if write else (), 1):
            self.drawn[f"{slot} in {write}" + f" ({number})" * (number > 1)] = value

    def from_environment(self, name: str) -> str | None:
        return os.environ.get(name, self._from_files.get(name))

    def has(self, name: str) -> bool:
        return name in self.written or is_ambient(name)

    def lookup(self, name: str, known: Known, within: tuple[str, ...] = ()) -> Json:
        if name in known:
            return known[name]
        if name in GENERATED:
            drawn = GENERATED[name]()
            if name in _RANDOM and within:
                self.drawn[within[-1]] = drawn
            elif name in _RANDOM:
                self._unnamed.append((name, drawn))
            return drawn
        if name.startswith(ENV):
            if (value := self.from_environment(name.removeprefix(ENV))) is None:
                raise CallError(
                    f"the environment variable {name.removeprefix(ENV)} is not set. "
                    "Export it, or put it in .env beside the suite."
                )
            return value
        if name not in self.written:
            raise CallError(
                f'{{{{{name}}}}} has no value in this environment. Add it to "variables".'
            )
        if name in within:
            raise CallError(f'the variable "{name}" is defined by itself. Give it a value.')
        if name not in self._filled:
            self._filled[name] = fill_json(
                self.written[name], lambda inner: self.lookup(inner, {}, (*within, name))
            )
        return self._filled[name]

    def text(self, template: str, known: Known) -> str:
        return fill(template, lambda name: as_text(self.lookup(name, known)))

    def json(self, template: Json, known: Known) -> Json:
        return fill_json(template, lambda name: self.lookup(name, known))

    def secrets_in(self, slots: Iterable[str]) -> Iterator[str]:
        """Variables with a secret's name, and the environment's but for addresses and words."""
        reached = list(slots)
        for name in reached:
            reached += [n for n in names_in(self.written.get(name)) if n not in reached]
        for name in reached:
            written = self.written.get(name)
            if is_secret_name(name) and isinstance(written, str) and not any(names_in(written)):
                yield written
        for name in (name for name in reached if name.startswith(ENV)):
            value = self.from_environment(name.removeprefix(ENV)) or ""
            if is_secret_name(name) or (is_distinctive(value) and not ABSOLUTE.match(value)):
                yield value
