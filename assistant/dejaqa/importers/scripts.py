"""The idioms of Postman and JetBrains scripts that a suite can say: captures and expectations."""

from __future__ import annotations

import re
from typing import Any

from dejaqa.compare.headers.paths import HEADER
from dejaqa.compare.values import Number, field_path
from dejaqa.importers.documents import json_in
from dejaqa.importers.draft import Call
from dejaqa.importers.javascript import STRING, Statement, statements, string_value, terms
from dejaqa.importers.messages import is_header_name
from dejaqa.importers.slots import slot, variable_name
from dejaqa.suite.fields import COOKIE
from dejaqa.suite.templates import literal

_STORE = r"(?:pm\.(?:environment|collectionVariables|globals|variables)|client\.global|request\.variables)"  # noqa: E501
_NAME = r"[A-Za-z_$][\w$]*"


def _pattern(source: str) -> re.Pattern[str]:
    """A space stands for any white space, or none."""
    return re.compile(source.replace(" ", r"\s*"), re.DOTALL)


_SET = _pattern(rf"(?:{_STORE}\.set|postman\.set\w+Variable)\( ({STRING}) , (.+?) \)")
_GET = _pattern(rf"(?:{_STORE}\.get|postman\.get\w+Variable)\( ({STRING}) \)")
_REPLACE_IN = _pattern(rf"{_STORE}\.replaceIn\( ({STRING}) \)")
_ALIAS = _pattern(rf"(?:(?:var|let|const)\s+)?({_NAME}) =(?!=) (.+)")
_DESTRUCTURING = _pattern(r"(?:var|let|const) \{([\w$\s,:]+)\} = (.+)")
_AS_TEXT = _pattern(r"(?:String|JSON\.stringify)\((.+)\)|(.+)\.toString\(\)")
_BODY = _pattern(
    r"pm\.response\.json\(\)|response\.body\b"
    r"|JSON\.parse\( (?:responseBody|pm\.response\.text\(\)) \)"
)
_WHOLE_BODY = ("responseBody", "pm.response.text()")
_HEADER = _pattern(
    r"(?:pm\.response\.headers\.get|postman\.getResponseHeader|response\.headers\.valueOf)"
    rf"\( ({STRING}) \)"
)
_COOKIE = _pattern(
    rf"(?:pm\.(?:response\.)?cookies\.get|postman\.getResponseCookie)\( ({STRING}) \)(?:\.value)?"
)
_STEP = _pattern(rf" \??\.({_NAME})|(?:\?\.)?\[ (?:(\d+)|({STRING})) \]")
_EQUALS = r"\.to(?:\.be|\.deep)?\.(?:eql|eq|equals?)"
_STATUS = _pattern(
    r"pm\.response\.to\.have\.status\( (\d{3}) \)"
    rf"|pm\.expect\(pm\.response\.code\)(?:{_EQUALS}|\.to\.be\.oneOf)\( \[?([\d,\s]+)\]? \)"
    r"|tests\[.*\] = responseCode\.code ===? (\d{3})"
    rf"|client\.assert\( response\.status ===? (\d{{3}}) (?:, (?:{STRING}) )?\)"
)
_VALUE = _pattern(
    rf"pm\.expect\((.+)\){_EQUALS}\((.+)\)"
    rf"|client\.assert\((.+?)===((?: (?:{STRING}) )|[^,]+)(?:, (?:{STRING}) )?\)"
)
_HARMLESS = re.compile(r"(console\.\w+|client\.log)\(|(var|let)\s+\w+$|catch\b")
_GENERATED = {"new Date().toISOString()": slot("$isoTimestamp"), "Date.now()": "{{$timestamp}}000"}


def read_script(call: Call, script: str, is_before: bool) -> None:
    reader = _Script(call, is_before)
    lines = [f"line {s.line}" for s in statements(script) if not reader.carries(s)]
    if lines:
        kind = "pre-request" if is_before else "test"
        call.note(f"Part of a {kind} script is not carried over", *lines)


class _Script:
    def __init__(self, call: Call, is_before: bool) -> None:
        self._call = call
        self._is_before = is_before
        self._assigned = call.before if is_before else call.after
        self._sources: dict[str, str] = {}
        self._templates: dict[str, str] = {}

    def carries(self, statement: Statement) -> bool:
        code = statement.code
        if found := _SET.fullmatch(code):
            name = variable_name(string_value(found[1]) or "")
            if statement.deferred or not self._set(name, found[2], statement.guarded):
                self._call.note(f"A script computes {slot(name)}, which dejaqa cannot do")
                return False
            return True
        if _HARMLESS.match(code):
            return True
        if statement.deferred:
            return False
        return self._declare(code) or (not statement.guarded and self._expect(code))

    def _declare(self, code: str) -> bool:
        if (found := _DESTRUCTURING.fullmatch(code)) and (parent := self._source(found[2])):
            for key, _, alias in (part.partition(":") for part in found[1].split(",")):
                self._sources[(alias or key).strip()] = field_path(parent, key.strip())
            return True
        if not (found := _ALIAS.fullmatch(code)):
            return False
        name, source, template = found[1], self._source(found[2]), self._template(found[2])
        for known, value in ((self._sources, source), (self._templates, template)):
            known.pop(name, None)
            known.update({} if value is None else {name: value})
        return source is not None or template is not None

    def _source(self, code: str) -> str | None:
        """The place in the response that an expression reads."""
        code = code.strip()
        if self._is_before:
            return None
        if wrapped := _AS_TEXT.fullmatch(code):
            return self._source(wrapped[1] or wrapped[2])
        for pattern, prefix in ((_HEADER, HEADER), (_COOKIE, COOKIE)):
            if (found := pattern.fullmatch(code)) and is_header_name(found[1][1:-1]):
                return prefix + found[1][1:-1]
        if code in _WHOLE_BODY:
            return "$"
        root = _BODY.match(code) or re.match(_NAME, code)
        path = root and ("$" if root.re is _BODY else self._sources.get(root[0]))
        rest = code[root.end() :] if root else ""
        while path and path[0] == "$" and (step := _STEP.match(rest)) and step[1] != "length":
            name = step[1] or string_value(step[3] or "") or ""
            path = f"{path}[{int(step[2])}]" if step[2] else field_path(path, name)
            rest = rest[step.end() :]
        return None if rest else path

    def _template(self, code: str) -> str | None:
        """The value of an expression that needs no response."""
        code = code.strip()
        if found := _GET.fullmatch(code):
            return slot(variable_name(found[1][1:-1]))
        if found := _REPLACE_IN.fullmatch(code):
            return string_value(found[1])
        if re.fullmatch(r"-?\d+(\.\d+)?|true|false", code):
            return code
        value = string_value(code)
        return self._templates.get(code, _GENERATED.get(code)) if value is None else value

    def _set(self, name: str, code: str, is_guarded: bool) -> bool:
        if source := self._source(code):
            self._call.captures[name] = source
            self._assigned.pop(name, None)
            return True
        parts: list[str | None] = []
        captures: dict[str, str] = {}
        listed = terms(code)
        for term in listed:
            if source := self._source(term):
                captures[part := f"{name}_part{len(captures) + 1}"] = source
            parts.append(slot(part) if source else self._template(term))
        # Without a string among its terms, `+` may well add numbers.
        is_text = len(listed) == 1 or any(string_value(term) is not None for term in listed)
        if None in parts or not is_text or (is_guarded and not captures):
            return False
        self._call.captures |= captures
        self._assigned[name] = "".join(filter(None, parts))
        return True

    def _expect(self, code: str) -> bool:
        found = _STATUS.fullmatch("pm.response.to.have.status(200)" if _is_ok(code) else code)
        if found and (codes := re.findall(r"\b[1-5]\d\d\b", "".join(filter(None, found.groups())))):
            self._expectations()["status"] = [Number(status) for status in codes]
            return True
        if not (found := _VALUE.fullmatch(code)):
            return False
        actual, written = (part.strip() for part in found.groups() if part)
        source, string = self._source(actual), string_value(written)
        expected = json_in(f"[{written}]") if string is None else [literal(string)]
        if not source or source == "$" or not expected or _AS_TEXT.fullmatch(actual):
            return False
        self._expectations().setdefault("values", {})[source] = expected[0]
        return True

    def _expectations(self) -> Any:
        return self._call.sent.setdefault("expect", {})


def _is_ok(code: str) -> bool:
    return code == "pm.response.to.be.ok"
