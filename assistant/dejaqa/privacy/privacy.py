"""What was stored under an earlier redaction, or with another key, as it would be stored today."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar
from urllib.parse import unquote_plus

from dejaqa.api.definition import redacted_again
from dejaqa.api.personal.pseudonyms import KEY_VARIABLE, Pseudonyms, holds_hash, without_hashes
from dejaqa.api.personal.text import BLANK, Fields, Hide, blanker, hide_in_text, wherever_moved
from dejaqa.api.redaction import Redactor
from dejaqa.compare.baseline import Variant
from dejaqa.compare.differences import contrast
from dejaqa.compare.judge import Comparison, judge
from dejaqa.compare.line_patterns import GAP
from dejaqa.compare.profile import Facts
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Rules, values_at
from dejaqa.compare.sightings import Sighting
from dejaqa.compare.sketch import sketch_of
from dejaqa.compare.values import Json, Number, dump, field_path, make_object, pairs_of, parse
from dejaqa.errors import UsageError
from dejaqa.findings import Finding, Kind, Move
from dejaqa.history.due_variants import Part
from dejaqa.history.records import NewVersion
from dejaqa.history.responses import own_fields
from dejaqa.records import Baseline
from dejaqa.suite.model import Suite
from dejaqa.summary import Summary

PATHS, KEY, EDITION, SHOWN = "redact", "redact_key", "redaction", "not_secret"
# The parts of a definition that tell how its response was redacted, and are no edit of a request.
STAMPS = (KEY, EDITION, SHOWN)
# Raise it whenever more is recognised, so that what was stored before is redacted again.
_THIS_EDITION = "2"
OTHER_KEY = (
    "its baseline holds personal data that was hashed with another key, so those values could "
    f"not be compared. Set {KEY_VARIABLE} to the key that it was recorded with, which is in "
    "that store's redact.key."
)
# So many characters in a row give a value away.
_TELLING = 12
_STEP = re.compile(r"\.(\w+)|\['((?:\\.|[^'\\])*)'\]")
Leaf = str | Number
Versioned = TypeVar("Versioned", Baseline, NewVersion)


def differs(old: dict[str, str], new: dict[str, str]) -> bool:
    """Whether two definitions' responses were redacted in different ways."""
    return old.get(PATHS) != new.get(PATHS) or differ_in_key(old, new)


def differ_in_key(old: dict[str, str], new: dict[str, str]) -> bool:
    return KEY in old and KEY in new and old[KEY] != new[KEY]


def joined(old: dict[str, str], new: dict[str, str]) -> dict[str, str]:
    """The new definition, for a baseline that keeps old samples, which may hold hashes."""
    return new | {KEY: old[KEY]} if KEY in old and KEY not in new else new


def edited_parts(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [part for part in old | new if old.get(part) != new.get(part) and part not in STAMPS]


def paths_in(definition: dict[str, str]) -> list[str]:
    return list(json.loads(definition.get(PATHS, "[]")))


def shown_in(definition: dict[str, str]) -> list[str]:
    return list(json.loads(definition.get(SHOWN, "[]")))


def redaction_id(suites: dict[str, Suite | None]) -> str:
    """Changes with the edition, and with any `redact` or `not_secret` of these suites."""
    rules = {
        (suite.name, name, rule)
        for suite in filter(None, suites.values())
        for name, own in [
            ("", suite.redact + suite.not_secret),
            *((r.name, r.redact) for r in suite.requests),
        ]
        for rule in own
    }
    return hashlib.sha256(repr((_THIS_EDITION, sorted(rules))).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Privacy:
    """The redaction of one request. `paths` are its `redact` rules."""

    redactor: Redactor
    pseudonyms: Pseudonyms
    paths: tuple[str, ...]

    def is_current(self, definition: dict[str, str]) -> bool:
        """Whether what was stored with this definition was redacted by all of today's rules."""
        return (
            definition.get(EDITION) == _THIS_EDITION
            and {*self.paths} <= {*paths_in(definition)}
            and {*shown_in(definition)} <= self.redactor.detector.names.not_secret
        )

    def definition(self, old: dict[str, str], responses: Iterable[Response]) -> dict[str, str]:
        """Without personal data, and with how these responses were redacted."""
        new = {
            part: v if part in (PATHS, KEY) else hide_in_text(v, Fields())
            for part, v in old.items()
            if part != SHOWN
        }
        if shown := self.redactor.detector.names.not_secret:
            new[SHOWN] = json.dumps(sorted(shown))
        if self.paths:
            new[PATHS] = json.dumps(sorted({*self.paths, *paths_in(old)}))
        if KEY not in new and (self.paths or any(holds_hash(r.text) for r in responses)):
            new[KEY] = self.pseudonyms.key_id
        return new | {EDITION: _THIS_EDITION}

    def stored_definition(
        self, old: dict[str, str], responses: Iterable[Response] = ()
    ) -> dict[str, str]:
        return self.definition(redacted_again(old, self.redactor), responses)

    def has_other_key(self, definition: dict[str, str]) -> bool:
        return KEY in definition and definition[KEY] != self.pseudonyms.key_id

    def text(self, text: str) -> str:
        return self.pseudonyms.text(self.redactor.text(text), self.paths)

    def response(self, old: Response, definition: dict[str, str]) -> Response:
        """The same object where there is nothing more to hide."""
        plain = Response(**own_fields(old))
        given = self.pseudonyms.seen & _captured(old, definition.get("path", ""))
        done = paths_in(definition)
        # Only a request's own rule follows a field that has moved, so the value must show that.
        moved = wherever_moved(done, plain)
        done += [p for p in moved if all(map(_looks_hashed, values_at(p, plain.body.value)))]
        new = self.pseudonyms.response(self.redactor.response(plain), self.paths, given, done)
        if new.text != old.text and new.body.kind == "json" and new.body == plain.body:
            new = replace(new, text=old.text)
        if new == plain:
            return old
        return replace(new, echoes={n: v for n, v in new.echoes.items() if v in new.text})

    def error_page(self, response: Response) -> Response:
        """A page in place of the JSON that the rules were written for, whatever its status."""
        if Fields.of(self.paths).are_recognisable:
            return response
        return replace(response, text=self.pseudonyms.whole(response.text))

    def baseline(self, old: Versioned) -> Versioned:
        if old.snapshot:
            return old
        hidden = Hidden(self)
        samples = [[hidden.add(s, old.definition) for s in v.samples] for v in old.variants]
        variants = []
        for variant, own in zip(old.variants, samples, strict=True):
            carried = variant.carried
            lines = {GAP.join(map(hidden.text, line.split(GAP))) for line in carried.lines}
            carried = replace(
                carried,
                paths={hidden.path(at): hidden.facts(at, f) for at, f in carried.paths.items()},
                lines=lines,
                untried=set(map(hidden.path, carried.untried)),
                secrets=set(map(hidden.path, carried.secrets)),
                private={hidden.path(at): rows for at, rows in carried.private.items()},
            )
            variants.append(Variant(own, carried))
        sightings = list(map(hidden.sighting, old.sightings))
        definition = self.stored_definition(old.definition, (s for own in samples for s in own))
        return replace(old, variants=variants, definition=definition, sightings=sightings)

    def for_keeping(self, old: Baseline) -> Baseline:
        """As `baseline`, where the result is to be kept: it must not mix two keys."""
        new = self.baseline(old)
        if new.variants != old.variants and self.has_other_key(old.definition):
            raise UsageError(f'"{old.version.name}" cannot be redacted: {OTHER_KEY}')
        return new

    def compare(
        self, part: Part, response: Response, rules: Rules, ready: Comparison | None = None
    ) -> tuple[Comparison, Part, bool]:
        """Also gives what it was compared with, and whether values were left out for want of a key.

        Redacting a baseline again is slow, so only a response that differs has it done.
        `ready` is the comparison with the baseline as it is stored, if that has been made.
        """
        comparison = ready or judge(part.variants, response, rules, part.sightings, skim=True)
        if all(finding.kind is Kind.LATENCY for finding in comparison.findings):
            return comparison, part, False
        # The samples are parsed again, and a large response should not be held meanwhile.
        comparison = comparison.without_bodies()
        sketch_of(response)
        response.forget_body()
        today = replace(part, whole=self.baseline(part.whole))
        if (today.variants, today.sightings) != (part.variants, part.sightings):
            comparison = judge(today.variants, response, rules, today.sightings, skim=True)
        if comparison.is_clean or not self.has_other_key(part.whole.definition):
            return comparison, today, False
        fields = Fields.of(self.paths)
        keys = {at: key for at, key in rules.key.items() if not any(fields.has(n[-1]) for n in key)}
        rest = judge(
            [replace(v, samples=list(map(without_hashes, v.samples))) for v in today.variants],
            without_hashes(response),
            replace(rules, key=keys),
            today.sightings,
        )
        certain = {(finding.kind, finding.path) for finding in rest.findings}
        doubtful = [f for f in comparison.findings if (f.kind, f.path) not in certain]
        return rest, today, any(finding.fails() for finding in doubtful)


def _captured(response: Response, template: str) -> set[str]:
    """What may have come from another response: its echoes, and what filled its address."""
    parts = re.split("[/?&=]", response.url) if "{{" in template else []
    return {*response.echoes.values(), *(unquote_plus(p) for p in parts if p not in template)}


class Hidden:
    """What some stored responses hold and must not, to take it out of what was said of them."""

    def __init__(self, privacy: Privacy) -> None:
        self.leaves: dict[Leaf, Json] = {}
        # Those of them that were the names of fields, and so stand in paths.
        self._names: dict[str, str] = {}
        # Whether a body with no structure was changed, so that no excerpt of one can be trusted.
        self._in_text = False
        self._privacy = privacy
        # The rules that some of them are older than.
        self._late: tuple[str, ...] = ()

    def add(self, old: Response, definition: dict[str, str]) -> Response:
        new, done = self._privacy.response(old, definition), paths_in(definition)
        self._late = tuple(p for p in self._privacy.paths if p in self._late or p not in done)
        if new is not old:
            self._in_text |= new.text != old.text and (old.body.kind != "json" or old.status >= 400)
            self._note([old.body.value, {**old.headers}], [new.body.value, {**new.headers}])
            vars(self).pop("_blank", None)
        return new

    def _note(self, old: Json, new: Json) -> None:
        """Redaction keeps a body's structure, so the two are walked side by side."""
        if isinstance(old, dict) and isinstance(new, dict):
            for (name, before), (renamed, after) in zip(pairs_of(old), pairs_of(new), strict=False):
                if name != renamed:
                    self.leaves[name] = self._names[name] = renamed
                self._note(before, after)
        elif isinstance(old, list) and isinstance(new, list):
            for before, after in zip(old, new, strict=False):
                self._note(before, after)
        elif isinstance(old, Leaf) and old != new:
            self.leaves[old] = new

    def name(self, name: str) -> str:
        """What was learned may name a field that none of these responses has."""
        return self._names.get(name) or self._privacy.pseudonyms.text(name, ())

    def facts(self, path: str, old: Facts) -> Facts:
        new = replace(
            old,
            varies_in=set(map(self.text, old.varies_in)),
            fields=set(map(self.name, old.fields)),
            example=old.example and self.at(path, old.example),
        )
        # The rest names fields and tags too, and can be learned from the samples again.
        is_touched = self.leaves or new.fields != old.fields
        return replace(new, variants=None, keys=None, orders=None) if is_touched else new

    def path(self, path: str) -> str:
        def step(found: re.Match[str]) -> str:
            old = found[1] or found[2].replace("\\'", "'")
            return found[0] if (new := self.name(old)) == old else field_path("", new)

        return _STEP.sub(step, path)

    @property
    def texts(self) -> list[str]:
        return [leaf if isinstance(leaf, str) else leaf.text for leaf in self.leaves]

    @cached_property
    def _blank(self) -> Hide:
        return blanker(self.texts)

    def text(self, text: str) -> str:
        paths = self._privacy.paths if self._in_text else self._late
        return self._blank(replace(self._privacy, paths=paths).text(text))

    def at(self, path: str | None, text: str) -> str:
        """A value as JSON text. A watched field is in no sample, so it is known by its name."""
        try:
            value = parse(text)
        except ValueError:
            return self.text(text)
        is_ruled = not Fields.of(self._late).isdisjoint(re.findall(r"[^$.\[\]'*]+", path or ""))
        hidden = self._value(value, is_ruled)
        return text if hidden == value else dump(hidden)

    def _value(self, value: Json, is_ruled: bool) -> Json:
        if isinstance(value, dict):
            fields = Fields.of(self._late)
            return make_object(
                [
                    (self.text(n), self._value(child, is_ruled or not fields.isdisjoint([n])))
                    for n, child in pairs_of(value)
                ]
            )
        if isinstance(value, list):
            return [self._value(child, is_ruled) for child in value]
        if not isinstance(value, Leaf):
            return value
        if value in self.leaves:
            return self.leaves[value]
        if is_ruled and not _looks_hashed(value):
            return self._privacy.pseudonyms.value(value, set())
        return self.text(value) if isinstance(value, str) else value

    def shows_in(self, message: str) -> bool:
        """A value that was cut short, or is a small number, cannot be blanked out of it."""
        starts, whole = (text[:_TELLING] for text in self.texts), "\0".join(self.texts)
        return (
            self._in_text
            or any(re.search(rf"(?<!\w){re.escape(start)}", message) for start in starts)
            # A long value is quoted from where it changed.
            or any(message[at : at + _TELLING] in whole for at in range(len(message) - _TELLING))
        )

    def summary(self, old: Summary) -> Summary:
        def hide(said: str | None) -> str | None:
            return said and (BLANK if self.shows_in(said) else self.text(said))

        changes = tuple(
            replace(c, path=c.path and self.path(c.path), message=hide(c.message))
            for c in old.changes
        )
        return replace(old, lead=self.text(old.lead), changes=changes, tail=self.text(old.tail))

    def sighting(self, old: Sighting) -> Sighting:
        examples = tuple(self.at(old.path, example) for example in old.examples)
        members = old.members and tuple(map(self.text, old.members))
        parent, name = self.path(old.parent), self.name(old.name)
        return replace(old, parent=parent, name=name, examples=examples, members=members)

    def finding(self, old: Finding) -> Finding:
        """A message may hold a value that was cut short, so it is worded anew."""
        if not (self.leaves or self._in_text or self._late):
            return old
        new = self._reworded(old)
        # An id must not let anyone test a guess, so it goes with any value that it was made from.
        is_of_names = old.cause and old.cause.move and self._keeps(old.cause.move)
        is_clear = new == old and old.count == 1
        return new if is_of_names or is_clear else replace(new, cause=None)

    def _keeps(self, move: Move) -> bool:
        return all(self.path(path) == path for pair in move.paths for path in pair)

    def _reworded(self, old: Finding) -> Finding:
        if self._in_text and old.kind is Kind.STATUS:
            return replace(old, message=f"{old.before} -> {old.after}")
        if self._in_text and old.kind is Kind.VALUE and old.path is None:
            return replace(old, before=None, after=None, message=BLANK, detail=None)
        before, after = (text and self.at(old.path, text) for text in (old.before, old.after))
        if (before, after) == (old.before, old.after) or old.kind is Kind.HEADER:
            message = self.text(old.message)
        else:
            message = contrast(before or "absent", after or "absent")
        path, detail = old.path and self.path(old.path), old.detail and self.text(old.detail)
        return replace(old, path=path, before=before, after=after, message=message, detail=detail)


def _looks_hashed(value: Json) -> bool:
    return isinstance(value, Number) and bool(re.fullmatch(r"1\d{8}(\.1+)?", value.text))
