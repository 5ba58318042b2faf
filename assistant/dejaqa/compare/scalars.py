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
    keeps_scale,
    steady_words,
)
from dejaqa.compare.noise import Setting, recognise_number, recognise_text
from dejaqa.compare.profile import Node
from dejaqa.compare.reasons import Reason
from dejaqa.compare.times import DAY, parse_epoch, readings
from dejaqa.compare.values import Json, Number
from dejaqa.findings import Kind


def judge_pair(node: Node, old: Json, new: Json, scope: Scope, setting: Setting) -> Change | str:
    """For two values that differ: the change, or the reason for muting it."""
    is_noisy = not scope.exact and node.is_noisy(old, scope.label, scope.owners)
    if isinstance(old, Number) and isinstance(new, Number):
        return _judge_numbers(node, old, new, is_noisy, scope, setting)
    if isinstance(old, str) and isinstance(new, str):
        if (is_noisy or format_of(old) not in WEAK) and not fits(new, node.facts.formats):
            return _format_change(old, new)
        if REDACTED.fullmatch(old) and not new:
            return _format_change(old, new)
        recognised = None if scope.exact else recognise_text(old, new, node.name, setting)
        if recognised:
            return recognised
        if not is_noisy and normalize("NFC", old) == normalize("NFC", new):
            return Change(Kind.VALUE, "the same letters, in another Unicode form")
        if is_noisy and (change := _beyond_noise(node, old, new, setting)):
            return change
    return Reason.LEARNED if is_noisy else Change(Kind.VALUE)


def _beyond_noise(node: Node, old: str, new: str, setting: Setting) -> Change | None:
    """What the samples' own differences do not explain."""
    if readings(old):
        was_now = any(map(setting.covers, readings(old)))
        is_far = all(abs(moment - setting.now) > 366 * DAY for moment in readings(new))
        return Change(Kind.FORMAT, "it followed the clock") if was_now and is_far else None
    if not node.facts.words_vary and not steady_words(old) <= steady_words(new):
        return Change(Kind.VALUE, "only its numbers varied while recording")
    return None


def _judge_numbers(
    node: Node, old: Number, new: Number, is_noisy: bool, scope: Scope, setting: Setting
) -> Change | str:
    if scope.tolerance:
        reason: str | None = Reason.TOLERANCE if scope.tolerance.allows(old, new) else None
    elif scope.exact:
        reason = None
    else:
        reason = recognise_number(old, new, node.name, setting, bool(scope.collection)) or (
            Reason.LEARNED if is_noisy else None
        )
    is_respelled = old.amount == new.amount
    if is_respelled and not is_noisy:
        return Change(Kind.PRECISION)
    if reason:
        return _judge_writing(node, new) or reason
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
    if not isinstance(new, str) or fits(new, node.facts.formats):
        return None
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
    if keeps_scale(new, facts.scales, facts.padded):
        return None
    (scale,) = facts.scales
    fixed = f"had {scale} decimal place{'s' * (scale != 1)}" if scale else "was an integer"
    return Change(Kind.PRECISION, f"it always {fixed}")
