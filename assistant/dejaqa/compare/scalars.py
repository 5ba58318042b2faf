"""The verdict on one string, number or boolean of the expected type."""

from __future__ import annotations

from unicodedata import normalize

from dejaqa.compare.differences import Change, Scope
from dejaqa.compare.formats import (
    EMPTY,
    NOT_FINITE,
    REDACTED,
    TEXT,
    WEAK,
    fits,
    format_of,
    is_resized,
    is_rounding,
    keeps_scale,
    steady_words,
)
from dejaqa.compare.noise import Edit, Pair, Setting, edits_between
from dejaqa.compare.noise.clock import is_tick, leaves_clock
from dejaqa.compare.noise.echoes import lost_echo
from dejaqa.compare.profile import PIECES, ROUNDING, Node, are_pieces
from dejaqa.compare.reasons import Reason
from dejaqa.compare.times import DAY, is_same_zone, parse_epoch, readings, zone_of
from dejaqa.compare.values import Json, Number, as_text, brief
from dejaqa.findings import Kind


def judge_pair(
    node: Node, old: Json, new: Json, scope: Scope, setting: Setting
) -> Change | str | list[Edit]:
    """For two values that differ: the change, the reason for muting it, or what may be noise."""
    is_noisy = not scope.exact and node.is_noisy(old, scope.label, scope.owners)
    is_plain = not (scope.exact or setting.echoes) and (is_noisy or not node.facts.varies)
    if is_plain and isinstance(old, str) and isinstance(new, str) and is_tick(old, new, setting):
        return _learned(node) if is_noisy else [Edit(Reason.CLOCK, old, new)]
    pair = Pair(as_text(old), as_text(new), node.name, setting, bool(scope.collection))
    if isinstance(old, Number) and isinstance(new, Number):
        outcome = _judge_numbers(node, old, new, is_noisy, scope, pair)
    elif isinstance(old, str) and isinstance(new, str):
        outcome = _judge_texts(node, is_noisy, scope, pair)
    else:
        return Reason.LEARNED if is_noisy else Change(Kind.VALUE)
    if isinstance(outcome, Change):
        return outcome
    return (judge_echo(node, old, new, setting) if node.facts.echoes else None) or outcome


def judge_echo(node: Node, old: Json, new: Json, setting: Setting) -> Change | None:
    names = node.facts.echoes
    if names and (echo := lost_echo(as_text(old), as_text(new), names, setting.echoes)):
        now = f"is now {brief(echo.new)}" if echo.new else "now has another value"
        return Change(Kind.VALUE, f"it always repeated {{{{{echo.name}}}}}, which {now}")
    return None


def _judge_texts(node: Node, is_noisy: bool, scope: Scope, pair: Pair) -> Change | str | list[Edit]:
    old, new, facts = pair.old, pair.new, node.facts
    if not fits(new, facts.formats) and (is_noisy or format_of(old) not in WEAK):
        return _format_change(old, new)
    if not new and REDACTED.fullmatch(old):
        return _format_change(old, new)
    if facts.zones and (change := _judge_zone(node, new)):
        return change
    if is_noisy:
        return _beyond_noise(node, pair) or _learned(node)
    if not scope.exact and (edits := edits_between(pair)):
        is_learned = node.is_noisy(PIECES, scope.label, scope.owners) and are_pieces(edits)
        return Reason.LEARNED if is_learned else edits
    if normalize("NFC", old) == normalize("NFC", new):
        return Change(Kind.VALUE, "the same letters, in another Unicode form")
    return Change(Kind.VALUE)


def _learned(node: Node) -> Reason:
    return Reason.CLOCK if node.facts.with_clock else Reason.LEARNED


def _beyond_noise(node: Node, pair: Pair) -> Change | None:
    """What the samples' own differences do not explain."""
    old, new, setting = pair.old, pair.new, pair.setting
    if readings(old):
        was_now = any(map(setting.covers, readings(old)))
        if was_now and all(abs(moment - setting.now) > 366 * DAY for moment in readings(new)):
            return Change(Kind.FORMAT, "it followed the clock")
        return _judge_distance(node, pair)
    if node.facts.keeps_size and is_resized(len(old), len(new)):
        return Change(Kind.VALUE, f"it always had about {len(old)} characters, now {len(new)}")
    if node.facts.words_vary or steady_words(old) <= steady_words(new) or edits_between(pair):
        return None
    return Change(Kind.VALUE, "only its numbers varied while recording")


def _judge_distance(node: Node, pair: Pair) -> Change | None:
    note = leaves_clock(pair) if node.facts.with_clock else None
    return Change(Kind.VALUE, note) if note else None


def _judge_zone(node: Node, new: str) -> Change | None:
    zones = node.facts.zones
    if not zones or not (zone := zone_of(new)) or zone in zones or not readings(new):
        return None
    is_known = any(is_same_zone(zone, known) for known in zones)
    return None if is_known else Change(Kind.FORMAT, f"its zone was {min(zones)}, now {zone}")


def _judge_numbers(
    node: Node, old: Number, new: Number, is_noisy: bool, scope: Scope, pair: Pair
) -> Change | str | list[Edit]:
    is_respelled = old.amount == new.amount
    if is_respelled and not is_noisy:
        return Change(Kind.PRECISION)
    outcome: Change | str | list[Edit] | None = None
    if scope.tolerance:
        outcome = Reason.TOLERANCE if scope.tolerance.allows(old, new) else None
    elif is_noisy:
        outcome = _judge_distance(node, pair) or _learned(node)
    elif node.is_noisy(ROUNDING, scope.label, scope.owners) and is_rounding(old, new):
        return Change(Kind.VALUE) if scope.exact else Reason.LEARNED
    elif not scope.exact:
        outcome = edits_between(pair, is_number=True)
    if outcome:
        return _judge_writing(node, new) or outcome
    return _judge_unit(node, new) or Change(Kind.PRECISION if is_respelled else Kind.VALUE)


def is_whole_fraction(old: Json, new: Json) -> bool:
    """4 to 5.0 is two changes, and the new value must not hide the new spelling."""
    if not (isinstance(old, Number) and isinstance(new, Number)):
        return False
    return old.scale == 0 and bool(new.scale) and not new.text.partition(".")[2].strip("0")


def judge_alone(node: Node, new: Json, scope: Scope) -> Change | None:
    """For a value that has no old self, or whose value is not compared: format and scale only."""
    if isinstance(new, Number):
        return _judge_writing(node, new)
    if not isinstance(new, str):
        return None
    if fits(new, node.facts.formats):
        return None if scope.collection else _judge_zone(node, new)
    example = node.example if isinstance(node.example, str) else ""
    # People fill and clear free text all day. An id or a secret that the server makes is not text.
    is_free_text = bool(node.facts.formats & {TEXT}) or node.facts.formats <= {EMPTY}
    is_generated = REDACTED.fullmatch(example) or (node.facts.varies and not scope.collection)
    return None if is_free_text and not is_generated else _format_change(example, new)


def _format_change(old: str, new: str) -> Change:
    return Change(Kind.FORMAT, f"was {format_of(old)}, now {format_of(new)}")


def _judge_unit(node: Node, new: Number) -> Change | None:
    """A number must stay finite, and a Unix time must stay one, in the same unit."""
    formats = node.facts.formats
    if not new.is_finite and NOT_FINITE not in formats:
        return Change(Kind.FORMAT, "it was a finite number")
    if not formats or not all(name.startswith("Unix time") for name in formats):
        return None
    epoch = parse_epoch(new.text)
    found = f"Unix time in {epoch[1]}" if epoch else "a plain number"
    return None if found in formats else Change(Kind.FORMAT, f"was {min(formats)}, now {found}")


def _judge_writing(node: Node, new: Number) -> Change | None:
    facts = node.facts
    if change := _judge_unit(node, new):
        return change
    # A clock that is written as a float has as many places as its reading needs.
    is_float_clock = 0 not in facts.scales and all(f.startswith("Unix") for f in facts.formats)
    if is_float_clock or keeps_scale(new, facts.scales, facts.padded):
        return None
    (scale,) = facts.scales
    fixed = f"had {scale} decimal place{'s' * (scale != 1)}" if scale else "was an integer"
    return Change(Kind.PRECISION, f"it always {fixed}")
