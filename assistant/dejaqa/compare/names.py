"""What the name of a field suggests, by the conventions that APIs commonly follow."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from dejaqa.compare.patterns import lazy

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_WORD = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")

_ENTRY_KEY = lazy(
    rf"""-?\d+(?:\.\d+)?
    | .*{UUID}.*
    | \d{{4}}[-/](?:\d\d|W\d\d|Q\d).*
    | (?:.+@|v)?\d+\.\d+.*
    | (?:.*[-_:/])?(?=[a-f]*\d)[0-9a-f]{{8,}}
    | (?:.*[-_:/])?(?=[A-F]*\d)[0-9A-F]{{8,}}
    | [A-Za-z]+[-_:\#]\d{{4,}}
    | [A-Z]+-\d+
    | <personal:\w+:[\d-]+>
    | [^@\s]+@[^@\s]+\.\w+""",
    re.VERBOSE,
)
_MIXED_RUN = lazy(r"[A-Za-z0-9]{10,}$")

_IDENTITY = [
    {"id", "uuid", "guid", "uid", "pk", "oid"},
    {"key", "sku", "slug"},
    {"code", "name", "username", "login", "email", "url", "uri", "href", "path"},
]
_REFERENCES = {*_IDENTITY[0], "ids", "uuids", "ident", "identifier", "arn", "urn"}
_ENVELOPES = {
    *("", "data", "item", "items", "result", "results", "rows", "records", "entries", "list"),
    *("content", "value", "hits", "edges", "node", "nodes", "objects", "payload", "body"),
}
_QUANTITIES = {
    *("count", "total", "number", "num", "no", "n", "size", "quantity", "qty", "amount", "length"),
    *("position", "rank", "index", "seq", "sequence", "version", "revision", "page", "offset"),
}
_CREATION = {"created", "creation", "create", "inserted", "joined", "registered", "ctime"}
_START = {"start", "started", "startup", "boot", "booted", "since"}
_MODIFICATION = {"updated", "update", "modified", "changed", "edited", "mtime", "last", "seen"}
_HASHES = {"sha", "md", "hash", "checksum", "digest", "crc", "content"}
_INSTANCES = {
    "instance",
    "server",
    "hostname",
    "boot",
    "process",
    "container",
    "pod",
    "replica",
    "cluster",
}
_TRACES = {"request", "trace", "correlation", "span"}
_TAGS = {"type", "kind", "method", "typename", "object", "event", "op", "action", "variant"}
_POSITIONS = {"coordinates", "coords", "location", "position", "point", "center", "latlng", "bbox"}
_TROUBLES = {"error", "errors", "warning", "warnings", "exception"}
_MEASURED = {"took", "elapsed", "latency", "uptime", "rtt", "qtime"}
_WORK = {
    *("processing", "process", "response", "query", "execution", "exec", "render", "search"),
    *("request", "server", "eval", "evaluation", "compute", "generation", "cpu", "db", "up"),
}
_SMALL_UNITS = {"ms", "millis", "milliseconds", "us", "ns", "secs", "seconds"}
_SPAN = {"time", "runtime", "duration", *_SMALL_UNITS}
_FINE_UNITS = {"ns", "us", "nanos", "micros", "nanoseconds", "microseconds"}
_CONFIGURED = {
    *("max", "min", "limit", "timeout", "threshold", "budget", "target", "interval", "default"),
    *("ttl", "delay", "retention", "sla", "slo", "period", "window", "estimated", "expected"),
    *("days", "hours", "minutes", "weeks", "percent", "zone", "format", "unit"),
}


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """`accessToken`, `access_token` and `Access-Token` all give ("access", "token")."""
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=8192)
def bare(name: str) -> str:
    """The same in every naming style."""
    return re.sub("[-_ ]", "", name).casefold()


@lru_cache(maxsize=8192)
def style_of(name: str) -> str | None:
    styles = {
        "snake_case": r"[a-z][a-z\d]*(_[a-z\d]+)+",
        "kebab-case": r"[a-z][a-z\d]*(-[a-z\d]+)+",
        "camelCase": r"[a-z][a-z\d]*[A-Z][A-Za-z\d]*",
        "PascalCase": r"[A-Z]+[a-z][A-Za-z\d]*",
    }
    return next((style for style, form in styles.items() if re.fullmatch(form, name)), None)


@lru_cache(maxsize=8192)
def is_entry_key(name: str) -> bool:
    """Whether a key is an id, a date or a version, and so names a member of a map."""
    if len(name) <= 200 and _ENTRY_KEY.fullmatch(name):
        return True
    run = _MIXED_RUN.search(name[-64:])
    return bool(run and len(re.findall(r"\d+[A-Za-z]", run[0])) >= 3)


@lru_cache(maxsize=8192)
def identity_rank(name: str) -> int | None:
    """How likely a field is to identify a list member: 0 is the likeliest, None is not at all."""
    parts = words(name)
    for rank, names in enumerate(_IDENTITY):
        if parts and parts[-1] in names:
            return rank if len(parts) == 1 else rank + len(_IDENTITY)
    return None


@lru_cache(maxsize=8192)
def is_tag(name: str) -> bool:
    """Whether a field conventionally says which variant an object is."""
    return bool(_TAGS.intersection(words(name)[-1:]))


@lru_cache(maxsize=8192)
def is_timing(name: str) -> bool:
    """Whether a field reports how long the server worked, as opposed to a configured span."""
    parts = set(words(name))
    if parts & _CONFIGURED:
        return False
    is_fine_span = parts & _FINE_UNITS and parts & {"time", "duration"}
    return bool(parts & _MEASURED or is_fine_span or (parts & _WORK and parts & _SPAN))


@lru_cache(maxsize=8192)
def is_measured(name: str) -> bool:
    """Whether it can be nothing else. A `processing_time` may also be a promise of two days."""
    return is_timing(name) and not (_MEASURED | _SMALL_UNITS | _FINE_UNITS).isdisjoint(words(name))


@lru_cache(maxsize=8192)
def is_reference(name: str) -> bool:
    """Whether a field holds an id, its own record's or another's."""
    return bool(_REFERENCES.intersection(words(name)[-1:]))


@lru_cache(maxsize=8192)
def entity_of(name: str) -> str:
    """ "customer" for `customer_id`, `customers` and `billingCustomerIds`, and "" for `id`."""
    rest = [word for word in words(name) if word not in _REFERENCES]
    return re.sub(r"(ies|es|e|y|s)$", "", rest[-1]) if rest else ""


def is_link(name: str) -> bool:
    """Whether a field holds an id, though it may not say of what: `owner_id`, `created_by`."""
    return is_reference(name) or words(name)[-1:] == ("by",)


def is_quantity(name: str) -> bool:
    """Whether a number counts things, or says where one stands."""
    parts = words(name)
    return not _QUANTITIES.isdisjoint(parts) or (name.endswith("s") and not is_reference(name))


def is_envelope(name: str) -> bool:
    """Whether a field only wraps what the address names."""
    return name.lower() in _ENVELOPES


@lru_cache(maxsize=8192)
def is_creation(name: str) -> bool:
    return not _CREATION.isdisjoint(words(name))


@lru_cache(maxsize=8192)
def is_start(name: str) -> bool:
    return not _START.isdisjoint(words(name))


@lru_cache(maxsize=8192)
def is_modification(name: str) -> bool:
    return not _MODIFICATION.isdisjoint(words(name))


def is_hash(name: str) -> bool:
    return not _HASHES.isdisjoint(words(name))


def is_instance(name: str) -> bool:
    """Whether a field names the process or the machine that answered."""
    return _names_one_of(name, _INSTANCES)


@lru_cache(maxsize=8192)
def is_trace(name: str) -> bool:
    """Whether a field names one exchange."""
    return _names_one_of(name, _TRACES)


def _names_one_of(name: str, things: set[str]) -> bool:
    rest = [word for word in words(name) if word not in _REFERENCES and word != "name"]
    return bool(things.intersection(rest[-1:]))


def is_position(name: str) -> bool:
    """Whether a list of numbers under this name is a point, whose order is its meaning."""
    return bool(_POSITIONS.intersection(words(name)[-1:]))


def is_trouble(name: str) -> bool:
    """Whether a field is one that a healthy response does without."""
    return bool(_TROUBLES.intersection(words(name)[-1:]))


def is_process_id(name: str) -> bool:
    return words(name)[-1:] in (("pid",), ("ppid",)) or words(name)[-2:] == ("process", "id")


@lru_cache(maxsize=8192)
def is_span(name: str) -> bool:
    """Whether a field holds some length of time, which may be measured or may be data."""
    parts = set(words(name))
    return bool(parts & _SPAN) and not parts & _CONFIGURED


_FILLER = {"the", "was", "now", "and", "for", "present", "samples", "members", "with", "that"}


def word_features(text: str) -> set[str]:
    """Word stems, and for scripts without spaces, pairs of characters."""
    stems = {
        re.sub(r"(ing|ed|es|e|s)$", "", w) for w in words(text) if len(w) > 2 and w not in _FILLER
    }
    runs = re.findall(r"[^\x00-\x7f]+", text.lower())
    return stems | {run[at : at + 2] for run in runs for at in range(max(len(run) - 1, 1))}


def endpoint_of(method: str, url: str) -> str:
    """`GET /users/{id}` for /users/7 and /users/42 alike, on any host."""
    segments = urlsplit(url).path.split("/")
    return f"{method} " + (
        "/".join("{id}" if is_entry_key(unquote(s)) else s for s in segments) or "/"
    )
