"""Judging one response against a baseline."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from dejaqa.compare.baseline import Carried, Variant
from dejaqa.compare.causes import name_causes
from dejaqa.compare.differences import Difference, Place, Scope, group
from dejaqa.compare.headers.comparison import HeaderComparison
from dejaqa.compare.id_map import IdMap
from dejaqa.compare.latency import compare_latency
from dejaqa.compare.learn import Learner
from dejaqa.compare.lines import compare_binary, compare_lines
from dejaqa.compare.log import Log
from dejaqa.compare.moves import Visit, follow_moves
from dejaqa.compare.noise import Setting
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.recreation import Recreation
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Marks, Rules
from dejaqa.compare.secrets.coarse import levelled
from dejaqa.compare.secrets.exposure import weigh_secrets
from dejaqa.compare.sharing import parsed_alike
from dejaqa.compare.sightings import Sighting, Watch
from dejaqa.compare.steady import Skim
from dejaqa.compare.values import ABSENT, Json, brief, dump, duplicate_keys, is_within, quote
from dejaqa.compare.variants import count_other_tags
from dejaqa.compare.walk import Walk
from dejaqa.findings import Finding, Kind, Muted

_BODY_NAMES = {
    "json": "JSON",
    "malformed": "text",
    "text": "text",
    "binary": "binary",
    "empty": "empty",
}


@dataclass
class Comparison:
    """The outcome against the nearest variant."""

    variant: int
    findings: list[Finding]
    muted: list[Muted] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    # The rules that selected something, or None where no JSON was compared.
    matched: set[tuple[str, str]] | None = None
    differences: list[Difference] = field(default_factory=list)
    profile: Node | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)
    # What it showed of re-created data, and the old ids that the rest of the run may speak of.
    ids: IdMap = field(default_factory=IdMap)
    replaced_ids: set[str] = field(default_factory=set)

    @property
    def is_clean(self) -> bool:
        return not any(finding.fails() for finding in self.findings)

    def without_bodies(self) -> Comparison:
        """Its differences and its profile keep the parsed bodies in memory."""
        return replace(self, differences=[], profile=None, sizes={})


def judge(
    variants: Sequence[Variant],
    response: Response,
    rules: Rules,
    sightings: Sequence[Sighting] = (),
    skim: bool = False,
) -> Comparison:
    """Compare with each accepted variant of the same status, and answer for the nearest.

    `skim` gives the same findings sooner, and in less memory. It counts in `sizes` only the lists
    in which something differs, and the values of its differences must not be changed.
    """
    candidates = [at for at, v in enumerate(variants) if v.latest.status == response.status]
    if not candidates:
        return Comparison(len(variants) - 1, [_status_finding(variants, response)])
    if skim:
        variants = [
            Variant(parsed_alike(v.samples, response, rules), v.carried) if at in candidates else v
            for at, v in enumerate(variants)
        ]
    level, seen = levelled(variants, response)
    outcomes = [
        _compare(at, _with_borrowed_noise(at, level, rules), seen, rules, sightings, skim)
        for at in candidates
    ]
    alike = [variants[at] for at in candidates]
    for outcome, variant in zip(outcomes, alike, strict=True):
        headers = HeaderComparison(variant, alike, response, rules, outcome.muted)
        outcome.findings += headers.findings
        outcome.muted += headers.muted
    nearest = outcomes[0]
    if len(outcomes) > 1:
        nearest = min(reversed(outcomes), key=lambda o: _distance(o, variants[o.variant], response))
    if nearest.matched is not None:
        nearest.matched = set().union(*(outcome.matched or () for outcome in outcomes))
    weigh_secrets(nearest, variants, response)
    nearest.findings += compare_latency(variants[nearest.variant], response)
    nearest.findings.sort(key=lambda finding: finding.severity.rank)
    return nearest


def replay(
    variants: Sequence[Variant],
    response: Response,
    rules: Rules,
    sightings: Sequence[Sighting],
    found: Sequence[Finding],
) -> Comparison:
    """A stored response, held only to the watched fields in `found`: others may be newer."""
    watched = {finding.path for finding in found if finding.kind is not Kind.ADDED}
    due = [s for s in sightings if any(is_within(path or "", s.path) for path in watched)]
    return judge(variants, response, rules, due)


def _distance(outcome: Comparison, variant: Variant, new: Response) -> tuple[int, ...]:
    """A response is of the variant whose tag it bears, however much it has lost since."""
    kinds = [finding.kind for finding in outcome.findings if finding.kind is not Kind.HEADER]
    return (
        Kind.CONTENT_TYPE in kinds or Kind.MALFORMED in kinds,
        count_other_tags(variant.latest.body.value, new.body.value),
        len(kinds),
        -sum(kind.severity.rank for kind in kinds),
        len(outcome.findings),
    )


def _with_borrowed_noise(at: int, variants: Sequence[Variant], rules: Rules) -> Variant:
    """A variant that was recorded once shows no noise, so it takes what its siblings showed."""
    variant = variants[at]
    if variant.count > 1 or variant.carried.paths:
        return variant
    borrowed = {
        node.path: Facts(varies=node.facts.varies, words_vary=node.facts.words_vary)
        for other in variants
        if other.count > 1 and other.latest.body.kind == "json"
        if other.latest.status == variant.latest.status
        for _, node in other.learn(Marks(rules)).walk()
        if node.facts.varies
    }
    return replace(variant, carried=Carried(borrowed)) if borrowed else variant


def _status_finding(variants: Sequence[Variant], response: Response) -> Finding:
    known = sorted({variant.latest.status for variant in variants})
    message = f"{' or '.join(map(str, known))} -> {describe_status(response.status)}"
    if response.status >= 400 and response.body.kind != "empty":
        message += f": {brief(' '.join(response.text[:400].split()), 100)}"
    return Finding(Kind.STATUS, None, str(known[0]), str(response.status), message)


def describe_status(status: int) -> str:
    try:
        return f"{status} {HTTPStatus(status).phrase}"
    except ValueError:
        return str(status)


def _compare(
    at: int,
    variant: Variant,
    new: Response,
    rules: Rules,
    sightings: Sequence[Sighting],
    skim: bool,
) -> Comparison:
    old = variant.latest
    was, now = old.body.kind, new.body.kind
    envelope = []
    if old.media_type != new.media_type and not was == now == "empty":
        before, after = quote(old.media_type), quote(new.media_type)
        envelope.append(Finding(Kind.CONTENT_TYPE, None, before, after, f"{before} -> {after}"))
    if (
        not envelope
        and was == now == "json"
        and (old.body.syntax, new.body.syntax) == ("JSON", "NDJSON")
    ):
        message = "not valid JSON: it holds several values, one after another"
        return Comparison(at, [Finding(Kind.MALFORMED, None, None, None, message)])
    if was == now == "json":
        notable = _notable(variant, rules, sightings) if skim else None
        outcome = _compare_json(at, variant, new, rules, sightings, notable)
        outcome.findings[:0] = envelope
        return outcome
    if envelope:
        return Comparison(at, envelope)
    if was == "json":
        problem = new.body.problem or f"the body is {_BODY_NAMES[now]}"
        syntax = "XML" if old.media_type.endswith("xml") else old.body.syntax
        message = f"not valid {syntax}: {problem}"
        return Comparison(at, [Finding(Kind.MALFORMED, None, None, None, message)])
    if (was == "binary") != (now == "binary") or (was == "empty") != (now == "empty"):
        message = f"the body was {_BODY_NAMES[was]}, now {_BODY_NAMES[now]}"
        return Comparison(at, [Finding(Kind.FORMAT, None, None, None, message)])
    recreation = _recreation(variant, new, rules)
    findings, muted = _compare_content(variant, new, rules, recreation)
    return Comparison(
        at, findings, muted, ids=recreation.found, replaced_ids=set(recreation.replaced_ids())
    )


def _recreation(
    variant: Variant, new: Response, rules: Rules, setting: Setting | None = None
) -> Recreation:
    setting = setting or Setting.between(variant.latest, new)
    recreation = Recreation(setting, rules.ids, rules.decided, variant.untried)
    recreation.found.add_addresses(variant.latest.url, new.url)
    return recreation


def _compare_content(
    variant: Variant, new: Response, rules: Rules, recreation: Recreation
) -> tuple[list[Finding], list[Muted]]:
    """Text and binary bodies. Of the rules, only `ignore: [$]` and `exact: [$]` can apply."""
    texts = [sample.compared_text for sample in variant.samples]
    if new.compared_text == texts[-1]:
        return [], []
    if (rules.shape or "$" in rules.ignore) and "$" not in rules.exact:
        lost = [] if "$" in rules.ignore else _lost_columns(texts, new)
        return lost, [Muted("$", Reason.SHAPE_OF_TEXT if rules.shape else Reason.IGNORED)]
    if new.binary:
        return compare_binary(texts[-1], new.text, variant.learn_lines())
    return compare_lines(texts, new.compared_text, variant.carried.lines, variant.count, recreation)


def _lost_columns(samples: list[str], new: Response) -> list[Finding]:
    """A table's shape is its headings: a first row that held still, and that has no figure."""
    if not new.media_type.endswith(("csv", "separated-values")):
        return []
    *olds, now = (
        [cell.strip('" \r\ufeff') for cell in re.split("[,;\t]", text.partition("\n")[0])]
        for text in (*samples, new.text)
    )
    if any(old != olds[0] for old in olds) or any(cell[:1].isdigit() for cell in olds[0]):
        return []
    return [
        Finding(Kind.REMOVED, None, quote(name), None, f"the column {quote(name)} is gone")
        for name in olds[0]
        if name not in now
    ]


def _compare_json(
    at: int,
    variant: Variant,
    new: Response,
    rules: Rules,
    sightings: Sequence[Sighting],
    notable: set[str] | None,
) -> Comparison:
    """What has not changed is left out, but for the `notable` paths. With None, nothing is."""
    marks, recreation = Marks(rules), _recreation(variant, new, rules)
    holder = marks.add_all(response.body.value for response in (*variant.samples, new))
    profile, old = variant.learn(marks), variant.latest.body.value
    learner = Learner(recreation.setting, marks, {})
    log, watch = Log(recreation, rules.shape), Watch(at, sightings, learner)
    skim = None if notable is None else Skim(notable, "redacted" in new.text)
    if not (skim and skim.skips(profile, old, holder[0])):
        Walk(new, log, marks, watch, variant.count, skim).run(
            (Place(profile, holder, 0, Scope()), old)
        )
    if skim and (wider := skim.widened(log, watch.parents)):
        return _compare_json(at, variant, new, rules, sightings, wider)
    log.settle(new.text)
    lost = (d.place.node.name for d in log.differences if d.kind is Kind.REMOVED)
    if rules.ids is None and any(recreation.found.translate(name) != name for name in lost):
        # What seemed to be fields are ids, which are known only now.
        rules = replace(rules, ids=recreation.found)
        return _compare_json(at, variant, new, rules, sightings, notable)
    differences = _without_optional(log, marks, holder)

    def compare_moved(visits: list[Visit]) -> list[Difference]:
        there = Log(_recreation(variant, new, rules, recreation.setting), rules.shape)
        Walk(new, there, marks, Watch(at, (), learner), variant.count).run(*visits)
        there.settle(new.text)
        log.sizes.update(there.sizes)
        log.collections |= there.collections
        return there.differences

    if moved := follow_moves(differences, compare_moved):
        if skim and (wider := skim.widened(log, ())):
            return _compare_json(at, variant, new, rules, sightings, wider)
        differences += moved
    name_causes(differences, variant.latest.url)
    findings = _duplicate_findings(variant, new) + group(differences, log.sizes)
    muted = [Muted(path, reason) for path, reason in log.muted.items()]
    if rules.shape:
        muted.insert(0, Muted("$", Reason.SHAPE))
    return Comparison(
        at,
        findings,
        muted,
        watch.new_sightings(),
        marks.matched,
        differences,
        profile,
        log.sizes,
        recreation.found,
        set(recreation.replaced_ids()),
    )


def _notable(variant: Variant, rules: Rules, sightings: Sequence[Sighting]) -> set[str]:
    """The paths of which a report may speak though nothing changed, as when all bodies lack one."""
    carried = variant.carried.paths.items()
    notable = {path for path, facts in carried if facts.optional or facts.echoes or facts.holds}
    return notable.union((sighting.path for sighting in sightings), rules.decided.muted)


def _without_optional(log: Log, marks: Marks, holder: list[Json]) -> list[Difference]:
    """A path cannot select what is missing, so missing fields are put back for the lookup."""
    removed = [d for d in log.differences if d.kind is Kind.REMOVED]
    if not removed or not any(marks.rules):
        return log.differences
    gaps = [(d.place.parent, d.place.node.name, d.before) for d in removed]
    for parent, name, before in gaps:
        assert isinstance(parent, dict)
        parent[name] = None if before is ABSENT else before
    marks.add(holder)
    for parent, name, _ in gaps:
        assert isinstance(parent, dict)
        del parent[name]
    kept = []
    for difference in log.differences:
        mark = marks.at(difference.place.parent, difference.place.key)
        if mark and mark.optional and difference.kind in (Kind.REMOVED, Kind.ADDED):
            log.muted.setdefault(difference.path, Reason.OPTIONAL)
        else:
            kept.append(difference)
    return kept


def _duplicate_findings(variant: Variant, new: Response) -> list[Finding]:
    found = dict(duplicate_keys(new.body.value)) if new.body.may_repeat_keys else {}
    accepted = dict(duplicate_keys(variant.latest.body.value)) if found else {}
    return [
        Finding(
            Kind.MALFORMED,
            path,
            dump(values[0]),
            dump(values[-1]),
            f"duplicate key, with the values {' and '.join(brief(dump(v)) for v in values)}",
        )
        for path, values in found.items()
        if path not in accepted
    ]
