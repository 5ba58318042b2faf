"""Which names are those of secrets: by themselves, with their value, or by what is beside them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from dejaqa.compare.names import UUID, words
from dejaqa.compare.patterns import lazy
from dejaqa.compare.secrets.formats import is_jumbled, is_opaque

# Every name that the rules below can take for a secret's holds one of these, in lower case.
HINTS = (
    *("pass", "pw", "secret", "token", "key", "jwt", "auth", "cookie", "credential", "otp", "cvv"),
    *("cvc", "srf", "sess", "sid", "code", "sig", "nonce", "saml", "assertion", "phrase"),
    *("ticket", "crumb", "kty"),
)
HINT = lazy("|".join(HINTS))
# A secret's name ends in one of these whole words: `db_password` does, and `token_type` does not.
_LAST_WORD = lazy(
    r"""[a-z]*(?:password|passwd|passphrase|secret|(?:api|secret|private|access|sess)key)
    | (?:access|auth|oauth|refresh|id|api|session|bearer|security|[a-z]*[cx]srf[a-z]*)?token
    | pwd|passcode|jwt|authorization|cookies?|credentials?|t?otp|cv[vc]|[cx]srf|wpnonce
    | j?sessionid|phpsessid|passwords|secrets|passwordhash""",
    re.VERBOSE,
)
_KEY_KINDS = {
    *("api", "secret", "private", "access", "session", "signing", "encryption", "auth"),
    *("subscription", "master", "license", "app", "refresh", "bearer"),
}
_ENDING = lazy(
    r"""(?:^auth|\b(?:basic\ auth|x\ auth|session\ id|secret\ (?:string|binary|key\ base)
    | (?:password|passwd|pwd|pass)\ (?:hash|digest|salt|confirm(?:ation)?|plain(?:text)?)
    | (?:password|secret)\ value|(?:recovery|backup)\ codes|(?:seed|recovery|pass)\ phrase
    | (?:client|private)\ key\ data))$""",
    re.VERBOSE,
)
_COUNTING = {"per", "max", "min", "total", "num", "count"}

# These names are data about as often, so the value decides. It must be no plain word or code ...
_IF_JUMBLED = lazy(
    r"""^(?:pass|pw)$|\b(?:(?:db|user|admin|root|smtp|mail|ftp|redis|mysql|ldap)\ (?:pass|pw)
    | (?:account|shared)\ key|shared\ access\ signature|token\ value|connect\ sid)$""",
    re.VERBOSE,
)
# ... or look random ...
_IF_OPAQUE = lazy(
    r"""^session$|[cx]srf|\b(?:(?:auth|authorization|oauth|device)\ code|code\ verifier
    | (?:consumer|client|admin|service|license|hmac|ssh|tls|form|functions|application)\ key
    | client\ assertion|saml\ response|crumb|session\ ticket)$""",
    re.VERBOSE,
)
# ... and some count only in a URL or a form.
_IF_OPAQUE_PARAMETER = lazy(r"^(?:code|key|sid|sig|ticket|assertion|nonce)$|session$")
_OF_STORAGE = {"primary key", "secondary key"}
_PLAIN_CODE = lazy(
    r"[a-z\d-]{0,7}|[A-Za-z-]{0,7}|[A-Z\d_.-]{1,15}|[A-Z_]+|[a-z]+(?:_[a-z]+)*|(?:[A-Z][a-z]+)+"
    r"|.*[\s(;].*",
    re.DOTALL,
)
_OAUTH = {"state", "session_state", "grant_type", "redirect_uri", "client_id", "code_verifier"}

# An object under one of these names is mostly data, such as a card authorization or a coin.
_MIXED = {"token", "authorization", "auth"}
_INNER = {"value", "key", "raw", "plain", "hash", "access", "refresh", "bearer", "id"}
_GRANTS = {"access", "refresh", "bearer"}
_PERMISSION = lazy(r"[A-Za-z_:-]{0,10}|[\d.]{1,10}")

_LABELS = {"name", "key", "header", "field", "label", "variable", "param", "parameter", "k"}
_MOST_LABELS = 8
_VALUES = {"value", "values", "val", "v"}
_MARKUP_VALUES = {"#text", "@content", "string"}
_FLAGS = ("sensitive", "masked", "secured", "secret", "isSecret", "is_secret")
_SORTS = {"code", "kty", "kind", "scopes"}
_PRIVATE_OF_JWK = {"d", "p", "q", "dp", "dq", "qi", "k"}


@lru_cache(maxsize=8192)
def _phrase(name: str) -> str:
    """Its words. The placeholder of a JWT names nothing."""
    said = " ".join(word for word in words(name) if not word.isdigit())
    return said.replace("redacted jwt", "redacted")


def _last(name: str) -> str:
    return _phrase(name).rpartition(" ")[2]


@lru_cache(maxsize=8192)
def is_secret_name(name: str) -> bool:
    parts = _phrase(name[-200:]).split()
    if not parts or _COUNTING.intersection(parts[-2:]):
        return False
    is_key = parts[-1] in ("key", "keys", "tokens") and bool(_KEY_KINDS.intersection(parts[-2:]))
    return is_key or bool(_LAST_WORD.fullmatch(parts[-1]) or _ENDING.search(" ".join(parts)))


@lru_cache(maxsize=8192)
def is_hinted(name: str) -> bool:
    return bool(HINT.search(name.lower()))


@lru_cache(maxsize=8192)
def is_notable(name: str) -> bool:
    """Whether any value, in any place, could be or hold a secret by this name."""
    if not is_hinted(name):
        return False
    rules = (_IF_JUMBLED, _IF_OPAQUE, _IF_OPAQUE_PARAMETER)
    is_weak = _phrase(name) in _OF_STORAGE or any(rule.search(_phrase(name)) for rule in rules)
    return is_weak or is_secret_name(name) or name.lower().endswith("tokens")


@lru_cache(maxsize=8192)
def is_telling(name: str) -> bool:
    """Whether a field by this name can make itself, or one beside it, a secret."""
    return name in ("kty", "scopes") or name in _FLAGS or is_notable(name)


def is_header(name: str) -> bool:
    """Whether it names a header whose line has parts, of which only some are secret."""
    return name.lower().endswith(("authorization", "cookie"))


@lru_cache(maxsize=1024)
def _roles(names: tuple[str, ...]) -> tuple[list[str], list[str], bool]:
    """Of an object's fields: its labels, its values, and whether it may be of a known sort."""
    values = [n for n in names if _last(n) in _VALUES or n in _MARKUP_VALUES]
    labels = [n for n in names if _last(n) in _LABELS or n.lower() in ("type", "@type", "@id")]
    labels = [name for name in labels if not is_secret_name(name)][:_MOST_LABELS]
    return labels if values else [], values, not _SORTS.isdisjoint(names)


def label_of(fields: Mapping[str, object], name: str) -> str:
    """What to call a field that the others show to be secret."""
    said = (fields[label] for label in _roles(tuple(fields))[0])
    label = next((text for text in said if isinstance(text, str) and is_notable(text)), None)
    return label or (name if name == "code" else "secret")


class Names:
    """The rules, less the names that a suite has declared `not_secret`."""

    def __init__(self, not_secret: Iterable[str] = ()) -> None:
        self.not_secret = frozenset(name.lower() for name in not_secret)

    def is_exempt(self, name: str) -> bool:
        return name.lower() in self.not_secret

    def is_secret(self, name: str) -> bool:
        return is_secret_name(name) and not self.is_exempt(name)

    def is_mixed(self, name: str) -> bool:
        """Whether an object under this name is secret only in part."""
        last = _last(name)
        is_mixed = last in _MIXED if is_secret_name(name) else last == "tokens"
        return is_mixed and not self.is_exempt(name)

    def holds(self, name: str, value: str, is_parameter: bool = False) -> bool:
        """Whether this text is a secret under this name."""
        if not is_hinted(name) or self.is_exempt(name):
            return False
        phrase = _phrase(name)
        if is_secret_name(name) or (_IF_JUMBLED.search(phrase) and is_jumbled(value)):
            return True
        if phrase == "code" and not is_parameter:
            # Hashes and vouchers are in one case, and the code of a short link is short.
            return len(value) >= 16 and value.lower() != value != value.upper() and is_opaque(value)
        if phrase == "key" and (len(value) < 20 or re.search(UUID, value)):
            return False
        if phrase in _OF_STORAGE:
            return len(value) >= 44 and value.endswith("=")
        is_likely = _IF_OPAQUE.search(phrase) or (
            is_parameter and _IF_OPAQUE_PARAMETER.search(phrase)
        )
        return bool(is_likely) and is_opaque(value)

    def is_oauth_code(self, name: str, value: str) -> bool:
        """Where the surroundings speak of OAuth, a `code` need not look random."""
        return name == "code" and not (self.is_exempt(name) or _PLAIN_CODE.fullmatch(value))

    def holds_within(self, outer: str, name: str, value: str | None, is_listed: bool) -> bool:
        """For a field, or with no name a member, of what a mixed name holds. None is no text."""
        if self.is_exempt(name):
            return False
        if is_secret_name(outer):
            return not name or name.lower().lstrip("@") in _INNER or name == "#text"
        # `tokens` may be counts, words or coins.
        if value is None:
            return False
        if name.lower() in _GRANTS:
            return not _PERMISSION.fullmatch(value)
        return is_opaque(value) and (not is_listed or name.lower() in ("", "value", "key"))

    def beside(self, fields: Mapping[str, object], is_form: bool = False) -> set[str]:
        """The fields of an object that its other fields show to be secret."""
        labels, values, is_sort = _roles(tuple(fields))
        found = set()
        for label in labels:
            said = fields[label]
            if not isinstance(said, str) or len(said) > 200 or not is_hinted(said):
                continue
            if _last(label) == "type" and said.lower() != "password":
                continue
            for name in values:
                value = fields[name]
                if isinstance(value, str):
                    found |= {name} if self.holds(said, value, is_form) else set()
                # A number under `max_value` describes the secret.
                elif self.is_secret(said) and (name.lower() == "value" or isinstance(value, list)):
                    found.add(name)
        if values and any(fields.get(flag) is True for flag in _FLAGS):
            found |= {name for name in values if name.lower() == "value"} - self.not_secret
        return found | self._of_sort(fields) if is_sort else found

    def _of_sort(self, fields: Mapping[str, object]) -> set[str]:
        """A JSON Web Key, a Kubernetes Secret, an OAuth grant, or the record of an API key."""
        code = fields.get("code")
        if "kty" in fields:
            found = _PRIVATE_OF_JWK
        elif fields.get("kind") == "Secret":
            found = {"data", "stringData"}
        elif isinstance(code, str) and not _OAUTH.isdisjoint(fields):
            found = {"code"} if self.is_oauth_code("code", code) else set()
        elif "scopes" in fields:
            texts = {n: v for n in ("key", "sha1") if isinstance(v := fields.get(n), str)}
            found = {name for name, text in texts.items() if len(text) >= 32 and is_opaque(text)}
        else:
            found = set()
        return found - self.not_secret
