"""The product's own manual, searched by section with SQLite's full-text index."""

from __future__ import annotations

import math
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dejaqa.wording import count
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence
from dejaqa_tools.facts import Fact

# In a wheel, and in a checkout.
_FOLDERS = (Path(__file__).parent / "docs", Path(__file__).parents[2] / "docs")
# Its links say in a newcomer's words what each section is for.
_INDEX = "index.md"
_LINK = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
_COMMENT = re.compile(r"^<!--.*-->\n", re.MULTILINE)
_ROOM = 880
_MOST_WORDS = 40
# The weight of a section that the index names for no task, such as one of measurements.
_ASIDE = 0.7
_TIP = 1.5
_FILLER = re.compile(
    r"how|do|does|did|can|could|should|would|will|i|we|you|my|our|your|me|us|it|its|a|an|the|this"
    r"|that|these|those|is|are|was|be|to|of|in|on|at|for|from|with|by|into|and|or|so|if|what|which"
    r"|where|when|why|there|have|has|get|make|use|want|need|way|please|mean|dejaqa|s|t|not|no|all|every|some"
    r"|up|out|as|they|too|many|two|same|instead|keep|keeps|sure|just|like|now|am|re|ve|don|isn|aren"
    r"|flag|option|command|setting|yaml|config|syntax|goes|whats|lot|got|already|without|possible"
)
_BLOCK = re.compile(r"^```.*?^```$|^#+ [^\n]*|(?:^(?!```|#+ )[^\n]+\n?)+", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Section:
    page: str
    title: str
    heading: str
    blocks: list[str]
    # Those lines of the index that link to it, each as a task and its short answer.
    tips: list[tuple[str, str]]

    @property
    def tasks(self) -> str:
        return " ".join(task for task, _ in self.tips)

    @property
    def name(self) -> str:
        return f"{self.page}: {self.heading}"

    @property
    def text(self) -> str:
        return "\n\n".join(self.blocks)

    def passages(self) -> Iterator[str]:
        """Examples and paragraphs whole, and tables and lists by the row."""
        for block in self.blocks:
            if block.startswith("|"):
                rows = (re.split(r"(?<!\\)\|", row)[1:-1] for row in block.split("\n")[2:])
                yield from (": ".join(filter(None, map(str.strip, row))) for row in rows)
            elif block.startswith("```"):
                yield re.sub(r"(?<=\S) {3,}#", "  #", block)
            else:
                items = re.split(r"\n(?=- |\d+\. )", block) if block[0] in "-1" else [block]
                yield from (" ".join(item.split()) for item in items)


@cache
def _sections() -> list[Section]:
    folder = next((folder for folder in _FOLDERS if folder.is_dir()), _FOLDERS[0])
    sections: list[Section] = []
    files = sorted(folder.glob("*.md"))
    pages = {file.name: _COMMENT.sub("", file.read_text(encoding="utf-8")) for file in files}
    links = [
        (task, to, line.rpartition("): ")[2])
        for line in pages.pop(_INDEX, "").splitlines()
        for task, to in _LINK.findall(line * line.startswith("- "))
    ]
    for page, text in pages.items():
        title = ""
        for block in _BLOCK.findall(text):
            if block.startswith("#"):
                heading = block.lstrip("# ")
                title = title or heading
                anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                tips = [(task, tip) for task, to, tip in links if to == f"{page}#{anchor}"]
                sections.append(Section(page, title, heading, [], tips))
            elif title:
                is_code = block.startswith("```")
                plain = block if is_code else _LINK.sub(r"\1", block)
                sections[-1].blocks.append(plain.strip())
    return [section for section in sections if section.blocks]


def _scores(rows: Iterable[str], words: list[str]) -> list[dict[int, float]]:
    """For each word, the BM25 of the rows that hold it in any of its forms."""
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute("CREATE VIRTUAL TABLE t USING fts5(text, tokenize=porter)")
        index.executemany("INSERT INTO t VALUES (?)", ([row] for row in rows))
        query = "SELECT rowid - 1, -bm25(t) FROM t WHERE t MATCH ?"
        return [dict(index.execute(query, [f'"{word}"'])) for word in words]


def _totals(scores: list[dict[int, float]]) -> list[tuple[int, float]]:
    """The best row first."""
    totals = Counter[int]()
    for by_row in scores:
        totals.update(by_row)
    return [*totals.most_common()]


def _ranked(scores: list[dict[int, float]]) -> list[int]:
    return [row for row, _ in _totals(scores)]


def _search(words: list[str]) -> list[Section]:
    """Those that hold two of the words, or that are about one."""
    sections = _sections()
    in_texts = _scores((f"{s.title} {s.heading} {s.tasks} {s.text}" for s in sections), words)
    in_topics = _scores((f"{s.heading} {s.tasks}" for s in sections), words)
    points, held, needed = defaultdict[int, float](float), Counter[int](), min(len(words), 2)
    for in_text, in_topic in zip(in_texts, in_topics, strict=True):
        rarity = math.log(len(sections) / (len(in_text) or 1))
        for row, score in in_text.items():
            weight = 1 if sections[row].tasks else _ASIDE
            points[row] += weight * (score + rarity * (row in in_topic))
            held[row] += needed if row in in_topic and rarity > 1 else 1
    # One line of the index that has several of the words counts for more than a long section.
    tips = [(row, task) for row, section in enumerate(sections) for task, _ in section.tips]
    by_tip = _totals(_scores((task for _, task in tips), words))
    for row, best in {tips[at][0]: score for at, score in by_tip[::-1]}.items():
        points[row] += _TIP * best
    return [sections[row] for row in _ranked([points]) if held[row] >= needed]


def _excerpt(section: Section, words: list[str], room: int) -> list[str]:
    """The best passage, the best example and then as many more as fit, in the page's order."""
    passages = list(section.passages())
    best = _ranked(_scores(passages, words))
    best = list(dict.fromkeys([*best, *range(len(passages))]))
    examples = [at for at in best if passages[at].startswith("```")]
    chosen = []
    for at in dict.fromkeys([*best[:1], *examples[:1], *best]):
        if len(passages[at]) < room:
            chosen.append(at)
            room -= len(passages[at]) + 1
    return [passages[at] for at in sorted(chosen)]


def manual(ctx: ToolContext, question: str) -> Evidence:
    """Search dejaqa's own manual, for "how do I...?"."""
    words = [w for w in re.findall(r"[^\W_]+", question.lower()) if not _FILLER.fullmatch(w)]
    words = list(dict.fromkeys(words))[:_MOST_WORDS]
    if not (found := _search(words)[:3]):
        sought = f'on "{" ".join(words)[:200]}"' if words else "for a question without a subject"
        line = f"The manual has nothing {sought}. Try other words, or `dejaqa --help`."
        return Evidence.of([line], status="empty")
    lead = f'The closest section of the manual is "{found[0].heading}" in docs/{found[0].page}:'
    tips = [f"{task}: {tip}" for section in found for task, tip in section.tips]
    totals = _totals(_scores(tips, words))[:2]
    best = [tips[at] for at, score in totals if score > totals[0][1] / 2]
    lead = "\n".join([*best, lead])
    others = ", ".join(f'"{s.heading}" in docs/{s.page}' for s in found[1:])
    also = [f"See also {others}."] if others else []
    shown = _excerpt(found[0], words, _ROOM - len(lead) - len("".join(also)))
    left_out = len(list(found[0].passages())) - len(shown)
    return Evidence.of(
        [*"\n".join([lead, *shown]).split("\n"), *also],
        facts=[
            Fact(
                text=f'docs/{s.page} has a section "{s.heading}".',
                values=[s.name, s.text, *map(" ".join, s.tips)],
            )
            for s in found
        ],
        details="\n\n".join(f"docs/{s.name}\n\n{s.text}" for s in found[bool(not left_out) :]),
        cut=f"The excerpt leaves out {count(left_out, 'passage')} of that section."
        if left_out
        else None,
    )
