"""Packages that only some checks need."""

from importlib import import_module
from typing import Any

from dejaqa.errors import UsageError, cause_of


def require(module: str, extra: str, purpose: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        problem = (
            f"{error.name or module}, which is not installed"
            if isinstance(error, ModuleNotFoundError)
            else f"{module}, which does not load ({cause_of(error)})"
        )
        raise UsageError(
            f'{purpose} needs {problem}. In a clone of dejaqa, run: pip install ".[{extra}]"'
        ) from None
