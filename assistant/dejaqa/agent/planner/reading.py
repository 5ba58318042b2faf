"""Reading a question: its pasted body, addresses, times and names, and the words that are left."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dejaqa.agent.vocabulary import EVERYDAY, stems
from dejaqa.compare.names import words
from dejaqa.queries.periods import MONTHS, PERIOD, WEEKDAYS
from dejaqa_tools.context import Catalog

_CONTRACTIONS = {
    r"\bcan'?t\b|\bcannot\b": "can not",
    r"\bwon't\b": "will not",
    r"\b(is|are|was|were|do|does|did|has|have|had|should|would|could)n'?t\b": r"\1 not",
    r"\b(what|that|there|how|where|who|when|everything|anything)'?s\b|\b(it)'s\b": r"\1\2 is",
    r"\blet'?s\b": "let us",
    r"'(?:s|re|ve|d|ll|m)\b": "",
    r"\bw/": "with ",
    r"\bre-(?=[a-z])": "re",
}
_SHORTHANDS = {
    "u": "you",
    "r": "are",
    "wat": "what",
    "wht": "what",
    "teh": "the",
    "rn": "now",
    "atm": "now",
}
_SHORTHANDS |= {"yday": "yesterday", "tues": "tuesday", "thurs": "thursday", "wed": "wednesday"}
_ADDRESS = re.compile(
    r"(?:\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)\b(?: (?:a |an |request |call |to |on )*))?"
    r"(?<![\w/])(https?://[^\s`\"']+|/[\w{~%-][^\s`\"']*)",
    re.IGNORECASE,
)
_JSON_PATH = re.compile(r"\$(?:\.\.?[\w*]+|(?:\.\.)?\[[^\]]*\])+")
_TOKEN = re.compile(r"<\w+>|\w+(?:[.-]\w+)*")
USUAL_ENVIRONMENTS = {
    "staging",
    "stage",
    "production",
    "prod",
    "dev",
    "development",
    "qa",
    "uat",
    "preprod",
    "sandbox",
}
_TIME_WORDS = {*WEEKDAYS, *MONTHS, "yesterday", "overnight"}


@dataclass
class Question:
    """`text` is in lower case and spelling-corrected, with a <placeholder> for each thing found."""

    original: str
    text: str = ""
    body: str | None = None
    method: str | None = None
    address: str | None = None
    times: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)
    suites: list[str] = field(default_factory=list)
    environments: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    # Everyday words, and names of requests, that are also names of fields.
    weak_fields: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)

    def says(self, pattern: str) -> bool:
        return bool(re.search(rf"(?<![\w<])(?:{pattern})(?!\w)", self.text))


def _take_body(question: Question, text: str) -> str:
    if fenced := re.search(r"```(?:json)?(.+?)```", text, re.DOTALL):
        question.body = fenced[1].strip()
        return text.replace(fenced[0], " <body> ")
    start = re.search(r"""\{\s*["'}]|(?<![\w\]])\[\s*[\[{"\d]""", text)
    if not start:
        return text
    try:
        end = json.JSONDecoder().raw_decode(text, start.start())[1]
    except (ValueError, RecursionError):
        end = len(text)
    question.body = text[start.start() : end]
    return f"{text[: start.start()]} <body> {text[end:]}"


def _take_addresses(question: Question, text: str, catalog: Catalog) -> str:
    def path(found: re.Match[str]) -> str:
        question.fields.append(found[0])
        return " <field> "

    def address(found: re.Match[str]) -> str:
        question.method = found[1] and found[1].upper()
        question.address = found[2].rstrip("?.,!;:)")
        name = (
            catalog.paths.get(question.address) or f"{question.method or 'GET'} {question.address}"
        )
        if name in catalog.requests:
            question.requests.append(name)
        return " <address> "

    return _ADDRESS.sub(address, _JSON_PATH.sub(path, text), count=1)


class Reader:
    """`keywords` are the words that intents look for, so that a typo in one can be mended."""

    def __init__(self, catalog: Catalog, keywords: frozenset[str]) -> None:
        self._catalog = catalog
        self._plain = EVERYDAY | keywords | _TIME_WORDS
        self._names: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        kinds = {
            "request": [*catalog.requests, *catalog.groups],
            "env": catalog.environments,
            "suite": catalog.suites,
            "field": catalog.fields,
        }
        for kind, names in kinds.items():
            for name in names:
                for spelling in dict.fromkeys([(name.lower(),), words(name)]):
                    self._names.setdefault(spelling, []).append((kind, name))
        self._single = {spelling[0] for spelling in self._names if len(spelling) == 1}

    def read(self, original: str) -> Question:
        question = Question(original)
        text = _take_body(question, original)
        text = re.sub("[‘’]", "'", re.sub("[“”]", '"', text))
        text = _take_addresses(question, text, self._catalog).lower()
        for pattern, replacement in _CONTRACTIONS.items():
            text = re.sub(pattern, replacement, text)
        text = re.sub(
            r"(?<![\w<])[a-z_]+(?![\w>])", lambda found: self._mend(found[0], question), text
        )
        text = PERIOD.sub(lambda found: self._take_time(found[0], question), " ".join(text.split()))
        question.text = " ".join(self._name_things(_TOKEN.findall(text), question))
        groups = self._catalog.groups
        question.requests = [one for name in question.requests for one in groups.get(name, [name])]
        return question

    def _take_time(self, spoken: str, question: Question) -> str:
        if spoken == "now":
            return spoken
        question.times.append(spoken)
        return " <run> " if spoken.startswith("run ") else " <time> "

    def _mend(self, word: str, question: Question) -> str:
        if word in self._plain or word in self._single or any(word in name for name in self._names):
            return word
        if stems(word) & EVERYDAY and not stems(word) & self._single:
            return word
        if word in _SHORTHANDS:
            return _SHORTHANDS[word]
        for form in (f"{word}s", word.removesuffix("s"), word.removesuffix("es")):
            if form in self._single:
                return form
        if len(word) < 4 or word in USUAL_ENVIRONMENTS:
            return word
        for known, slips in ((self._single, 1 if len(word) < 8 else 2), (self._plain, 1)):
            # A slip seldom hits the first letter, and "store" must not become "score" too lightly.
            alike = sorted(
                other for other in known if other[0] == word[0] or sorted(other) == sorted(word)
            )
            if found := process.extractOne(word, alike, scorer=OSA.distance, score_cutoff=slips):
                if known is self._single:
                    question.corrections[word] = found[0]
                return str(found[0])
        return word

    def _name_things(self, tokens: list[str], question: Question) -> list[str]:
        marked, at = [], 0
        while at < len(tokens):
            size = next(
                (
                    n
                    for n in range(5, 1, -1)
                    if tuple(tokens[at : at + n]) in self._names and at + n <= len(tokens)
                ),
                1,
            )
            is_field = "field" in tokens[at + size : at + size + 1] + tokens[max(at - 1, 0) : at]
            marked.append(self._name_one(tuple(tokens[at : at + size]), is_field, question))
            at += size
        return marked

    def _name_one(self, spelling: tuple[str, ...], is_field: bool, question: Question) -> str:
        word = " ".join(spelling)
        meanings = dict(
            reversed(
                self._names.get(spelling) or self._names.get(words(word), [])
                if word[0] != "<"
                else []
            )
        )
        if "field" in meanings and is_field and word not in ("the", "that", "this", "field"):
            meanings = {"field": meanings["field"]}
        elif "field" in meanings and (len(meanings) > 1 or word in self._plain):
            question.weak_fields.append(meanings.pop("field"))
        if not meanings and word in USUAL_ENVIRONMENTS:
            known = [name for name in self._catalog.environments if name.lower()[:4] == word[:4]]
            meanings = {"env": known[0] if len(known) == 1 else word}
        if not meanings and "." in word and word.rpartition(".")[2] in self._single:
            meanings = {"field": word}
        lists = {
            "request": question.requests,
            "env": question.environments,
            "suite": question.suites,
            "field": question.fields,
        }
        for kind, found in lists.items():
            if kind in meanings:
                found += [] if meanings[kind] in found else [meanings[kind]]
                return f"<{kind}>"
        if word[0] != "<" and not stems(word) & self._plain and not word.endswith("ly"):
            question.unknown.append(word)
        return word
