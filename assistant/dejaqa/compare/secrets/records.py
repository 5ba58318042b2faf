"""Secrets in the structure that a text writes out: tags, braces and YAML, whole or cut short."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from dejaqa.compare.patterns import lazy
from dejaqa.compare.secrets.formats import SecretKind, Span, is_jumbled
from dejaqa.compare.secrets.names import HINT, Names, is_header

QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.|'')*+'"""
NUMBER = lazy(r"-?\d+(?:\.\d+)?")
# What stands for a value, or for none.
NO_VALUE = lazy(r"(?i:null|none|nil|true|false|undefined)|~|\[\s*\]|\{\s*\}|\$\w+|\$\{.*|")
_MESSAGE = lazy(
    r"(?i)\b(?:is|are|was|has|must|should|can|cannot|may|not|no|too|the|your|an?|of|to|for|or"
    r"|required|invalid|missing|expired|incorrect|wrong|failed|denied|please)\s|\.$"
    r"|\b(?:required|invalid|missing|expired|incorrect|failed|denied|error)$"
)
# Under a secret's name these describe it, as in a schema or a policy.
_DESCRIBING = {
    *("type", "format", "description", "title", "name", "in", "scheme", "$ref", "required"),
    *("pattern", "label", "placeholder", "file", "path", "provider", "enabled"),
}

_TAG = lazy(r"""<([A-Za-z][\w:.-]*+)\s[^<>"'=]*+=[^<>"']*+(?:(?:"[^"]*+"|'[^']*+')[^<>"']*+)*+>""")
_ATTRIBUTE = lazy(r"""(?<![\w.-])([\w.-]++)\s*+=\s*+("[^"]*"|'[^']*'|[^\s"'>]+)""")
_CONTENT = r"\s*+(?:<!\[CDATA\[((?:(?!\]\]>|<!\[).)++)\]\]>\s*+|([^<]++))</"
CONTENT = lazy(_CONTENT, re.DOTALL)
_HELD = lazy(rf"(?:\s*+<value>)?{_CONTENT}", re.DOTALL)
_SHOWN = {"a", "button", "label", "select", "option", "div", "span", "form", "input", "meta"}
_SIBLINGS = lazy(
    r"<(?:\w+:)?(key|name|t[dh]|dt)\b[^<>]{0,200}>([^<>]{2,80})</[\w:]+>\s*+"
    r"<(?:\w+:)?(string|data|integer|array|dict|value|td|dd)\b[^<>]{0,200}>(?:<(?:pre|code)>)?",
    re.IGNORECASE,
)
_MEMBER = lazy(
    r"\s*+(?:<key>([^<]*+)</key>\s*+)?(?:<(?:string|data|integer)>([^<]*+)</\w+>|<\w+/>)"
)

_BRACES = lazy(rf"""\{{(?:[^{{}}"'\\]++|{QUOTED})*+(?:\}}|\Z)""")
_FIELD = lazy(
    rf"""(?<![\w.-])([\w.-]++)["']?\s*+(?:=>|[:=])\s*+\[?\s*+({QUOTED}|[^\s,"'{{}}\[\]]+)"""
)
_ITEM = lazy(rf"""({QUOTED}|(?:[^\s,:="'{{}}\[\]\\]|\\.)++)(\s*+(?:=>|[:=]))?|[{{}}\[\]]""")

_LINE = lazy(
    r"""^(?P<lead>[ \t]*+(?P<dash>(?:-[ ]++)++)?)"""
    r"""(?:["']?(?P<name>[\w$./-]++(?:[ ][\w-]++){0,2}?)["']?[ ]?:(?=\s|\Z)|(?(dash)|(?!)))"""
    r"""[ \t]*+(?:!![a-z]+[ ]+)?"""
    rf"""(?P<value>{QUOTED}|(?!\#)(?:(?![ \t]\#|</|<br)[^\r\n])*+|).*""",
    re.MULTILINE,
)
_NEXT_LINE = lazy(r"\s*\n([ \t]*+)(\S(?:.*\S)?)")
_BETWEEN = lazy(r"(?:\s++|#.*+)*+")


def is_message(text: str) -> bool:
    """Whether several words after a secret's name speak of it, and are no passphrase."""
    return " " in text and bool(_MESSAGE.search(text))


def unquoted(text: str, start: int, end: int) -> tuple[int, int]:
    is_quoted = end - start >= 2 and text[start] == text[end - 1] and text[start] in "\"'"
    return (start + 1, end - 1) if is_quoted else (start, end)


def _labelled(
    text: str, places: dict[str, tuple[int, int]], names: Names, is_form: bool = False
) -> Iterator[Span]:
    fields = {name: text[start:end] for name, (start, end) in places.items()}
    for name in sorted(names.beside(fields, is_form) & fields.keys()):
        if not NO_VALUE.fullmatch(fields[name]):
            yield Span(*places[name], SecretKind.NAMED)


def in_tags(text: str, lowered: str, names: Names) -> Iterator[Span]:
    """`<input value="..." name="csrf">` and `<entry key="password">...</entry>`."""
    for tag in _TAG.finditer(text):
        if not HINT.search(lowered, *tag.span()):
            continue
        places = {
            f"@{found[1].lower()}": unquoted(text, *found.span(2))
            for found in _ATTRIBUTE.finditer(text, *tag.span())
        }
        is_holder = tag[1].lower() not in _SHOWN and ("@key" in places or "@name" in places)
        if is_holder and not tag[0].endswith("/>") and (inner := _HELD.match(text, tag.end())):
            places["#text"] = inner.span(inner.lastindex or 0)
        yield from _labelled(text, places, names, tag[1].lower() == "input")


def in_siblings(text: str, names: Names) -> Iterator[Span]:
    """An element that names the next: a property list, or a row of a table."""
    for found in _SIBLINGS.finditer(text):
        name, holder, at = found[2].strip(), found[3].lower(), found.end()
        is_outer = holder in ("array", "dict") and (names.is_secret(name) or names.is_mixed(name))
        while is_outer and (member := _MEMBER.match(text, at)):
            if _is_within(name, member[1] or "", member[2] or "", holder == "array", names):
                yield Span(*member.span(2), SecretKind.NAMED)
            at = member.end()
        if holder not in ("array", "dict") and (inner := CONTENT.match(text, at)):
            value = inner[inner.lastindex or 0].rstrip()
            start = inner.start(inner.lastindex or 0)
            if names.holds(name, value) and (holder not in ("td", "dd") or is_jumbled(value)):
                yield Span(start, start + len(value), SecretKind.NAMED)


def in_braces(text: str, lowered: str, names: Names) -> Iterator[Span]:
    """`{"Key": "password", "Value": "..."}`, as JSON, JavaScript, Python or YAML writes it."""
    for record in _BRACES.finditer(text):
        if HINT.search(lowered, *record.span()):
            fields = list(_FIELD.finditer(text, *record.span()))
            bare = {f.start(2) for f in fields if NUMBER.fullmatch(f[2])}
            places = {f[1]: unquoted(text, *f.span(2)) for f in fields}
            for span in _labelled(text, places, names):
                yield span._replace(is_number=span.start in bare)


def _is_within(outer: str, name: str, value: str, is_listed: bool, names: Names) -> bool:
    if NO_VALUE.fullmatch(value) or (name and NUMBER.fullmatch(value) and len(value) < 6):
        return False
    if names.is_mixed(outer):
        return names.holds_within(outer, name, value, is_listed)
    return not (
        name in _DESCRIBING or names.is_exempt(name) or ("\n" not in value and is_message(value))
    )


def in_brackets(
    text: str, start: int, outer: str, takes_bare: bool, names: Names
) -> tuple[list[Span], int]:
    """The secrets in a list or an object under a secret's name, and where it ends."""
    spans, name, opened = [], "", list[tuple[str, str]]()
    for item in _ITEM.finditer(text, start):
        if item[1]:
            place = unquoted(text, *item.span(1))
            value, is_bare = text[slice(*place)], place == item.span(1)
            is_number = is_bare and bool(NUMBER.fullmatch(value))
            own, is_listed = name or opened[-1][1], opened[0][0] == "["
            is_value = not item[2] and (takes_bare or is_number or not is_bare)
            if is_value and _is_within(outer, own, value, is_listed, names):
                spans.append(Span(*place, SecretKind.NAMED, is_number))
            name = value if item[2] else ""
        elif item[0] in "[{":
            opened.append((item[0], name))
            name = ""
        else:
            opened.pop()
            if not opened:
                return spans, item.end()
    return spans, len(text)


@dataclass
class _Mapping:
    """`outer` is the secret's name that it stands under, and `opened` its latest bare name."""

    column: int
    outer: str = ""
    is_listed: bool = False
    opened: str = ""
    places: dict[str, tuple[int, int]] = field(default_factory=dict)
    below: dict[str, _Mapping] = field(default_factory=dict)


def in_yaml(text: str, names: Names) -> Iterator[Span]:
    """Line by line, since YAML comes amid other text, as a template, and cut short."""
    stack, mappings, at = list[_Mapping](), list[_Mapping](), 0
    while line := _LINE.search(text, at):
        column, name = len(line["lead"]), line["name"] or ""
        if not _BETWEEN.fullmatch(text, at, line.start()):
            stack.clear()
        while stack and stack[-1].column >= column + (not line["dash"]):
            stack.pop()
        if not stack or stack[-1].column < column:
            stack.append(_nested(stack[-1] if stack else None, line, names))
            mappings.append(stack[-1])
        mapping, at = stack[-1], line.end()
        start, end = unquoted(text, *line.span("value"))
        is_quoted, value = start != line.start("value"), text[start:end].rstrip()
        end = start + len(value)
        mapping.opened = "" if value or is_quoted else name
        is_named = names.holds(name, value) and (" " not in name or is_jumbled(value))
        if is_named or mapping.outer or name.lower() == "value":
            start, end = (start, end) if is_quoted else _scalar(text, line, start, end)
            at = max(at, end)
        mapping.places[name] = start, end
        if start == end or (not is_quoted and _is_left(name, text[start:end])):
            continue
        if is_named or (
            mapping.outer
            and _is_within(mapping.outer, name, text[start:end], mapping.is_listed, names)
        ):
            yield Span(start, end, SecretKind.NAMED)
    for mapping in (mapping for mapping in mappings if len(mapping.places) > 1):
        yield from _labelled(text, mapping.places, names)
        fields = {name: text[start:end] for name, (start, end) in mapping.places.items()}
        for name in sorted(names.beside(fields) & mapping.below.keys()):
            yield from (Span(*p, SecretKind.NAMED) for p in mapping.below[name].places.values())


def _nested(parent: _Mapping | None, line: re.Match[str], names: Names) -> _Mapping:
    mapping = _Mapping(len(line["lead"]), is_listed=bool(line["dash"]))
    if parent and parent.opened:
        is_outer = names.is_secret(parent.opened) or names.is_mixed(parent.opened)
        inherited = "" if names.is_mixed(parent.outer) else parent.outer
        mapping.outer = inherited or (parent.opened if is_outer else "")
        parent.below[parent.opened] = mapping
    return mapping


def _is_left(name: str, value: str) -> bool:
    """What is no secret, or is one in part, which the rules for brackets and headers then find."""
    first = value[:200].partition("\n")[0].rstrip()
    is_line = is_header(name) and " " in first
    is_flow = value[0] in "[{" and ("\n" not in value or '"' in value[:200])
    # A field of GraphQL, or a function.
    is_code = first.endswith((") {", "){", "("))
    return is_line or is_flow or is_code or bool(NO_VALUE.fullmatch(value)) or is_message(first)


def _scalar(text: str, line: re.Match[str], start: int, end: int) -> tuple[int, int]:
    """With the lines that are indented under it, as a block's are."""
    at, column = line.end(), len(line["lead"]) - (0 if line["name"] else 2)
    while (below := _NEXT_LINE.match(text, at)) and len(below[1]) > column:
        if start == end:
            if below[2][0] in "#<" or _LINE.match(text, below.start(1)):
                break
            start = below.start(2)
        at = end = below.end()
    return start, end
