"""Whether a text looks as if a machine drew it. That alone never mutes one: see `recreation`."""

from __future__ import annotations

import base64
import re
from collections.abc import Collection
from itertools import islice, pairwise
from operator import ne

from dejaqa.compare.names import UUID, words
from dejaqa.compare.noise.setting import Pair
from dejaqa.compare.patterns import lazy
from dejaqa.compare.reasons import Reason

OPAQUE = lazy(r"[\w+/=.-]{16,}", re.ASCII)
_HEX = lazy(r"(?:0x|g)?(?:[0-9a-f]{7,}|[0-9A-F]{12,})")
# Words as people and programmers write them, with a number at most at either end.
_PLAIN = lazy(r"\d*(?:[A-Z]+|[A-Z]?[a-z]+(?:[A-Z][a-z]{2,})*)?\d*")
_UNSPEAKABLE = lazy(r"[b-df-hj-np-tv-xz]{6}|q[a-tv-z]", re.IGNORECASE)
_CODE = lazy("[0-9A-Z]+|[0-9a-f]+")
_PET_NAME = lazy(r"[a-z]{3,}[-_][a-z]{3,}[-_]\d{1,5}")
# It looks drawn, but names a thing in the world.
_VIN = lazy(r"(?=.*[G-Z])[A-HJ-NPR-Z0-9]{12}\d{5}")
FINGERPRINT = r"(?:[0-9a-fA-F]{2}:){7,}[0-9a-fA-F]{2}"
CERTIFICATE = r"-----BEGIN [A-Z ]{1,40}-----[\sA-Za-z0-9+/=]++-----END"
_PICTURES = ("iVBORw0KGg", "/9j/", "R0lGOD", "UklGR")


def explain(pair: Pair) -> Reason | None:
    """How far two runs of letters and digits are like two draws of one id."""
    old, new = pair.old, pair.new
    if old.isdigit() and new.isdigit():
        if len(old) < 9 or abs(len(old) - len(new)) > 2 or not is_redrawn(old, new):
            return Reason.SERIAL
        return Reason.RANDOM_ID if len(old) >= 20 else Reason.LONG_NUMBER
    if all(map(_PET_NAME.fullmatch, (old, new))):
        return Reason.SHORT_ID if "name" in words(pair.name) else Reason.NAME
    if (
        _VIN.fullmatch(old)
        or abs(len(old) - len(new)) > len(old) // 16
        or not is_redrawn(old, new, 3)
    ):
        return None
    if is_redrawn(old, new) and _are_random(old, new):
        return Reason.RANDOM_ID
    # As in R852832477.
    is_number = old[0] == new[0] and len(old) > 7 and (old[1:] + new[1:]).isdigit()
    is_drawn = is_number or _are_scrambled(old, new) or not all(map(_is_plain, (old, new)))
    return Reason.SHORT_ID if is_drawn else Reason.NAME


def explain_drawn(pair: Pair) -> Reason | None:
    return Reason.RANDOM_ID if is_redrawn(pair.old, pair.new) else None


def is_redrawn(old: str, new: str, least: int = 4) -> bool:
    """A regenerated id differs nearly everywhere. `...0001` to `...0002` is another record."""
    return sum(islice(filter(None, map(ne, old, new)), least)) >= least


def may_be_random(piece: str) -> bool:
    if piece.isalpha() and len(piece) < 12:
        return False
    return bool(_HEX.fullmatch(piece) and not piece.isdigit()) or (
        len(piece) >= 12 and _jumble(piece) >= _least_jumble(piece)
    )


def holds_random_id(text: str) -> bool:
    runs = re.findall("[0-9A-Za-z]{7,}", text)
    return bool(re.search(UUID, text)) or is_token(text) or any(map(may_be_random, runs))


def is_token(text: str, least_jumble: float = 0.3) -> bool:
    """Base64 and the like, of something that is neither text nor a picture."""
    is_mixed = not text.islower() and not text.isupper()
    return bool(OPAQUE.fullmatch(text)) and is_mixed and _jumble(text) >= least_jumble


def are_drawn_keys(keys: Collection[str]) -> bool:
    """Ids of one length in mixed case, of which some have no telling looks by themselves."""
    if not keys or len(next(iter(keys))) < 16 or len(set(map(len, keys))) > 1:
        return False
    # Words are longer than the scraps that chance makes of capitals and small letters.
    scraps = [len(word) for key in keys for word in words(key) if word.isalpha()]
    return all(is_token(key, 0.1) for key in keys) and sum(scraps) < 3 * len(scraps)


def is_picture(text: str) -> bool:
    return text.rpartition(";base64,")[2].startswith(_PICTURES)


def decoded(text: str) -> str | None:
    if not OPAQUE.fullmatch(text):
        return None
    try:
        plain = base64.urlsafe_b64decode(text + "===").decode()
    except ValueError:
        return None
    return plain if plain.isprintable() else None


def _is_plain(text: str) -> bool:
    parts = re.split("[-_]", text)
    return len(text) < 5 or all(_PLAIN.fullmatch(p) and not _UNSPEAKABLE.search(p) for p in parts)


def _are_scrambled(old: str, new: str) -> bool:
    """A code that people give out keeps its digits in their places, and a drawn one does not."""
    if not (_CODE.fullmatch(old + new) and len(old) == len(new) >= 6):
        return False
    return is_redrawn(old, new, len(old) - 2) and any(
        a.isdigit() != b.isdigit() for a, b in zip(old, new, strict=True)
    )


def _are_random(old: str, new: str) -> bool:
    if _HEX.fullmatch(old) and _HEX.fullmatch(new):
        return not (old + new).isalpha()
    jumbles = _jumble(old), _jumble(new)
    return len(old) >= 12 and min(jumbles) >= 0.05 and sum(jumbles) / 2 >= _least_jumble(old)


def _least_jumble(text: str) -> float:
    """Base32 has few digits, so a long id of mostly letters changes class less often."""
    return 0.12 if len(text) >= 24 and 2 * sum(map(str.isalpha, text)) > len(text) else 0.25


def _jumble(text: str) -> float:
    """How often the class of character changes. Words, IBANs and camelCase score low."""
    classes = ["9" if c.isdigit() else "A" if c.isupper() else "a" for c in text if c.isalnum()]
    changes = sum(a != b and a + b != "Aa" for a, b in pairwise(classes))
    return changes / max(len(classes) - 1, 1)
