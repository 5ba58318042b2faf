"""Relevance labels and rankings in TREC's formats."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

from dejaqa.errors import UsageError
from dejaqa.recall.inputs.rows import read_file
from dejaqa.recall.ranking import Hit
from dejaqa.suite.recall_queries import Query

Qrels = dict[str, dict[str, int]]
Run = dict[str, list[Hit]]


def _lines(path: Path) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(read_file(path).split("\n"), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield f"{path}:{number}", line.split()


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def read_qrels(path: Path) -> Qrels:
    """TREC's four columns, or BEIR's three under a heading."""
    qrels: Qrels = {}
    for at, (where, cells) in enumerate(_lines(path)):
        grade = _number(cells[-1])
        if at == 0 and len(cells) in (3, 4) and not any(map(str.isdigit, "".join(cells))):
            continue
        if len(cells) not in (3, 4) or grade is None or grade % 1 or abs(grade) > 1000:
            raise UsageError(
                f'{where}: this is no relevance label. Write "QUERY 0 MEMORY GRADE", '
                'like "q1 0 m6 1".'
            )
        if qrels.setdefault(cells[0], {}).setdefault(cells[-2], int(grade)) != grade:
            raise UsageError(f'{where}: "{cells[-2]}" has another grade above. Keep one of them.')
    if not any(grade > 0 for grades in qrels.values() for grade in grades.values()):
        raise UsageError(f"{path}: it labels nothing as relevant. Add a grade of 1 or more.")
    return qrels


def read_run(path: Path) -> Run:
    """Ordered as trec_eval does: by score, then by id, both descending. Ranks are not read."""
    scores: dict[str, dict[str, float]] = {}
    for where, cells in _lines(path):
        if len(cells) != 6 or (score := _number(cells[4])) is None:
            raise UsageError(
                f'{where}: this is no line of a run. Write "QUERY Q0 MEMORY RANK SCORE NAME", '
                'like "q1 Q0 m6 1 0.83 mine".'
            )
        if cells[2] in scores.setdefault(cells[0], {}):
            raise UsageError(f'{where}: "{cells[0]}" ranks "{cells[2]}" twice. Keep one of them.')
        scores[cells[0]][cells[2]] = score
    if not scores:
        raise UsageError(f"{path}: it is empty. Name a TREC run file.")
    return {
        query: [Hit(id_, found[id_]) for id_ in sorted(found, key=lambda i: (found[i], i))[::-1]]
        for query, found in scores.items()
    }


def queries_of(qrels: Qrels) -> list[Query]:
    """For run files, which know a query by its id alone."""
    return [Query(id=id_, text=id_, relevant=grades) for id_, grades in qrels.items()]


def labelled(queries: list[Query], qrels: Qrels, path: Path) -> list[Query]:
    if not any(query.id in qrels for query in queries):
        raise UsageError(
            f'{path}: it labels none of the queries. Give them its ids, like "{next(iter(qrels))}".'
        )
    return [
        query.model_copy(update={"relevant": qrels.get(query.id or "", {}) | query.relevant})
        for query in queries
    ]
