"""What the values at one path show: their types and formats, and how they change."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from dejaqa.compare.formats import (
    LONG_TEXT,
    NOT_FINITE,
    format_of,
    is_padded,
    is_rounding,
    steady_words,
)
from dejaqa.compare.noise import Pair, Setting, edits_between, mask
from dejaqa.compare.noise.clock import is_in_step
from dejaqa.compare.noise.echoes import echoed_by
from dejaqa.compare.profile import (
    PIECES,
    ROUNDING,
    Facts,
    Node,
    Sort,
    are_pieces,
    sort_of,
)
from dejaqa.compare.times import ISO, SPELLINGS, parse_epoch, readings, zone_of
from dejaqa.compare.tracks import Track, always, are_equal, steps_for
from dejaqa.compare.values import (
    Json,
    Number,
    as_text,
    type_of,
    types_of,
)


@dataclass
class Observer:
    setting: Setting
    steps: Sequence[Setting]
    carried: Mapping[str, Facts]

    def described(self, values: list[Json], path: str, name: str) -> Node:
        """What the values show, whichever sample each is of."""
        known = self.carried.get(path)
        node = Node(path, name, known.copy() if known else Facts())
        node.facts.clock = None if self.steps else node.facts.clock
        if not values:
            return node
        node.seen = len(values)
        node.example = next((value for value in reversed(values) if value is not None), None)
        facts = node.facts
        facts.is_mixed = facts.is_mixed or not are_equal(values)
        facts.types.update(types_of(values))
        if "string" in facts.types:
            _describe_texts(facts, {v for v in values if isinstance(v, str)})
        if "number" in facts.types:
            numbers = [v for v in values if isinstance(v, Number)]
            _describe_numbers(facts, numbers, self.setting.since(facts.clock))
        return node

    def observe(self, node: Node, track: Track[Json]) -> None:
        """For a track whose values are not all equal."""
        node.is_restless = True
        if len(node.facts.types) > 1 or node.facts.types.isdisjoint(("object", "array")):
            self._observe_changes(node, track)
            self._observe_habits(node, track.values)

    def _observe_changes(self, node: Node, track: Track[Json]) -> None:
        facts = node.facts
        for old, new in pairwise(track.values):
            if type_of(old) != type_of(new):
                facts.type_varies = True
            elif isinstance(old, (dict, list)) or old == new:
                continue
            narrow = self._narrow_noise(old, new)
            facts.varies |= {
                sort_of(narrow or old, track.label),
                sort_of(narrow or new, track.label),
            }
            if len(facts.varies_in) < 2:
                facts.varies_in.add(track.owner)
            if isinstance(old, str) and isinstance(new, str) and not facts.words_vary:
                facts.words_vary = not narrow and steady_words(old) != steady_words(new)

    def _narrow_noise(self, old: Json, new: Json) -> Sort | None:
        """In "Order <uuid> has 3 items" only the UUID is noise."""
        if isinstance(old, Number) and isinstance(new, Number):
            return ROUNDING if is_rounding(old, new) else None
        if not (isinstance(old, str) and isinstance(new, str) and (" " in old or "/" in old)):
            return None
        skeleton = mask(old, self.setting)
        is_sentence = (" " in skeleton or "/" in skeleton) and skeleton == mask(new, self.setting)
        edits = edits_between(Pair(old, new, "", self.setting)) if is_sentence else None
        return PIECES if are_pieces(edits) else None

    def _observe_habits(self, node: Node, values: list[Json]) -> None:
        """What a value kept to, although it changed."""
        facts, texts = node.facts, [as_text(v) for v in values if isinstance(v, (str, Number))]
        if len(texts) < len(values):
            return
        facts.holds = always(facts.holds, all(len(list(run)) > 1 for _, run in groupby(texts)))
        shortest, longest = min(map(len, texts)), max(map(len, texts))
        if longest >= LONG_TEXT or facts.keeps_size:
            facts.keeps_size = always(facts.keeps_size, 4 * longest <= 5 * shortest)
        for (old, new), step in zip(pairwise(texts), steps_for(texts, self.steps), strict=True):
            if step and facts.with_clock is not False and (facts.with_clock or readings(new)):
                facts.with_clock = is_in_step(old, new, step)
            if step and step.echoes and old != new and facts.echoes != set():
                followed = echoed_by(old, new, node.path, node.name, step.echoes)
                facts.echoes = _common(facts.echoes, followed)


def _describe_texts(facts: Facts, texts: set[str]) -> None:
    # ISO times that differ only before their zone show the same.
    for text in {(iso[1],) if (iso := ISO.fullmatch(t)) else t: t for t in texts}.values():
        facts.formats.add(found := format_of(text))
        if found in SPELLINGS and (zone := zone_of(text)):
            facts.zones.add(zone)


def _describe_numbers(facts: Facts, numbers: Iterable[Number], setting: Setting) -> None:
    # So do all integers that are too short for a Unix time.
    for number in {
        "" if len(n.text) < 10 and n.text.isdigit() else n.text: n for n in numbers
    }.values():
        epoch = parse_epoch(number.text)
        found = f"Unix time in {epoch[1]}" if epoch and setting.covers(epoch[0]) else "number"
        facts.formats.add(found if number.is_finite else NOT_FINITE)
        facts.scales.add(number.scale)
        facts.padded = facts.padded or is_padded(number)


def _common(so_far: set[str] | None, now: set[str]) -> set[str]:
    return now if so_far is None else so_far & now
