"""Keeps LangChain and Chroma from obeying settings that are meant for the service under test.

The environment is left as it is, since the user's own bot or retriever may share this process.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from dejaqa.errors import StoreError

if TYPE_CHECKING:
    from chromadb.config import Settings


@contextmanager
def own_tracing() -> Iterator[None]:
    """LangChain calls in this block are traced only if DEJAQA_TRACE says so."""
    from langchain_core.callbacks import BaseCallbackHandler
    from langchain_core.tracers.context import tracing_v2_callback_var
    from langsmith import tracing_context

    is_wanted = os.environ.get("DEJAQA_TRACE", "").lower() in ("true", "1", "yes", "on")
    with tracing_context(enabled=is_wanted), ExitStack() as stack:
        if not is_wanted:
            # With no tracer at all, LangChain raises on LANGCHAIN_TRACING and LANGCHAIN_HANDLER.
            silent: Any = BaseCallbackHandler()
            stack.callback(tracing_v2_callback_var.reset, tracing_v2_callback_var.set(silent))
        yield


def load_chromadb() -> ModuleType:
    """It reads CHROMA_* and ./.env as it loads, and nothing can stop that."""
    try:
        return import_module("chromadb")
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0]).upper()
        raise StoreError(
            f"Chroma cannot load with the value of {name}, from the environment or ./.env. "
            "Correct it or unset it."
        ) from None


def chroma_settings() -> Settings:
    """Its constructor would take a server and a trace collector from CHROMA_* and from ./.env."""
    from chromadb.config import Settings

    return Settings.model_construct(anonymized_telemetry=False)
