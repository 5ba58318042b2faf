"""A server's insides in a body: stack traces, debug pages and the raw errors of a database."""

from __future__ import annotations

import html

from dejaqa.compare.names import words
from dejaqa.compare.patterns import Literals, lazy
from dejaqa.compare.values import Json, dump

TRACE, DEBUG_PAGE, SQL_ERROR = "a stack trace", "a debug page", "a raw database error"

_FILE = r"[^\s()]{1,300}"
# A text without one of the literal signs is not searched. A lone `main.go:12` is a log's, no frame.
_FORMS = [
    (TRACE, ("Traceback (",), r"Traceback \(most recent call last\)"),
    (TRACE, (", line ",), r'File "[^"\n]{1,300}", line \d+, in '),
    (TRACE, (".java:", ".kt:", ".scala:", ".groovy:"), r"\.[\w$<>]{1,99}\([\w$]+\.\w+:\d+\)"),
    (
        TRACE,
        (".js:", ".ts:", ".mjs:", ".cjs:", "node:"),
        rf"(?m)(?:^|\s\s)at (?:[^\n()]{{1,200}} \()?(?:{_FILE}\.[cm]?[jt]s|node:{_FILE}):\d+:\d+",
    ),
    (
        TRACE,
        (":line ", "at System.", "at Microsoft."),
        r"\) in [^\n]{1,300}\.(?:cs|vb|fs|cshtml):line \d"
        r"|\s\sat (?:System|Microsoft)\.[^\s(]{1,300}\(",
    ),
    (TRACE, (".go:",), rf"\.go:\d+ \+0x|\n\t{_FILE}\.go:\d+|goroutine \d+ \[running\]"),
    (TRACE, (".rb:",), r"\.rb:\d+:in [`']"),
    (TRACE, (".php",), rf"#\d+ {_FILE}\.php\(\d+\): | in /{_FILE}\.php(?: on line |:)\d"),
    (TRACE, ("backtrace:",), r"stack backtrace:\s+0: "),
    (DEBUG_PAGE, ("DEBUG = True",), r"because you have DEBUG = True"),
    (DEBUG_PAGE, ("__debugger__",), r"\?__debugger__=yes"),
    (DEBUG_PAGE, ("Exception caught",), r"Action Controller: Exception caught"),
    (DEBUG_PAGE, ("Whoops",), r"Whoops! There was an error|Whoops container"),
    (SQL_ERROR, ("SQL",), r"SQLSTATE\[\w{5}\]|an error in your SQL syntax;|\[SQL: [A-Z]{4}"),
    (SQL_ERROR, ("psycopg", "sqlite3."), r"\b(?:psycopg2?\.errors\.\w+|sqlite3\.\w+Error)[:)]"),
    (SQL_ERROR, ("SQLITE_", "ORA-"), r"\bSQLITE_(?:ERROR|CONSTRAINT\w*): |\bORA-\d{5}: "),
    (
        SQL_ERROR,
        ("constraint", "at or near"),
        r'violates [a-z -]{5,11} constraint "|[A-Z] constraint failed: \w+\.\w|error at or near "',
    ),
]
_PATTERNS = [(what, signs, lazy(pattern)) for what, signs, pattern in _FORMS]
_OF_FRAMES = ('race"', 'tack"', 'rames"')
_SIGNS = Literals([*(sign for _, signs, _ in _FORMS for sign in signs), *_OF_FRAMES])
_LIST_OF_FRAMES = lazy(r'(?:race|tack|rames)"\s*:\s*\[')
_SOURCE = lazy(r"\.(?:py|java|kt|scala|[cm]?[jt]s|cs|go|rb|php|rs|exs?)\b")
_LINE = lazy(r'(?i)line\w*":"?\d|\.\w+(?::|\(|",)\d')
_TAG = lazy(r"<(?!anonymous>|module>|init>)/?[a-z][^<>]{0,300}>")
_FRAMES = {"trace", "stack", "stacktrace", "backtrace", "traceback", "frames"}
_DEBUGGING = {"debug", "exception", "exc", "file", "filename", "line", "lineno", "sql", "locals"}


def may_hold_trace(body: str) -> bool:
    signs = set(_SIGNS.within(body))
    return bool(signs and (signs.difference(_OF_FRAMES) or _LIST_OF_FRAMES.search(body)))


def trace_in(text: str) -> str | None:
    """Which of them a text holds."""
    signs = set(_SIGNS.within(text))
    suspects = [form for form in _PATTERNS if not signs.isdisjoint(form[1])] if signs else []
    readings = [text]
    if suspects and ("<" in text or "&" in text):
        plain = _TAG.sub("", text.replace("<br>", "\n"))
        readings.append(html.unescape(plain).replace("\xa0", " "))
    return next((what for what, _, form in suspects if any(map(form.search, readings))), None)


def is_frames(name: str, members: list[Json]) -> bool:
    """Whether a list is a stack, one frame a member."""
    if _FRAMES.intersection(words(name)[-1:]):
        written = dump(members[:5])
        if _SOURCE.search(written) and _LINE.search(written):
            return True
    lines = members[:20]
    return len(lines) > 1 and len(lines) <= 2 * sum(
        isinstance(line, str) and trace_in(line) == TRACE for line in lines
    )


def is_debugging(name: str) -> bool:
    """Whether a field by this name comes and goes with a trace."""
    return not (_DEBUGGING | _FRAMES).isdisjoint(words(name))
