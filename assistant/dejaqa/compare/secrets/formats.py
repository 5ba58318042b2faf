"""Secrets that are known by their looks, wherever they stand."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from dejaqa.compare.formats import JWT
from dejaqa.compare.patterns import Literals, lazy


class SecretKind(StrEnum):
    NAMED = "value under a secret's name"
    COOKIE = "cookie"
    CREDENTIAL = "HTTP credential"
    JWT = "JWT"
    PRIVATE_KEY = "private key"
    PASSWORD_HASH = "password hash"
    VENDOR_KEY = "vendor's key"
    WEBHOOK = "webhook address"
    IN_URL = "credential in a URL"
    KNOWN = "echo of a known secret"
    REDACTED = "secret that is already redacted"


class Span(NamedTuple):
    """A secret's place in a text. A number must stay one, for its JSON to stay JSON."""

    start: int
    end: int
    kind: SecretKind
    is_number: bool = False


# A placeholder is read as one word, with this at its start, so that its brackets end no value.
MASK = "0redacted"

# Each starts at the start of a word, and has at least 14 characters.
_VENDOR_KEYS = {
    "1Password": r"ops_eyJ[\w+/=-]{40,}",
    "age": r"AGE-SECRET-KEY-1[A-Z\d]{50,}",
    "Airtable": r"pat[A-Za-z\d]{14}\.[a-f\d]{64}",
    "Alibaba Cloud": r"LTAI[A-Za-z\d]{20}\b",
    "Artifactory": r"AKCp[A-Za-z\d]{60,}",
    "Atlassian": r"ATATT3[\w=-]{40,}",
    "AWS": r"AKIA[A-Z0-9]{16}\b",
    "Brevo": r"xkeysib-[\w-]{64,}",
    "Databricks": r"dapi[a-f\d]{32}(?:-\d)?",
    "DigitalOcean": r"do[opr]_v1_[a-f\d]{64}",
    "Docker Hub": r"dckr_[op]at_[\w-]{20,}",
    "Doppler": r"dp\.(?:pt|st|sa|ct)\.[\w.-]{40,}",
    "Dynatrace": r"dt0[cs]\d\d\.\w{8,24}\.\w{64}",
    "Firebase": r"AAAA[\w-]{7}:APA91b[\w-]{100,}",
    "GitHub": r"gh[pousr]_\w{20,}|github_pat_\w{20,}",
    "GitLab": r"gl(?:pat|dt|rt|ft|cbt|ptt|oas|soat|imt|agent)-[\w-]{16,}",
    "Google": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}|1//0[\w-]{30,}",
    "Grafana": r"glsa_\w{32,}|glc_[A-Za-z\d+/]{32,}=*",
    "Groq": r"gsk_[A-Za-z\d]{40,}",
    "Heroku": r"HRKU-[\w-]{36,}",
    "Hugging Face": r"hf_[A-Za-z\d]{30,}",
    "LangSmith": r"lsv2_(?:pt|sk)_\w{32,}",
    "Linear": r"lin_(?:api|oauth)_\w{32,}",
    "Mailgun": r"key-[a-f\d]{32}\b",
    "Meta": r"EAA[A-Z][A-Za-z\d]{90,}(?![\w+/=])",
    "New Relic": r"NRAK-[A-Z\d]{27}",
    "Notion": r"ntn_[A-Za-z\d]{40,}|secret_[A-Za-z\d]{43}\b",
    "npm": r"npm_[A-Za-z\d]{36,}",
    "OpenAI, Anthropic": r"sk-(?=[\w-]{0,200}\d)[\w-]{20,}",
    "OpenShift": r"sha256~[\w-]{43}",
    "Perplexity": r"pplx-[A-Za-z\d]{40,}",
    "PlanetScale": r"pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}",
    "Postman": r"PMAK-[a-f\d-]{50,}",
    "Pulumi": r"pul-[a-f\d]{40}",
    "PyPI": r"pypi-Ag[\w-]{40,}",
    "RubyGems": r"rubygems_[a-f\d]{48}",
    "SendGrid": r"SG\.[\w-]{16,32}\.[\w-]{30,}",
    "Sentry": r"sntry[su]_[\w+/=]{40,}",
    "Shopify": r"shp(?:at|ca|pa|ss)_[a-fA-F\d]{32}",
    "Slack": r"xox[abeprs]-[\w-]{10,}|xox[cdo]-[\w%-]{10,}|xapp-\d-[\w-]{10,}",
    "Square": r"sq0(?:atp|csp)-[\w-]{22,}",
    "Stripe": r"sk_(?:live|test)_\w{10,}|rk_(?:live|test)_\w{10,}|whsec_[A-Za-z\d+/]{24,}=*",
    "Supabase": r"sbp_[a-f\d]{40}|sb_secret_[\w-]{20,}",
    "Tailscale": r"tskey-[a-z]{3,8}-[\w-]{20,}",
    "Vault": r"hv[sbr]\.[\w-]{24,}",
    "xAI": r"xai-[A-Za-z\d]{60,}",
}
_END = r"-----END [A-Z\d ]*(?:PRIVATE KEY|SECRET KEY|Static key V1)(?: BLOCK)?-----"
_ENCRYPTED = rf'[^-]{{0,40}}DEK-Info: ?[\w-]+[^-"]*(?:{_END})?'
_TOKEN = r"[\w.~+/-]"
_HASH = r"[\w./+=$,-]"
# These are words of prose too, so what follows must be no word.
_SCHEME = (
    r" (?:(?<=\b[Tt]oken )|(?<=\bTOKEN )|(?<=\bApi[Kk]ey )|(?<=\bApi-Key )|(?<=\bSSWS )"
    rf"|(?<=\bNegotiate )|(?<=\bNTLM )|(?<=\bOAuth )|(?<=\bDPoP ))({_TOKEN}{{8,}}+=*+)(?![\w\"']\w)"
)


class _Format(NamedTuple):
    """A text without one of the `marks` is not searched. The secret is group 1, or else all."""

    kind: SecretKind
    marks: tuple[str, ...]
    pattern: str


_FORMATS = [
    _Format(SecretKind.JWT, ("eyJ",), rf"(?<![\w-]){JWT}"),
    _Format(
        SecretKind.PRIVATE_KEY,
        ("-----",),
        r"-----BEGIN [A-Z ]*(?:PRIVATE KEY|SECRET KEY|OpenVPN Static key V1)(?: BLOCK)?-----"
        rf'(?:(?:[^-"]|-(?!----))*+{_END}'
        rf"|[^-]{{0,40}}Proc-Type:{_ENCRYPTED}|[^-]*(?:{_END})?)",
    ),
    # Stores hold encrypted keys of which only the first line is redacted.
    _Format(
        SecretKind.PRIVATE_KEY,
        ("DEK-Info",),
        rf"{MASK}0-Type:{_ENCRYPTED}",
    ),
    _Format(
        SecretKind.PRIVATE_KEY,
        ("---- BEGIN SSH2", "Private-Lines"),
        r"---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----(?:[^-]|-(?!---))*+(?:---- END [A-Z2 ]+----)?"
        r"|Private-Lines: \d+(?:\s+[A-Za-z\d+/=]++(?!-))+",
    ),
    # The same first lines, in base64.
    _Format(
        SecretKind.PRIVATE_KEY,
        ("LS0tLS1CRUdJTi",),
        r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBS|FTkNSWVBURUQg)"
        r"[A-Za-z\d+/]+=*",
    ),
    _Format(
        SecretKind.PASSWORD_HASH,
        ("$",),
        rf"(?:\$2[abxy]?\$\d\d|\$(?:argon2(?:id|i|d)|scrypt|pbkdf2[\w-]{{0,8}}|apr1|[156y])"
        rf"(?=\$[\w./+=,-]{{1,64}}\$[\w./+=,-]{{3}})|\$[PHS](?=\$[\w./]{{31}})"
        rf"|pbkdf2[_:]sha\d{{1,3}}(?::\d{{1,9}})?|scrypt:[\d:]{{5,20}})\${_HASH}{{20,}}"
        r"|SCRAM-SHA-256\$[\w+/=$:]{20,}",
    ),
    _Format(SecretKind.PASSWORD_HASH, ("SHA",), r"\{S?SHA\d{0,3}\}[A-Za-z\d+/]{20,}=*"),
    _Format(
        SecretKind.CREDENTIAL,
        ("earer ", "EARER "),
        rf"(?:[Bb]earer|BEARER) ((?={_TOKEN}*[\d._-]\w|[A-Za-z]{{20}}){_TOKEN}{{8,}}=*)",
    ),
    _Format(
        SecretKind.CREDENTIAL,
        ("Basic ",),
        r"Basic ((?=[A-Za-z0-9+/]*[a-z\d][A-Z\d])[A-Za-z0-9+/]{8,}=*)",
    ),
    _Format(
        SecretKind.CREDENTIAL,
        ("oken ", "OKEN ", "Key ", "key ", "SSWS ", "Negotiate ", "NTLM ", "OAuth ", "DPoP "),
        _SCHEME,
    ),
    _Format(SecretKind.IN_URL, ("@",), r"://[^\s/:@]{0,200}:([^\s/]{1,200})(?=@)"),
    _Format(
        SecretKind.IN_URL,
        ("ig=", "IG=", "ure=", "URE="),
        r"""(?i)[?&](?:[\w-]*signature|sig)=([^\s&"'<>#]+)""",
    ),
    _Format(SecretKind.IN_URL, ("@tcp(",), r"\w:([^\s:]{1,200})@tcp\("),
    _Format(SecretKind.IN_URL, ("@",), r"://((?=[A-Za-z_-]*\d)[\w-]{20,200}):?@"),
    _Format(
        SecretKind.CREDENTIAL,
        ("curl ",),
        r"""\s(?:-u|--user)[ =]["']?[^\s:"']{1,200}:([^\s"'$][^\s"']*)""",
    ),
    _Format(
        SecretKind.WEBHOOK,
        ("hook", "/bot"),
        r"(?:hooks\.slack(?:-gov)?\.com/(?:services|workflows|triggers)/|/api/webhooks/(?=\d{15})"
        r"|office\.com/webhook(?:b2)?/|hooks\.zapier\.com/hooks/catch/|/bot(?=\d{6,12}:[\w-]{20}))"
        r"([\w/@:-]{10,})",
    ),
    _Format(SecretKind.VENDOR_KEY, (":AA",), r"\b\d{8,12}:AA[\w-]{32,}"),  # Telegram
    _Format(SecretKind.VENDOR_KEY, ("-us",), r"\b[a-f\d]{32}-us\d\d?\b"),  # Mailchimp
    _Format(SecretKind.VENDOR_KEY, ("Q~",), r"[\w~.-]{3}\dQ~[\w~.-]{31,}"),  # Microsoft Entra
    _Format(SecretKind.VENDOR_KEY, (".atlasv1.",), r"\b\w{14}\.atlasv1\.[\w=-]{60,}"),  # Terraform
]
_PATTERNS = [(f.kind, f.marks, lazy(f.pattern)) for f in _FORMATS]
_MARKS = list(dict.fromkeys(mark for f in _FORMATS for mark in f.marks))
_VENDOR_KEY = lazy(rf"\b(?=[\w.~/:+%-]{{14}})(?:{'|'.join(_VENDOR_KEYS.values())})")
_ASCII_VENDOR_KEY = lazy(_VENDOR_KEY.pattern, re.ASCII)
_LITERALS = Literals(_MARKS)
_ANY_MARK = lazy("|".join(map(re.escape, _MARKS)))

_SOLID = lazy(r"(?!0x|\d{4}-\d\d-\d\d|/|\w+://)[\w.~+/=%:!*$|-]{12,}", re.ASCII)
_RUN = lazy(r"(?!\d{7})[A-Za-z\d]{7}")
_WORDS = lazy(r"[A-Z]?[a-z]{3,}|^[A-Z]{5,}\d+")
_UNSPEAKABLE = lazy(r"[b-df-hj-np-tv-xz]{6}|(?:\d+[A-Za-z]+){3}")
_CODE = lazy(r"[A-Z\d_.-]{1,15}|[A-Za-z_. /-]+|[\d.,:TZ+-]+|0x\w+|[a-z]+(?:[_-][a-z]+)+\d?")


def is_jumbled(text: str) -> bool:
    """Whether a text could be a password, being no word, phrase, number or short code."""
    return len(text) >= 6 and " " not in text and (not _CODE.fullmatch(text) or is_opaque(text))


def is_opaque(text: str) -> bool:
    """Whether a text is long and random, and not words run together or a code like SHOP-41."""
    sample = text[:100]
    if not (_SOLID.fullmatch(text) and _RUN.search(sample)):
        return False
    # A short text in one case is an id.
    if len(text) < 16 and sample in (sample.lower(), sample.upper()):
        return False
    if sample == sample.upper():
        return bool(re.search(r"(?=[A-Z\d]*[A-Z]\d+[A-Z])[A-Z\d]{16}|\w{8}-\w{4}-.{22}", sample))
    in_words = sum(map(len, _WORDS.findall(sample)))
    return in_words < 0.6 * sum(map(str.isalnum, sample)) or bool(_UNSPEAKABLE.search(sample))


def _vendor_keys(text: str) -> Iterator[re.Match[str]]:
    if len(text) < 14:
        return iter(())
    return (_ASCII_VENDOR_KEY if text.isascii() else _VENDOR_KEY).finditer(text)


def marks(text: str) -> Iterator[int]:
    """A position within reach of each secret that `shaped` finds, and many more."""
    yield from (found.start() for found in _vendor_keys(text))
    yield from _LITERALS.positions(text)


def shaped(text: str) -> Iterator[Span]:
    for found in _vendor_keys(text):
        yield Span(*found.span(), SecretKind.VENDOR_KEY)
    # One search is quicker for a short text, and a search for each mark for a long one.
    if len(text) < 200 and not _ANY_MARK.search(text):
        return
    present = set(_LITERALS.within(text))
    for kind, own, pattern in _PATTERNS:
        for found in () if present.isdisjoint(own) else pattern.finditer(text):
            if pattern.pattern != _SCHEME or is_jumbled(found[1].rstrip(".=")):
                yield Span(*found.span(found.lastindex or 0), kind)
