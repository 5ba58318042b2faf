"""The findings on one response's headers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from dejaqa.compare.baseline import Variant
from dejaqa.compare.differences import contrast
from dejaqa.compare.headers.contracts import ADDRESS, COUNT, LINKS, PAGE_COUNT
from dejaqa.compare.headers.learning import Learned, moved, read
from dejaqa.compare.headers.paths import header_at, header_path
from dejaqa.compare.headers.policy import Change, Harm, Policy
from dejaqa.compare.headers.table import OTHER, is_transient, policy_for
from dejaqa.compare.noise import Setting, recognise_text
from dejaqa.compare.reasons import Reason
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules
from dejaqa.compare.values import brief, quote
from dejaqa.findings import Finding, Kind, Muted
from dejaqa.wording import listing


class HeaderComparison:
    """A variant that was recorded once shows no noise, so that of its siblings counts too."""

    def __init__(
        self,
        variant: Variant,
        siblings: Sequence[Variant],
        new: Response,
        rules: Rules,
        in_body: Sequence[Muted],
    ) -> None:
        self.old, self.known, self.new, self.rules = variant.latest, variant.headers, new, rules
        self._siblings = siblings
        # A suite that lets the rows come and go does not mean to hold their count.
        are_rows_free = any(muted.reason == Reason.MEMBERS_BY_RULE for muted in in_body)
        self._is_live = rules.shape or "$" in rules.ignore or are_rows_free
        self.findings: list[Finding] = []
        self.muted: list[Muted] = []
        for name in sorted(self.known.keys() | self.new.headers.keys()):
            was, now = self.known.get(name), self.new.headers.get(name)
            is_retyped = name == "content-type" and self.old.media_type != self.new.media_type
            # A baseline file may have left a transient header out, so none of them is new.
            if was != now and not is_retyped and not (was is None and is_transient(name)):
                self._compare(name, was, now)

    @cached_property
    def _learned(self) -> Collection[str]:
        return set().union(*(variant.learn_headers() for variant in self._siblings))

    @cached_property
    def _setting(self) -> Setting:
        return Setting.between(self.old, self.new)

    def _compare(self, name: str, was: str | None, now: str | None) -> None:
        policy = policy_for(name)
        harms = self._harms(name, policy, was, now) if policy else []
        if not (harms or self.rules.exact):
            return
        is_exact, is_optional, is_ignored = (
            name in map(header_at, paths)
            for paths in (self.rules.exact, self.rules.optional, self.rules.ignore)
        )
        # Of a transient header, a file may hold no more than that it was there.
        is_comparable = was or not is_transient(name) or now is None
        if is_exact and is_comparable and all(harm.kind is Kind.HEADER for harm in harms):
            is_moved = was and moved(was, self.old, self.new) == now
            harms = (
                []
                if is_moved
                else [Harm(Kind.CONTRACT_HEADER, _whole_change(was, now), now is None)]
            )
        kept: dict[Kind, list[Harm]] = {}
        for harm in harms:
            if is_optional and (harm.is_absence or (was is None and harm.kind is Kind.HEADER)):
                self._mute(name, Reason.OPTIONAL)
            elif is_ignored and not (is_exact or harm.is_absence):
                self._mute(name, Reason.IGNORED)
            else:
                kept.setdefault(harm.kind, []).append(harm)
        if len(kept) > 1:
            kept.pop(Kind.HEADER, None)
        for kind, alike in kept.items():
            is_absence = any(harm.is_absence for harm in alike)
            before, after = (_json(value) for value in (was, None if is_absence else now))
            message = listing(list(dict.fromkeys(harm.message for harm in alike)), 4)
            self.findings.append(Finding(kind, header_path(name), before, after, message))

    def _mute(self, name: str, reason: Reason) -> None:
        if (muted := Muted(header_path(name), reason)) not in self.muted:
            self.muted.append(muted)

    def _harms(self, name: str, policy: Policy, was: str | None, now: str | None) -> list[Harm]:
        """A change that does no harm is of the kind `header`."""
        changes = self._changes(name, policy, was, now)
        if not (changes or was is None or now is None):
            return []
        if self._is_live and (policy.follows_length or (policy.follows_data and now is not None)):
            self._mute(name, Reason.MEMBERS_BY_RULE)
            return []
        is_redirect = name == "location" and 300 <= self.new.status < 400
        learned, whole = Learned(self._learned, name, was, is_redirect), _whole_change(was, now)
        if (was is None or now is None) and learned.may_be_absent:
            if any(map(policy.harm, changes)):
                self._mute(name, Reason.CAME_AND_WENT)
            return []
        freed = {c.part for c in changes if learned.frees(c.part, c.was, c.now)}
        if policy is PAGE_COUNT and now is not None and self._does_total_vary:
            freed = {change.part for change in changes}
        if any(policy.harm(change) for change in changes if change.part in freed):
            self._mute(name, Reason.LEARNED)
        changes = [change for change in changes if change.part not in freed]
        harms = {change.part: harm for change in changes if (harm := policy.harm(change))}
        if now is None:
            absences = [harm for harm in harms.values() if harm.is_absence]
            kind = next((harm.kind for harm in harms.values()), policy.if_gone)
            return absences or [Harm(kind, "gone" if is_transient(name) else whole, True)]
        if policy is ADDRESS and any(not part.startswith("?") for part in harms):
            # A redirect's target is its whole answer, as a body is another response's.
            return [Harm(Kind.VALUE if is_redirect else Kind.CONTRACT_HEADER, whole)]
        if harms or not (changes or was is None):
            return [*harms.values()]
        said = [whole] if was is None or policy is OTHER else map(policy.describe, changes)
        return [Harm(Kind.HEADER, message) for message in filter(None, said)]

    @property
    def _does_total_vary(self) -> bool:
        """The number of pages follows it, though more slowly than the samples could show."""
        totals = (name for name in self.known if policy_for(name) is COUNT)
        return any(Learned(self._learned, n, None, False).frees("count", "", "") for n in totals)

    def _changes(self, name: str, policy: Policy, was: str | None, now: str | None) -> list[Change]:
        """The service's address may have moved with it, or be a setting that stayed."""
        olds = {was and moved(was, self.old, self.new), was}
        return min((list(self._differing(name, policy, old, now)) for old in olds), key=_size)

    def _differing(
        self, name: str, policy: Policy, was: str | None, now: str | None
    ) -> Iterator[Change]:
        if policy is ADDRESS or policy is LINKS:
            was, now = (value and _relative(value, self.new.origin) for value in (was, now))
        old, new = read(policy, was), read(policy, now)
        if old == new:
            return
        left_tls = self.old.url.startswith("https:") and self.new.url.startswith("http:")
        for part in sorted(old.keys() | new.keys()):
            before, after = old.get(part), new.get(part)
            if before != after and not (
                before and after and self._is_same(name, policy, part, before, after)
            ):
                yield Change(part, before, after, old, new, self.known, left_tls)

    def _is_same(self, name: str, policy: Policy, part: str, was: str, now: str) -> bool:
        if policy.is_same(part, was, now):
            return True
        return bool(recognise_text(was, now, name, self._setting))


def _size(changes: list[Change]) -> tuple[int, str]:
    return len(changes), " ".join(map(str, changes))


def _relative(value: str, origin: str) -> str:
    return re.sub(rf"(?:^|(?<=<)){re.escape(origin)}(?=/)", "", value) if origin else value


def _json(value: str | None) -> str | None:
    return None if value is None else quote(value)


def _whole_change(was: str | None, now: str | None) -> str:
    if was is None:
        return f"new, {brief(quote(now or ''))}"
    if now is None:
        return f"gone, was {brief(quote(was))}" if was else "gone"
    return contrast(quote(was), quote(now))
