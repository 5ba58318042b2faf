"""dejaqa remembers how a service behaved and says what changed.

Each name is imported on first use, because pytest loads this package in every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dejaqa.context.options import Acceptance, Options, Sampling
    from dejaqa.errors import DejaqaError
    from dejaqa.findings import Finding, Kind, Report, Result, Severity, Verdict
    from dejaqa.memory.standalone import probe
    from dejaqa.recall.evaluation import evaluate
    from dejaqa.recall.retrievers.chroma import ChromaIndex
    from dejaqa.recall.retrievers.faiss import FaissIndex
    from dejaqa.recall.retrievers.table import as_retriever
    from dejaqa.records import Safety
    from dejaqa.workspace import Workspace

__all__ = [
    "Acceptance",
    "ChromaIndex",
    "DejaqaError",
    "FaissIndex",
    "Finding",
    "Kind",
    "Options",
    "Report",
    "Result",
    "Safety",
    "Sampling",
    "Severity",
    "Verdict",
    "Workspace",
    "as_retriever",
    "evaluate",
    "probe",
]

_HOMES = {
    "ChromaIndex": "recall.retrievers.chroma",
    "DejaqaError": "errors",
    "FaissIndex": "recall.retrievers.faiss",
    "Safety": "records",
    "Workspace": "workspace",
    "as_retriever": "recall.retrievers.table",
    "evaluate": "recall.evaluation",
    "probe": "memory.standalone",
    **dict.fromkeys(("Acceptance", "Options", "Sampling"), "context.options"),
    **dict.fromkeys(("Finding", "Kind", "Report", "Result", "Severity", "Verdict"), "findings"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'dejaqa' has no attribute {name!r}")
        return getattr(import_module(f"dejaqa.{_HOMES[name]}"), name)
