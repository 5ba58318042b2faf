"""Values that are known to be secret, found wherever and however a service echoes them."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, quote_plus

from dejaqa.compare.formats import REDACTED
from dejaqa.compare.secrets.formats import SecretKind, Span
from dejaqa.compare.values import dump

_ANY_START = re.compile("[^ ]{8}")


def is_distinctive(text: str) -> bool:
    """Whether a text is unlikely to occur by chance, so that it can be replaced anywhere."""
    return len(text) >= 8 and " " not in text and not (text.isalpha() and len(text) < 16)


def _spellings(secret: str) -> set[str]:
    """As a service may echo it: read as Latin-1, or escaped for a URL, JSON or HTML."""
    raw = secret.encode(errors="replace")
    found = {quote(raw, safe=""), quote(raw), quote_plus(raw)}
    for text in (secret, raw.decode("latin-1")):
        in_json = json.dumps(text)[1:-1]
        found |= {text, dump(text)[1:-1], in_json, in_json.replace("/", "\\/"), html.escape(text)}
    return found


class KnownSecrets:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # Distinctive secrets by their first characters, so that thousands keep the cost linear.
        self._by_start: dict[str, set[int]] = {}
        self._spellings: set[str] = set()
        self._starts: re.Pattern[str] | None = None
        self._words: re.Pattern[str] | None = None
        # How much was searched since the last new secret, with no pattern of their starts.
        self._searched = 0
        self.learn(secrets)

    def __contains__(self, text: str) -> bool:
        return text in self._spellings

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def learn(self, secrets: Iterable[str]) -> None:
        for secret in secrets:
            if len(secret) >= 4 and secret not in self and not REDACTED.search(secret):
                self._add(_spellings(secret))

    def _add(self, spellings: set[str]) -> None:
        self._spellings |= spellings
        self._starts, self._searched = None, 0
        for spelling in spellings:
            if is_distinctive(spelling):
                self._by_start.setdefault(spelling[:8], set()).add(len(spelling))
            else:
                self._words = None

    def including(self, secrets: Iterable[str]) -> KnownSecrets:
        wider = KnownSecrets(secrets)
        wider._add(self._spellings)
        return wider

    def _starts_for(self, text: str) -> re.Pattern[str]:
        """Where a distinctive secret may start. While new ones keep coming, no pattern pays."""
        if self._starts is None:
            self._searched += len(text)
            if len(self._by_start) > min(self._searched // 50, 500):
                return _ANY_START
            self._starts = re.compile("|".join(map(re.escape, self._by_start)) or r"\A(?!)")
        return self._starts

    def _as_words(self) -> re.Pattern[str]:
        """Those like "demo", which count only as words."""
        if self._words is None:
            short = sorted((s for s in self._spellings if not is_distinctive(s)), key=len)
            words = "|".join(map(re.escape, reversed(short)))
            self._words = re.compile(rf"(?<![\w<])(?:{words})(?!\w)" if words else r"\A(?!)")
        return self._words

    def in_text(self, text: str, with_words: bool = True) -> Iterator[Span]:
        starts = self._starts_for(text)
        at = 0
        while found := starts.search(text, at):
            start = found.start()
            sizes = self._by_start.get(found[0], ())
            size = max((n for n in sizes if self._is_at(text, start, n)), default=0)
            if size:
                yield Span(start, start + size, SecretKind.KNOWN)
            at = start + (size or 1)
        for found in self._as_words().finditer(text) if with_words else ():
            yield Span(*found.span(), SecretKind.KNOWN)

    def _is_at(self, text: str, start: int, size: int) -> bool:
        piece = text[start : start + size]
        return len(piece) == size and piece in self._spellings and is_distinctive(piece)
