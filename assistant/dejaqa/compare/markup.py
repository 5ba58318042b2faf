"""XML as the JSON value that is compared in its place."""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element, XMLPullParser, fromstring

from dejaqa.compare.patterns import lazy
from dejaqa.compare.values import Json, QName, too_deep
from dejaqa.limits import max_depth

# Feeds, sitemaps and SOAP arrays repeat these under a parent that is no plural of them.
_MEMBERS = frozenset({"item", "entry", "member", "row", "element", "li"})
_Path = tuple[str, ...]
_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_QUALIFIED = lazy(r"\s*(?:([^\W\d][\w.-]*):)?([^\W\d][\w.-]*(?:\[[\d,]*\])*)\s*")


def parse_xml(text: str) -> Json:
    """Raises `ParseError`. Prefixes, attribute order, comments and indentation are no data."""
    # Expat fetches no external entity.
    root = _with_qualified_values(text) if "xmlns:" in text else fromstring(text)
    repeated: set[_Path] = set()
    _find_repeated(root, (), repeated, max_depth() // 2)
    return {_name(root.tag): _value(root, (), repeated, "")}


def _with_qualified_values(text: str) -> Element:
    parser: Any = XMLPullParser(("start-ns", "start", "end"))
    parser.feed(text)
    parser.close()
    scopes, declared = [dict[str, str]()], dict[str, str]()
    for event, found in parser.read_events():
        if event == "start-ns":
            declared[found[0]] = found[1]
        elif event == "start":
            scopes.append(scopes[-1] | declared if declared else scopes[-1])
            declared = {}
        else:
            scope = scopes.pop()
            found.text = found.text and _qualified(found.text, scope)
            for tag, value in found.items():
                found.set(tag, _qualified(value, scope, tag == _TYPE))
    root: Element = found
    return root


def _qualified(value: str, scope: dict[str, str], is_type: bool = False) -> str:
    """A word with no prefix is a name only where the standard says so."""
    found = (is_type or ":" in value) and _QUALIFIED.fullmatch(value)
    if not found or (namespace := scope.get(found[1] or "")) is None:
        return value
    name = QName(value.strip())
    name.expanded = f"{{{namespace}}}{found[2]}"
    return name


@lru_cache(maxsize=1024)
def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _find_repeated(element: Element, path: _Path, repeated: set[_Path], levels: int) -> None:
    """What is a list anywhere in the document is a list everywhere, even with one member."""
    if not levels:
        raise too_deep()
    names = [_name(child.tag) for child in element]
    parent, is_once = _name(element.tag), len(set(names)) == len(names)
    for name, times in (dict.fromkeys(names, 1) if is_once else Counter(names)).items():
        if times > 1 or _is_member(name, parent):
            repeated.add((*path, name))
    for name, child in zip(names, element, strict=True):
        if len(child) or levels == 1:
            _find_repeated(child, (*path, name), repeated, levels - 1)


@lru_cache(maxsize=1024)
def _is_member(name: str, parent: str) -> bool:
    word = name.lower()
    plurals = (f"{word}s", f"{word}es", f"{word[:-1]}ies", f"{word}list", f"{word}set")
    return word in _MEMBERS or parent.lower().replace("_", "").replace("-", "") in plurals


def _value(element: Element, path: _Path, repeated: set[_Path], inherited: str) -> Json:
    namespace = element.tag[1:].rpartition("}")[0]
    fields: dict[str, Json] = {"@xmlns": namespace} if namespace != inherited else {}
    for tag, value in sorted(element.items()):
        fields[f"@{tag if f'@{_name(tag)}' in fields else _name(tag)}"] = value
    for child in element:
        name = _name(child.tag)
        found = _value(child, (*path, name), repeated, namespace)
        if isinstance(members := fields.get(name), list):
            members.append(found)
        else:
            fields[name] = [found] if (*path, name) in repeated else found
    text = (element.text or "").strip()
    if len(element):
        text = " ".join(filter(None, [text, *((child.tail or "").strip() for child in element)]))
    if isinstance(element.text, QName) and element.text == text:
        text = element.text
    return fields | ({"#text": text} if text else {}) if fields else text
