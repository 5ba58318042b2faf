"""The exhibits of a recall result."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from dejaqa.exhibits import Exhibit, Move, RankMoves, Table
from dejaqa.recall.comparison import Comparison, falls_in
from dejaqa.recall.metrics import Change, Scores
from dejaqa.recall.movement import Pair, Shift
from dejaqa.recall.names import Names

METRICS, LOSSES, MOVES = "Metrics", "Queries that lost most", "Rank movement"
_MOST_ROWS = 50


def scores_table(scores: Scores) -> Table:
    return Table(METRICS, ["metric", "value"], [[name, f"{v:.4f}"] for name, v in scores.items()])


def _change_row(change: Change) -> list[str]:
    figures = f"{change.before:.4f}", f"{change.after:.4f}", f"{0 - change.drop:+.4f}"
    p = "" if change.p is None else f"{change.p:.4f}"
    return [change.metric, *figures, str(change.worse), str(change.better), p]


def exhibits_of(
    comparison: Comparison,
    pairs: Sequence[Pair],
    names: Names,
    cause_of: Callable[[Shift], str] = lambda _: "",
) -> list[Exhibit]:
    metrics = [_change_row(change) for change in comparison.changes]
    if comparison.overlap is not None:
        metrics.append(["rank-biased overlap", "", f"{comparison.overlap:.4f}", "", "", "", ""])
    falls = falls_in(pairs)[:_MOST_ROWS]
    ids = [names.redact(shift.id) for shift in falls]
    losses = [
        [
            names.query(shift.query),
            names.memory(shift.id),
            shift.ranks(),
            names.memories(shift.displacers, 1),
            cause_of(shift),
        ]
        for shift in falls
    ]
    tables = [
        Table(METRICS, ["metric", "baseline", "now", "change", "worse", "better", "p"], metrics),
        Table(LOSSES, ["query", "memory", "rank", "displaced by", "cause"], losses, ids),
    ]
    return [*(table for table in tables if table.rows), *_moves(pairs, names)]


def _moves(pairs: Sequence[Pair], names: Names) -> list[RankMoves]:
    """The largest, up or down."""
    moved = [s for pair in pairs for s in pair.shifts if s.cost and s.before != s.after]
    largest = sorted(moved, key=lambda shift: -abs(shift.cost))[:_MOST_ROWS]
    moves = [
        Move(names.query(shift.query), names.memory(shift.id), shift.before, shift.after)
        for shift in sorted(largest, key=lambda shift: -shift.cost)
    ]
    return [RankMoves(MOVES, max(shift.new.k for shift in largest), moves)] if moves else []
