"""Testing a filter directly, since the queries' own hits may never show that it leaks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from dejaqa.findings import Finding, Kind
from dejaqa.recall.filter_trial import ROUNDS, Answers, Trial, unheard_of
from dejaqa.recall.movement import as_text
from dejaqa.recall.names import Names
from dejaqa.recall.observation import Observation
from dejaqa.recall.ranking import Hit, holds
from dejaqa.recall.searcher import made_up
from dejaqa.suite.recall_queries import Query

_FEW, _SEVERAL, _MOST_BAITS, _DEEPEST = 3, 8, 200, 1000


class FilterTest:
    """Of one field. Once it has run, it has a `fault`, a `gap`, or neither."""

    def __init__(self, seen: Observation, name: str, names: Names) -> None:
        self.name, self._names, self._searcher = name, names, seen.searcher
        self.fault: Finding | None = None
        self.gap: str | None = None
        self._owners, self._hits = seen.searcher.owners, seen.searcher.catalog.hits
        asked = zip(seen.queries, seen.passes[0].rankings, strict=True)
        self._asked = [(query, found.whole) for query, found in asked if name in query.filter]

    def run(self) -> FilterTest:
        searcher = self._searcher
        if not searcher.retriever.is_live and self._is_blind:
            self._leave(
                "a run file cannot be searched", f'List `memories` with their "{self.name}"'
            )
        if searcher.retriever.is_live and self.name not in searcher.leaks:
            self._compare()
            searcher.attempt(self._baits(_MOST_BAITS))
        if leak := searcher.leaks.get(self.name):
            owner = f"{self.name}={leak.hit.metadata[self.name]}"
            memory = self._names.memory(leak.hit.id)
            self._fail(f"let through {memory}, with {owner}, at rank {leak.rank}", leak.query)
        return self

    def _fail(self, problem: str, query: Query) -> None:
        message = f'the filter on "{self.name}" {problem}, for {self._names.query(query)}'
        subject = as_text({"filter": self.name})
        self.fault, self.gap = Finding(Kind.EXPECTATION, None, subject, None, message), None

    def _leave(self, cause: str, remedy: str) -> None:
        self.gap = f'the filter on "{self.name}" could not be tested: {cause}. {remedy}'

    @property
    def _is_blind(self) -> bool:
        """No memory tells whose it is, so only the differences between answers can."""
        return not any(self.name in hit.metadata for hit in self._hits.values())

    def _with(self, query: Query, value: Any) -> Query:
        filter_ = {**query.filter, self.name: value}
        return made_up(query.text, {n: v for n, v in filter_.items() if v is not None}, k=query.k)

    def _as_nobody(self, query: Query) -> Query:
        return self._with(query, unheard_of(query.filter[self.name]))

    def _baits(self, most: int) -> list[Query]:
        """Under each filter, the own texts of memories that only this field must keep out."""
        filters = list({as_text(query.filter): query.filter for query, _ in self._asked}.values())
        known = [hit for hit in self._hits.values() if hit.text and self.name in hit.metadata]
        known, baits = known[:: 1 + len(known) // (2 * _MOST_BAITS)], []
        for at, filter_ in enumerate(filters[:_MOST_BAITS]):
            barred = [
                h for h in known if self._owners.barred_by(h.metadata, filter_) == [self.name]
            ]
            turns = max(1, min(most // len(filters), max(len(barred), _SEVERAL))) * bool(barred)
            chosen = (barred[(at + n * len(barred) // turns) % len(barred)] for n in range(turns))
            baits += [made_up(hit.text or "", filter_) for hit in chosen]
        return baits

    def _cases(self) -> Iterator[Query]:
        """The likeliest to show a difference come first."""
        yield from self._baits(1)[:_FEW]
        asked = [query for query, _ in sorted(self._asked, key=lambda pair: not pair[1])]
        yield from asked[:_SEVERAL]
        # Memories that all users share may fill any shallower search.
        yield made_up(asked[0].text, asked[0].filter, k=_DEEPEST)

    def _other_than(self, own: Any) -> Any:
        known = [hit.metadata for hit in self._hits.values()]
        values = [
            *(query.filter[self.name] for query, _ in self._asked),
            *(one[self.name] for one in known if self._owners.is_private(one, self.name)),
            *([not own] if isinstance(own, bool) else []),
        ]
        taken = str(own), str(unheard_of(own))
        return next((v for v in values if str(v) not in taken and not isinstance(v, list)), None)

    def _answers(self, query: Query, times: int) -> Answers:
        """What is refused once is not asked for again."""
        first = self._searcher.attempt([query])
        return Answers(first and first + self._searcher.attempt([query] * (times - 1)))

    def _try(self, query: Query, rounds: int) -> Trial:
        value, few = query.filter[self.name], min(rounds, _FEW)
        nobody, other = unheard_of(value), self._other_than(value)
        return Trial(
            query,
            self._answers(query, rounds),
            Answers() if nobody is None else self._answers(self._with(query, nobody), rounds),
            Answers() if other is None else self._answers(self._with(query, other), few),
            self._answers(self._with(query, None), few),
        )

    def _compare(self) -> None:
        """A filter that holds keeps some hit from someone, and does so every time."""
        trials: list[Trial] = []
        for query in self._cases():
            trial = self._try(query, 1 if trials else ROUNDS)
            trials.append(self._try(query, ROUNDS) if trials and trial.has_effect else trial)
            self._look_for_flicker(trials[-1])
            if self.fault or self.name in self._searcher.leaks:
                return
            if trials[-1].has_effect:
                self._confirm(trials[-1])
                return
        self._explain_no_effect(trials)

    def _look_for_flicker(self, trial: Trial) -> None:
        """Where hits tell their owners, a user's that come and go are not the filter's fault."""
        sides = [(trial.query, trial.own)] * self._is_blind
        for query, answers in [*sides, (self._as_nobody(trial.query), trial.nobody)]:
            if found := answers.flickering():
                memory, times = self._names.memory(found[0].id), f"{found[1]} of {len(answers)}"
                self._fail(f"does not always hold: {memory} came in {times} searches", query)

    def _confirm(self, trial: Trial) -> None:
        if len(trial.own) < ROUNDS:
            self._leave("a search failed when it was repeated", "Check the retriever")
        elif self._is_blind:
            self._compare_users(trial)
            self._compare_with_a_stranger(trial)

    def _compare_with_a_stranger(self, trial: Trial) -> None:
        """A stranger's hits may be shared ones, but then they are not all that a user has."""
        own, stranger = trial.own.kept_from(trial.nobody), self._as_nobody(trial.query)
        if trial.own.usual and trial.nobody and not own and trial.nobody.kept_from(trial.own):
            self._fail("gives a stranger all of a user's hits, and more", stranger)
        for name in _fields_holding(trial.query.filter[self.name], own):
            for hit in (h for h in trial.nobody.usual if self._owners.is_private(h.metadata, name)):
                owner = f"{name}={hit.metadata[name]}"
                self._fail(f"gives a stranger {self._names.memory(hit.id)}, with {owner}", stranger)
                return
        sample = [hit for hit in own if hit.text][: _FEW * bool(trial.nobody.usual)]
        asks = [made_up(hit.text or "", stranger.filter) for hit in sample]
        pairs = zip(asks, sample, strict=True)
        if sample and all(self._answers(ask, 1).ever_has(hit) for ask, hit in pairs):
            self._fail(f"gives a stranger {self._names.memory(sample[0].id)}", asks[0])

    def _compare_users(self, trial: Trial) -> None:
        """What two users get must be everyone's, and only a stranger's hits can show that."""
        first = {hit.id: trial.query.filter[self.name] for hit in trial.own.usual}
        common = {hit.id: trial.query for hit in trial.other.usual if hit.id in first}
        for query, hits in self._asked:
            value = query.filter[self.name]
            common |= {hit.id: query for hit in hits if first.setdefault(hit.id, value) != value}
        public = trial.nobody
        for id_, query in common.items():
            if trial.nobody.usual and not public.ever_has(self._hits[id_]):
                public = Answers(public + self._answers(self._as_nobody(query), _FEW))
            if not public.ever_has(self._hits[id_]):
                self._leave(
                    f"two users get {self._names.memory(id_)}, which may be shared or leaked",
                    f'List `memories` with their "{self.name}", or return it in each hit',
                )
                return

    def _explain_no_effect(self, trials: Sequence[Trial]) -> None:
        alike = [trial for trial in trials if trial.own.usual and (trial.nobody or trial.other)]
        hits = [hit for trial in alike for hit in trial.own.usual]
        is_owned = any(self._owners.has_owner(hit.metadata, self.name) for hit in hits)
        if alike and (is_owned or self._is_blind):
            who = "a value that nobody has" if alike[0].nobody else "another user"
            self._fail(f"changes nothing: {who} gets the same hits", alike[0].query)
        elif alike or not any(trial.own.usual for trial in trials):
            self._leave(
                "no search with it finds a memory that has an owner",
                "Add a query that finds one, or list `memories`",
            )
        else:
            self._leave(
                "the retriever refuses an unknown value, and no other is known",
                f"Add a query with another {self.name}, or list the `memories` of two",
            )


def _fields_holding(value: Any, hits: Sequence[Hit]) -> list[str]:
    """Hits may tell their owner under another name. Any counter may hold 0 or 1 by chance."""
    fields = hits[0].metadata if hits and str(value) not in ("0", "1") else ()
    return [name for name in fields if all(holds(hit.metadata.get(name), value) for hit in hits)]


def try_filters(seen: Observation, names: Names) -> list[FilterTest]:
    fields = dict.fromkeys(name for query in seen.queries for name in query.filter)
    return [FilterTest(seen, name, names).run() for name in fields]
