"""The least change to an exported variant that makes it judge as a newer one does.

Its noise stays as it was first exported: the times, the ids and the latencies, with their clock.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from statistics import median_low
from typing import NamedTuple

from dejaqa.compare.acceptance import condense, revert_others
from dejaqa.compare.baseline import Variant
from dejaqa.compare.differences import Difference
from dejaqa.compare.headers.acceptance import grafted, header_findings, whole_body_findings
from dejaqa.compare.headers.paths import header_at
from dejaqa.compare.id_map import Decided, IdMap
from dejaqa.compare.judge import Comparison, judge
from dejaqa.compare.latency import Timing
from dejaqa.compare.lines import with_old_noise
from dejaqa.compare.names import is_reference
from dejaqa.compare.noise import Setting, clock
from dejaqa.compare.noise.echoes import with_echoes
from dejaqa.compare.patterns import lazy
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Marks, Rules
from dejaqa.compare.values import ABSENT, Json, Number, as_text, field_path, is_within
from dejaqa.findings import Kind

_TIME = lazy(clock.PIECE)
_BY_SAMPLES = (Reason.LEARNED, Reason.MEMBERS_VARIED, Reason.CAME_AND_WENT)


class Revision(NamedTuple):
    variant: Variant
    # It has taken an id that held still, and that other baselines may know by its old value.
    has_new_ids: bool = False


def ids_between(pairs: Iterable[tuple[list[Variant], list[Variant], Rules]]) -> IdMap | None:
    """What became of the ids of a whole suite, as a check against the old variants would find."""
    ids, replaced, responses = IdMap(), set[str](), list[Response]()
    for olds, news, rules in pairs:
        for response in (new.latest for new in news):
            outcome = judge(olds, replace(response), rules, skim=True)
            ids.add(outcome.ids)
            replaced |= outcome.replaced_ids
            responses.append(response)
    ids.look_for(replaced, (response.text for response in responses))
    if not ids:
        return None
    ids.name_entities(response.url for response in responses)
    return ids


def revise(old: Variant, new: Variant, rules: Rules, accepted: Collection[str] | None) -> Revision:
    """`accepted` has the paths that accepts took, where those alone lead from `old` to `new`."""
    whole = condense(new, replace(rules, ids=None))
    was, now = old.latest, new.latest
    if _envelope(was) != _envelope(now):
        return _replacing(whole, rules)
    ahead = judge([old], replace(now), rules)
    if accepted is not None:
        # The runs that were accepted have ruled on the other ids.
        others = (d.path for d in ahead.differences if d.kind is Kind.VALUE)
        muted = {path for path in others if not any(is_within(path, a) for a in accepted)}
        rules = replace(rules, decided=Decided(frozenset(muted)))
        ahead = judge([old], replace(now), rules) if muted else ahead
    bodies = _json_bodies if ahead.profile else _text_bodies
    for body, has_new_ids in bodies(old, whole, ahead, rules):
        variant = condense(_with_envelope(body, old, whole, ahead), replace(rules, ids=None))
        news = ((_news(variant, sample, rules), sample) for sample in reversed(new.samples))
        if all(not found or found <= _news(whole, sample, rules) for found, sample in news):
            return Revision(variant, has_new_ids)
    return _replacing(whole, rules)


def _replacing(new: Variant, rules: Rules) -> Revision:
    if new.latest.body.kind != "json":
        return Revision(new, bool(rules.ids and rules.ids.has_new(new.latest.text)))
    nodes = new.learn(Marks(rules)).walk()
    return Revision(new, any(_is_reseeded(node, rules.ids) for _, node in nodes))


def _envelope(response: Response) -> tuple[object, ...]:
    return response.status, response.media_type, response.body.kind, response.is_coarse


def _news(variant: Variant, sample: Response, rules: Rules) -> set[tuple[Kind, str | None]]:
    findings = judge([variant], replace(sample), rules, skim=True).findings
    return {(f.kind, f.path) for f in findings if f.kind is not Kind.LATENCY}


def _with_envelope(body: Variant, old: Variant, new: Variant, ahead: Comparison) -> Variant:
    """The body and what is known of it, with the headers and the times that go with it."""

    def header_of(learned: str) -> str:
        return learned.partition(":")[0]

    before, after = old.carried, new.carried
    changed = {header_at(finding.path) or "" for finding in header_findings(ahead.findings)}
    changed |= set(map(header_of, before.headers)) ^ set(map(header_of, after.headers))
    sample = grafted(new.latest, changed, body.latest)
    echoes = {name: sample.echoes.get(name, value) for name, value in new.latest.echoes.items()}
    usual = median_low(old.times()), median_low(new.times())
    timed = new if Timing(min(usual), max(usual)).is_slower else old
    carried = replace(
        after,
        paths=body.carried.paths,
        lines=body.carried.lines,
        untried=body.carried.untried,
        headers={learned for learned in before.headers if header_of(learned) not in changed}
        | {learned for learned in after.headers if header_of(learned) in changed},
        times=timed.carried.times,
        time_alone=timed.carried.time_alone,
        earlier_samples=after.earlier_samples and (before.earlier_samples or after.earlier_samples),
    )
    return Variant([replace(sample, echoes=echoes, elapsed_ms=timed.latest.elapsed_ms)], carried)


def _text_bodies(
    old: Variant, new: Variant, ahead: Comparison, _: Rules
) -> Iterator[tuple[Variant, bool]]:
    was, now = old.latest, new.latest
    if old.carried.lines != new.carried.lines:
        return
    if not whole_body_findings(ahead):
        yield old, False
    text = with_old_noise(was.text, now.text, new.carried.lines, Setting.between(was, now))
    # A text has one clock, by which a new time would be misread.
    taken = set(text.splitlines()) - set(was.text.splitlines())
    if not any(map(_TIME.search, taken)):
        yield Variant([replace(was, text=text)], new.carried), False


def _json_bodies(
    old: Variant, new: Variant, ahead: Comparison, rules: Rules
) -> Iterator[tuple[Variant, bool]]:
    """First with what was learned before, since two recordings learn a little differently."""
    olds, news = ({n.path: n for _, n in v.learn(Marks(rules)).walk()} for v in (old, new))
    failed = {difference.path for difference in ahead.differences}
    noise = {
        muted.path: muted.reason
        for muted in ahead.muted
        if muted.path not in failed
        if muted.reason not in _BY_SAMPLES or _are_alike(olds.get(muted.path), news.get(muted.path))
    }
    scratch, decided = replace(old.latest), Decided(frozenset(noise), frozenset(failed))
    back = judge([new], scratch, replace(rules, ids=None, decided=decided))
    excused = (m.path for m in back.muted if m.reason in _BY_SAMPLES and m.path not in noise)
    if any(_changes_form(news.get(path)) for path in excused):
        # What has only now begun to come and go is judged by the form that it had last.
        return
    taken = [difference for difference in back.differences if difference.path not in noise]
    # In a new member, a time that follows the clock is written as in the old ones.
    stand_ins = {
        path: node.example
        for path, node in olds.items()
        if node.facts.with_clock and path in noise and node.example is not ABSENT
    }
    sample = _taking(taken, back, scratch, new.latest, stand_ins) if taken else old.latest
    places = {difference.path for difference in taken}
    fresh = {p for p in news.keys() - stand_ins if any(is_within(p, place) for place in places)}
    untried = (old.carried.untried | new.carried.untried) & news.keys()
    has_new_ids = any(_is_reseeded(news[path], rules.ids) for path in fresh)

    def facts_at(path: str, keeps: bool) -> Facts:
        node, former = news[path], olds.get(path)
        if former is None or path in fresh:
            is_time = isinstance(node.example, str | Number) and _TIME.search(as_text(node.example))
            moment = node.facts.clock or round(new.latest.clock)
            is_apart = is_time and moment != round(sample.clock)
            return replace(node.facts, clock=moment if is_apart else None)
        # Whether a clock ticks between two samples is chance, and a new field has had one sample.
        is_excused = path in noise and (noise[path] == Reason.CLOCK or path in untried)
        is_alike = is_excused or _are_alike(former, node)
        return former.facts if keeps and is_alike else replace(node.facts, clock=former.facts.clock)

    for keeps in (True, False):
        paths = {path: facts_at(path, keeps) for path in news}
        yield Variant([sample], replace(new.carried, paths=paths, untried=untried)), has_new_ids


def _are_alike(old: Node | None, new: Node | None) -> bool:
    return old is not None and new is not None and _freedoms(old.facts) == _freedoms(new.facts)


def _is_reseeded(node: Node, ids: IdMap | None) -> bool:
    """Whether it holds an id that lasts for one seeding, and that has taken another's place."""
    if not (ids and isinstance(node.example, str | Number)):
        return False
    is_steady = node.facts.holds or not node.facts.varies
    return bool(is_steady) and ids.has_new(as_text(node.example), is_reference(node.name))


def _freedoms(facts: Facts) -> tuple[object, ...]:
    """What a path may do, without the details that depend on which values were drawn."""
    moves = bool(facts.varies), facts.type_varies, facts.words_vary, facts.members_vary
    habits = facts.echoes or None, bool(facts.with_clock), bool(facts.holds), bool(facts.orders)
    form = facts.types, facts.fields, facts.optional, facts.partial, facts.open_map, facts.example
    return form, moves, habits


def _changes_form(node: Node | None) -> bool:
    facts = node.facts if node else Facts()
    return facts.optional or facts.type_varies or facts.members_vary


def _taking(
    taken: list[Difference],
    back: Comparison,
    was: Response,
    now: Response,
    stand_ins: Mapping[str, Json],
) -> Response:
    """`back` judged the old body by the new one, so undoing a difference takes the new value."""
    setting, chosen = Setting.between(now, was), set(map(id, taken))

    def as_then(value: Json, path: str, name: str) -> Json:
        """With the clock, the address and the captures of the response that it joins."""
        if isinstance(value, dict):
            return {key: as_then(child, field_path(path, key), key) for key, child in value.items()}
        if isinstance(value, list):
            return [as_then(child, f"{path}[*]", name) for child in value]
        if not isinstance(value, str | Number) or path in stand_ins:
            return value and stand_ins.get(path, value)
        text = with_echoes(setting.rebase(as_text(value)), name, setting.echoes)
        return text if isinstance(value, str) else Number(text) if text.isdecimal() else value

    for difference in taken:
        path, name, change = difference.path, difference.place.node.name, difference.change
        if difference.before is not ABSENT:
            difference.before = as_then(difference.before, path, name)
        member = path + ("[*]" if isinstance(difference.after, list) else ".*")
        lost = (m._replace(value=as_then(m.value, member, name)) for m in change.lost)
        difference.change = change._replace(lost=tuple(lost))
    kept = [difference for difference in back.differences if id(difference) not in chosen]
    return was.with_value(revert_others(back, kept, was.body.value))
