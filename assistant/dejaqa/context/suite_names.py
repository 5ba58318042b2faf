"""What a suite without a `name` is called: its path in the project, such as users/api.

Its baselines may lie under another end of that path, since release 0.1 used the file's name alone,
and since a project has no fixed top outside git. Those stay its own, unless another file's claim
to them is better.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import select

from dejaqa.context.context import Context
from dejaqa.context.row_names import with_stored_row_names
from dejaqa.errors import UsageError
from dejaqa.history import files
from dejaqa.history.schema import baselines, requests, runs
from dejaqa.history.snapshots import packed
from dejaqa.suite.loader import load_suite
from dejaqa.suite.model import Suite
from dejaqa.suite.project import name_in_project, namesakes, project_of, repository_of, tails_of
from dejaqa.suite.text import read_bytes


def identified(context: Context, suite: Suite) -> Suite:
    """The suite and its tables' rows, under the names that the store has for them."""
    folder = context.options.baselines
    if not suite.is_named and suite.path:
        names = _Names(context, suite, suite.path.resolve(), folder)
        name = names.with_baselines() or names.exported() or names.with_runs() or names.unused()
        suite = suite.model_copy(update={"name": name})
    home = folder and files.folder_of(folder, name_in_folder(context, suite, folder))
    return with_stored_row_names(context, suite, home)


def name_in_folder(context: Context, suite: Suite, folder: Path) -> str:
    """The name that its exported files have, which a store made since may not share."""
    if suite.is_named or suite.path is None:
        return suite.name
    return _Names(context, suite, suite.path.resolve(), folder).exported() or suite.name


class _Names:
    def __init__(self, context: Context, suite: Suite, file: Path, folder: Path | None) -> None:
        self._suite, self._file, self._folder = suite, file, folder
        self._usual, self._store = name_in_project(file), context.store.folder.resolve()
        # By name: the files that have run under it, and those of them that recorded.
        self._ran: dict[str, set[str]] = {}
        self._recorded: dict[str, set[str]] = {}
        alike = runs.c.suite.endswith(file.stem, autoescape=True), runs.c.suite_file.is_not(None)
        query = select(runs.c.suite, runs.c.suite_file, runs.c.kind).where(*alike).distinct()
        with context.store.database.read() as connection:
            for name, source, kind in connection.execute(query):
                self._ran.setdefault(name, set()).add(source)
                if kind == "record":
                    self._recorded.setdefault(name, set()).add(source)
            kept = select(requests.c.suite).join(baselines).where(requests.c.suite.in_(self._ran))
            self._with_baselines = set(connection.scalars(kept.distinct()))

    def with_baselines(self) -> str | None:
        return self._longest(self._with_baselines.__contains__)

    def with_runs(self) -> str | None:
        return self._longest(self._ran.__contains__)

    def exported(self) -> str | None:
        return self._longest(self._is_exported)

    def unused(self) -> str:
        """Outside git, a folder further up may tell it apart. In git, each clone's would differ."""
        tails = tails_of(self._file)
        choices = [self._usual] if repository_of(self._file) else tails[tails.index(self._usual) :]
        free = [name for name in choices if name not in self._ran]
        is_twin = any(Path(f).parent == self._file.parent for f in self._ran.get(self._usual, ()))
        if is_twin or not free:
            raise self._refusal(self._usual, "another file")
        return free[0]

    def _is_exported(self, name: str) -> bool:
        return bool(self._folder and files.folder_of(self._folder, name).is_dir())

    def _longest(self, is_known: Callable[[str], bool]) -> str | None:
        known = filter(is_known, reversed(tails_of(self._file)))
        return next((name for name in known if self._owns(name, is_known)), None)

    def _owns(self, name: str, is_known: Callable[[str], bool]) -> bool:
        sources = self._recorded.get(name) or self._ran.get(name) or set()
        if sources == {str(self._file)} or (name == self._usual and not sources):
            return True
        # A search of the whole project is needed only where the name may be anyone's.
        top = project_of(self._file)
        ran_here = (top / f"{t}{Path(s).suffix}" for s in sources for t in tails_of(Path(s)))
        others = _suites({*(ran_here if name == self._usual else namesakes(self._file))})
        others.pop(self._file, None)
        if any(other.is_named and other.name == name for other in others.values()):
            return False
        claimants = {self._file: self._suite} | {
            file: other
            for file, other in others.items()
            if not other.is_named and name in tails_of(file)
            if not any(map(is_known, tails_of(file)[name.count("/") + 1 :]))
        }
        ran = {f for source in sources for f in self._now(Path(source), [self._file, *others])}
        owners = (
            ran & {*claimants}
            or ran - {*others}
            or {file for file in claimants if file.with_suffix("") == top / name}
            or _best(claimants, lambda file: self._fit(claimants[file], name))
        )
        if self._file in owners and len(owners) > 1:
            raise self._refusal(name, str(min(owners - {self._file})))
        return self._file in owners

    def _now(self, source: Path, choices: list[Path]) -> set[Path]:
        """Which of these a run's file may be, after a move or on another machine."""
        top = project_of(self._file)
        is_apart = not (source.is_relative_to(top) or self._store.is_relative_to(top))
        if is_apart and source.is_file() and not repository_of(self._file):
            # Outside git, only its folder's name or its text says that it is a copy of this one.
            is_alike = source.parent.name == self._file.parent.name
            if not is_alike and read_bytes(source) != read_bytes(self._file):
                return {source}
        ends = {*tails_of(source), source.name}

        def likeness(file: Path) -> int:
            return 2 * len(ends & {*tails_of(file), file.name}) + (name_in_project(file) in ends)

        return _best(choices, likeness)

    def _fit(self, suite: Suite, name: str) -> int:
        """How many of a suite's requests have a file under that name, and how many their path."""
        score = 0
        home = files.folder_of(self._folder, name) if self._folder else None
        for environment in home.glob("*/") if home else ():
            for request in suite.requests:
                if (file := files.file_in(environment, request.name)).exists():
                    url = packed(files.load(file, ""))[0].latest.url
                    score += 1 + urlsplit(url).path.endswith(urlsplit(request.address).path)
        return score

    def _refusal(self, name: str, other: str) -> UsageError:
        return UsageError(
            f'{self._suite.path} has no name, and the baselines of "{name}" may be those of '
            f"{other}. Write `name: {name}` in the suite that is to keep them, and another name "
            "in the other."
        )


def _suites(candidates: Collection[Path]) -> dict[Path, Suite]:
    found = {}
    for file in candidates:
        with suppress(UsageError):
            found[file] = load_suite(file)
    return found


def _best(choices: Collection[Path], score: Callable[[Path], int]) -> set[Path]:
    scores = {choice: score(choice) for choice in choices}
    return {choice for choice in choices if scores[choice] == max(scores.values())}
