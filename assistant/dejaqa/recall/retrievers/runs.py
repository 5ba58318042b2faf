"""Rankings that another program has written to a TREC run file."""

from collections.abc import Sequence
from pathlib import Path

from dejaqa.recall.inputs.trec import read_run
from dejaqa.recall.ranking import Hit
from dejaqa.recall.retrievers.base import Ask, Retriever


class RunFile(Retriever):
    is_live = False

    def __init__(self, path: Path) -> None:
        self._run = read_run(path)

    def search_all(self, asks: Sequence[Ask]) -> list[list[Hit]]:
        return [self._run.get(ask.query_id or ask.text, [])[: ask.k] for ask in asks]
