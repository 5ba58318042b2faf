"""The verdict on secrets: one that appears fails, and a leak that ends does not."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Protocol

from dejaqa.compare.baseline import Variant
from dejaqa.compare.differences import Change, Difference, Place, Scope, group
from dejaqa.compare.formats import REDACTED
from dejaqa.compare.patterns import lazy
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.response import Response
from dejaqa.compare.secrets.leaks import Leak, Role, label_before, leaks_in, value_at
from dejaqa.compare.secrets.marks import FINGERPRINT, HIDDEN, MASKED, SENTENCE, VOID, are_alike
from dejaqa.compare.secrets.names import is_notable
from dejaqa.compare.secrets.traces import is_debugging, trace_in
from dejaqa.compare.shapes import spots
from dejaqa.compare.sightings import Sighting
from dejaqa.compare.values import (
    ABSENT,
    Json,
    brief,
    dump,
    is_within,
    parse,
    quote,
    shared_length,
    with_ancestors,
)
from dejaqa.findings import Finding, Kind, Muted

ENDED = "leak that has ended: record again, so that its return fails"
UNHASHED = "secret that its baseline has no hash of: record again, so that `exact` can compare it"
_POSITION = lazy(r"\[\d+\]")
_NO_VALUE = lazy(
    rf"""(?<![\w.-])([\w.-]++)(?:["']?[=:]\s?["']?({VOID.pattern})(?!\w)|=(?=[&#\s]|"[\s>]|\Z))"""
)
_MAY_BE_VOID = lazy(rf"""["'=](?:{VOID.pattern})|=(?:[&#\s"\\]|\Z)""")
# How much may go along with a secret: its name, and the quotes or tags around it.
_WRAPPING = 80


class Outcome(Protocol):
    """The part of a comparison that is revised here."""

    variant: int
    findings: list[Finding]
    muted: list[Muted]
    sightings: list[Sighting]
    differences: list[Difference]
    profile: Node | None

    @property
    def sizes(self) -> Mapping[str, int]: ...


def weigh_secrets(outcome: Outcome, variants: Sequence[Variant], new: Response) -> None:
    variant = variants[outcome.variant]
    if any(muted.reason == Reason.UNSEEN for muted in outcome.muted):
        hashed = {path for path, _, text in _texts(new) if FINGERPRINT.fullmatch(text)}
        outcome.muted = [
            m for m in outcome.muted if m.reason != Reason.UNSEEN or m.path not in hashed
        ]
    if new.binary or any(new.text == sample.text for sample in variant.samples):
        return
    past = _Past([v for v in variants if v.latest.status == new.status], outcome.profile)
    _excuse(outcome, past, new)
    # A body that is cut off has its usual secrets, at places that can no longer be told.
    is_broken = variant.latest.body.kind == "json" != new.body.kind and new.text[:1] in "{["
    if exposed := [leak for leak in _exposed(past, new) if leak.is_trace or not is_broken]:
        _report(outcome, exposed, new)
    if "<redacted" in variant.latest.text and not variant.latest.is_coarse:
        outcome.findings += _voided(outcome, variant, past, new)


def newly_exposed(variants: Sequence[Variant], new: Response) -> list[Leak]:
    """For a response that is about to become a baseline, whatever its status."""
    return _exposed(_Past(variants, None), new)


def passing_places(variant: Variant, profile: Node | None) -> set[str]:
    """Where secrets came and went, which a single sample cannot show."""
    shown = [{leak.place for leak in leaks_in(sample, profile)} for sample in variant.samples]
    return variant.carried.secrets | (set.union(*shown) - set.intersection(*shown))


class _Past:
    """What the samples show. They are read only where a response gives cause."""

    def __init__(self, variants: Sequence[Variant], profile: Node | None) -> None:
        self.profile = profile
        self._samples = list({s.text: s for v in variants for s in v.samples}.values())
        self._carried = {place for variant in variants for place in variant.carried.secrets}

    @cached_property
    def leaks(self) -> list[Leak]:
        return [leak for sample in self._samples for leak in leaks_in(sample, self.profile)]

    @cached_property
    def open_leaks(self) -> dict[str, Leak]:
        return {leak.path: leak for leak in self.leaks if not leak.is_issued}

    @cached_property
    def holding(self) -> set[str]:
        return with_ancestors(self.open_leaks)

    @cached_property
    def holding_traces(self) -> set[str]:
        return with_ancestors(path for path, leak in self.open_leaks.items() if leak.is_trace)

    @cached_property
    def _places(self) -> set[str]:
        return self._carried | {leak.place for leak in self.leaks}

    @cached_property
    def _marked(self) -> set[str]:
        """Where a mark stands that does not tell of what sort its secret was."""
        return {
            path
            for sample in self._samples
            for path, _, text in _texts(sample)
            if text == HIDDEN or (sample.is_coarse and HIDDEN in text)
        }

    @cached_property
    def _unseen(self) -> set[str]:
        """Where nothing was ever seen but null or an empty list."""
        bodies = (sample.body for sample in self._samples if sample.body.kind == "json")
        every = [spot for body in bodies for spot in spots(body.value)]
        filled = {spot.path for spot in every if spot.value not in (None, [])}
        return {spot.path for spot in every} - filled

    @cached_property
    def _has_login(self) -> bool:
        return any(leak.is_issued and leak.what is Role.TOKEN for leak in self.leaks)

    def allows(self, leak: Leak) -> bool:
        if leak.is_expected or leak.place in self._places:
            return True
        if leak.is_by_looks and leak.path in self._marked:
            return True
        if leak.what is Role.TOKEN and leak.is_issued and self._has_login:
            return True
        # A first webhook has its secret, but no user's record should have a password.
        is_usual = leak.what in (Role.KEY, Role.TOKEN) or leak.is_issued
        return is_usual and not self._unseen.isdisjoint(with_ancestors([leak.path]))


def _exposed(past: _Past, new: Response) -> list[Leak]:
    return [leak for leak in leaks_in(new, past.profile) if not past.allows(leak)]


def _report(outcome: Outcome, exposed: list[Leak], new: Response) -> None:
    """One finding for each place, in the stead of whatever else was said of it."""
    by_path: dict[str, list[Leak]] = {}
    for leak in exposed:
        by_path.setdefault(leak.path, []).append(leak)
    is_json, holding = new.body.kind == "json", with_ancestors(by_path)

    def is_replaced(finding: Finding) -> bool:
        if finding.path is None:
            return finding.kind is Kind.VALUE and not is_json
        path = _POSITION.sub("[*]", finding.path)
        if finding.kind is Kind.ADDED:
            return path in holding
        return path in by_path and finding.kind in (
            Kind.VALUE,
            Kind.FORMAT,
            Kind.TYPE,
            Kind.MEMBERS,
        )

    outcome.findings = [finding for finding in outcome.findings if not is_replaced(finding)]
    outcome.sightings = [s for s in outcome.sightings if s.path not in holding]
    said = {difference.path for difference in outcome.differences}
    for path, leaks in by_path.items():
        what = " and ".join(dict.fromkeys(leak.what for leak in leaks))
        message = f"now holds {what}, which no sample did"
        message += f", in {len(leaks)} places" if len(leaks) > 1 else ""
        steps = leaks[0].steps
        value = value_at(new.body.value, steps) if is_json else None
        after = dump(value) if is_json else None
        finding = Finding(Kind.EXPOSED, path if is_json else None, None, after, message, len(leaks))
        outcome.findings.append(finding)
        if steps and path not in said and outcome.profile:
            # So that a report can point at it, and `accept --path` can name it.
            parent, node = value_at(new.body.value, steps[:-1]), Node(path, str(steps[-1]), Facts())
            place = Place(node, parent, steps[-1], Scope())
            outcome.differences.append(Difference(place, Change(Kind.EXPOSED), value, value))


def _excuse(outcome: Outcome, past: _Past, new: Response) -> None:
    """Takes out the differences that only a new secret, or the end of a leak, has made."""
    excused, kept = [], []
    for difference in outcome.differences:
        before, after = difference.before, difference.after
        if isinstance(before, str) and isinstance(after, str) and _is_redrawn(before, after):
            excused.append(difference)
            outcome.muted.append(
                Muted(difference.path, UNHASHED if FINGERPRINT.match(after) else Reason.SECRET)
            )
        elif difference.kind is not Kind.ADDED and _ends_leak(difference, past, new):
            excused.append(difference)
            outcome.muted.append(Muted(difference.path, ENDED))
        else:
            kept.append(difference)
    if touched := {(d.kind, d.path) for d in excused}:
        outcome.differences, outcome.muted = kept, list(dict.fromkeys(outcome.muted))
        outcome.findings = [f for f in outcome.findings if (f.kind, f.path) not in touched]
        outcome.findings += group([d for d in kept if (d.kind, d.path) in touched], outcome.sizes)
    for finding in list(outcome.findings) if new.body.kind != "json" else ():
        if finding.kind is Kind.VALUE and finding.path is None and _mends_text(finding, past, new):
            outcome.findings.remove(finding)
            outcome.muted.append(Muted("$", ENDED))


def _is_redrawn(old: str, new: str) -> bool:
    return "<redacted" in old and old != new and are_alike(old, new)


def _ends_leak(difference: Difference, past: _Past, new: Response) -> bool:
    before, after, path = difference.before, difference.after, _POSITION.sub("[*]", difference.path)
    if before is ABSENT:
        return False
    name = difference.place.node.name
    if difference.watched:
        # An earlier version began to watch it, so no sample has it.
        alone = replace(new, text=dump({name: before}))
        return any(not leak.is_issued for leak in leaks_in(alone)) and _is_all_leak(name, before)
    if leak := past.open_leaks.get(path):
        if isinstance(before, str) and isinstance(after, str) and not leak.is_whole:
            return _loses_only_secrets(before, after)
        is_gone = after is ABSENT or not _holds_any(after)
        return is_gone and (not isinstance(before, str) or _holds_any(before))
    if difference.kind is not Kind.REMOVED and after not in (None, [], {}, "", MASKED):
        return False
    if path in past.holding and _is_all_leak(name, before):
        return True
    # The file, the line and the exception's class go when their trace does.
    holder = path.rpartition(".")[0]
    return (
        is_debugging(name)
        and holder in past.holding_traces
        and not _holds_any(difference.place.parent)
    )


def _live_marks(text: str) -> int:
    return sum(mark not in (MASKED, SENTENCE) for mark in REDACTED.findall(text))


def _holds_any(value: Json) -> bool:
    texts = (spot.value for spot in spots(value) if isinstance(spot.value, str))
    return any(_live_marks(text) or trace_in(text) for text in texts)


def _is_all_leak(name: str, value: Json) -> bool:
    """An object that also held data is not excused by its secret."""
    leaves = [spot.value for spot in spots(value) if not isinstance(spot.value, dict | list)]
    is_secret = is_notable(name) and isinstance(value, dict)
    return is_debugging(name) or is_secret or all(map(_holds_any, leaves))


def _loses_only_secrets(old: str, new: str) -> bool:
    """A text that was mended in one stretch, which holds little besides its secrets."""
    start = shared_length(old, new)
    end = shared_length(old[start:][::-1], new[start:][::-1])
    lost = _live_marks(old) - _live_marks(new)
    longest = max(len(old), len(new)) - start - end
    changed = set(old.splitlines()) - set(new.splitlines())
    return lost > 0 and longest <= lost * _WRAPPING and all(map(_live_marks, changed))


def _mends_text(finding: Finding, past: _Past, new: Response) -> bool:
    leaks = [leak for leak in past.leaks if not leak.is_issued]
    left = leaks_in(new) if leaks else []
    if any(leak.is_trace for leak in leaks):
        # A debug page is replaced as a whole.
        return not any(leak.is_trace for leak in left)
    old, now = (str(parse(text)) if text else "" for text in (finding.before, finding.after))
    return finding.count <= len(leaks) - len(left) and _loses_only_secrets(old, now)


def _voided(outcome: Outcome, variant: Variant, past: _Past, new: Response) -> Iterator[Finding]:
    """`?token=undefined` fails even where the rest of the link is noise, or only shape counts."""
    if not (_MAY_BE_VOID.search(new.text) and (voids := dict(_voids(new, variant.latest)))):
        return
    said = [m.path for m in outcome.muted if m.reason in (Reason.IGNORED, ENDED)]
    said += [_POSITION.sub("[*]", f.path or "$") for f in outcome.findings if f.fails()]
    usual = {place for sample in variant.samples for place, _ in _voids(sample, variant.latest)}
    filled = {
        (path, name if found[0] == text else label_before(text, found.start()))
        for path, name, text in _texts(variant.latest)
        for found in REDACTED.finditer(text)
    }
    for path, label in sorted((voids.keys() & filled) - usual):
        if not (path in past.open_leaks or any(is_within(path, other) for other in said)):
            now = quote(voids[path, label])
            message = f"{label} always held a secret, and now holds {brief(now)}"
            yield Finding(
                Kind.FORMAT, path if new.body.kind == "json" else None, None, now, message
            )


def _texts(response: Response) -> Iterator[tuple[str, str, str]]:
    body = response.body.value if response.body.kind == "json" else response.text
    return ((path, name, text) for path, name, text in spots(body) if isinstance(text, str))


def _voids(response: Response, old: Response) -> Iterator[tuple[tuple[str, str], str]]:
    """Each path and name that has no value, among the paths at which `old` has a mark."""
    marked = {path for path, _, text in _texts(old) if "<redacted" in text}
    for path, name, text in (spot for spot in _texts(response) if spot[0] in marked):
        if VOID.fullmatch(text):
            yield (path, name), text
        for found in _NO_VALUE.finditer(text):
            if is_notable(found[1]):
                yield (path, found[1]), found[2] or ""
