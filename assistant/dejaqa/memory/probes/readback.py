"""Finding out which of many messages a session still holds."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from dejaqa.errors import CallError
from dejaqa.memory.anchors import fold, holds, mentions
from dejaqa.memory.facts import Fact
from dejaqa.memory.hooks import texts_in
from dejaqa.memory.trial import Inapplicable, Trial
from dejaqa.memory.turns import Talk


@dataclass(frozen=True)
class Reading:
    """The copies of each message that was found. Only a history has them in its own order."""

    copies: dict[Fact, int]

    def lacks(self, facts: list[Fact]) -> list[Fact]:
        return [fact for fact in facts if fact not in self.copies]

    @property
    def doubled(self) -> set[Fact]:
        return {fact for fact, copies in self.copies.items() if copies > 1}


class Reader:
    """Reads by the `history` hook, or else by asking."""

    def __init__(self, trial: Trial, talk: Talk, ask_all: str) -> None:
        self._trial, self._talk, self._ask_all = trial, talk, ask_all

    async def read(self, facts: list[Fact], thorough: bool = False) -> Reading:
        """Unless it is thorough, it stops asking at the first that is missing."""
        if self._trial.chat.hooks.history:
            return await self._from_history(facts)
        # A tab that has been open may hold messages that the server has lost.
        tab = await self._talk.tab()
        try:
            return await self._by_asking(tab, facts, thorough)
        finally:
            if tab.session is not self._talk.session:
                await tab.session.close()

    async def _by_asking(self, tab: Talk, facts: list[Fact], thorough: bool) -> Reading:
        copies: dict[Fact, int] = {}
        if len(facts) > 1:
            listed = (await self._trial.say(tab, self._ask_all)).reply
            counts = {fact: n for fact in facts if (n := len(mentions(listed, fact.value)))}
            copies = {fact: n - min(counts.values()) + 1 for fact, n in counts.items()}
        # A list may be cut short by the model or by its retrieval, with nothing lost.
        for fact in (fact for fact in facts if fact not in copies):
            if (await self._trial.say(tab, fact.ask)).holds(fact):
                copies[fact] = 1
            elif not thorough:
                break
        return Reading(copies)

    async def _from_history(self, facts: list[Fact]) -> Reading:
        shown = await self._trial.stage.hook("history", self._talk.session.link)
        texts = [(path, fold(text)) for path, text in texts_in(shown)]
        replies = [fold(said.reply) for said in self._trial.said]
        told = {fold(fact.tell) for fact in facts}
        # A history holds the messages as they were sent, or else in words of its own.
        count = _verbatim if any(text in told for _, text in texts) else _reworded
        found = {fact: places for fact in facts if (places := count(fact, texts, replies))}
        copies = {fact: _most_at_one_path(texts, found[fact]) for fact in found}
        # Where the bot answers with the very message, the first one shows how often that is kept.
        echoes = copies.get(facts[0], 1) - 1 if fold(facts[0].tell) in replies else 0
        return Reading(
            {fact: max(copies[fact] - echoes, 1) for fact in sorted(found, key=lambda f: found[f])}
        )

    async def require_shared(self, opener: Fact) -> bool:
        """Whether the session holds its first message. Raises where only the reader misses it."""
        trial = self._trial
        if (await trial.eventually(lambda: self.read([opener]), lambda r: bool(r.copies))).copies:
            return True
        if not (await trial.say(self._talk, opener.ask)).holds(opener):
            return False
        if trial.chat.hooks.history:
            raise CallError(
                "the history hook does not show a message that the bot recalls. Correct it."
            )
        if trial.stage.is_per_session:
            raise Inapplicable("each client holds its own conversation, so nothing can race.")
        raise CallError(
            "a second tab or client does not share the session, so nothing can race. "
            "Send {{session}}, or name `probes` without this one."
        )


def _verbatim(fact: Fact, texts: list[tuple[str, str]], _replies: list[str]) -> list[int]:
    message = fold(fact.tell)
    return [at for at, (_, text) in enumerate(texts) if text == message]


def _reworded(fact: Fact, texts: list[tuple[str, str]], replies: list[str]) -> list[int]:
    """A reply that repeats the value shows that it is there, but is no copy."""
    echoes = [reply for reply in replies if holds(reply, fact.value)]
    places = [at for at, (_, text) in enumerate(texts) if holds(text, fact.value)]
    return [at for at in places if not any(echo in texts[at][1] for echo in echoes)] or places[:1]


def _most_at_one_path(texts: list[tuple[str, str]], places: list[int]) -> int:
    """One record may hold its text twice, under two keys."""
    return max(Counter(texts[at][0] for at in places).values())
