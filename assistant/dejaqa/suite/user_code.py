"""Loading the Python that a suite names, as `file.py:name` or `package.module:name`."""

from __future__ import annotations

import importlib
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from dejaqa.errors import UsageError, translating

_IMPORTING = threading.RLock()
_LIBRARIES = {"site-packages", "dist-packages"}
_KEPT = {"dejaqa", "dejaqa_tools", "dejaqa_prompts"}
_STANDARD = Path(os.__file__).parent
# The folders that were put on sys.path: the suite's, the working one, and each named file's.
_roots: list[Path] = []


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """The project's modules are forgotten afterwards, so that a chat checks today's code."""
    # What the user's code prints must not land in the report.
    with _IMPORTING, redirect_stdout(sys.stderr):
        loaded, wrote_no_bytecode = set(sys.modules), sys.dont_write_bytecode
        _roots[:] = dict.fromkeys((folder.resolve(), Path.cwd()))
        sys.path[:0], sys.dont_write_bytecode = map(str, _roots), True
        importlib.invalidate_caches()
        try:
            yield
        finally:
            sys.dont_write_bytecode = wrote_no_bytecode
            for name in list(filter(_is_own, set(sys.modules) - loaded)):
                del sys.modules[name]
            for root in (str(root) for root in _roots if str(root) in sys.path):
                sys.path.remove(root)


def _is_own(name: str) -> bool:
    """A library's module is never forgotten, even where Python itself is in the project."""
    found = getattr(sys.modules[name], "__dict__", {})
    # A package with no __init__.py has only its folders.
    places = [found["__file__"]] if found.get("__file__") else found.get("__path__") or ()
    return name.partition(".")[0] not in _KEPT and any(
        any(map(place.is_relative_to, _roots))
        and not (place.is_relative_to(_STANDARD) or _LIBRARIES & {*place.parts})
        for place in map(Path, map(str, places))
    )


def resolve(reference: str) -> Any:
    """Call it within `importing_from`."""
    source, _, name = reference.rpartition(":")
    if not (source and name):
        raise UsageError(f'"{reference}" names no object. Write it like app.memory:search.')
    with translating(f'importing "{reference}"', "Check the name, and the module"):
        if not source.endswith(".py"):
            return pkgutil.resolve_name(reference.removeprefix("./").replace("/", "."))
        files = [root / source for root in _roots]
        return attrgetter(name)(_module_in(next(filter(Path.is_file, files), files[0]).resolve()))


def _module_in(file: Path) -> ModuleType:
    """The one module of that file, however it is reached, so that a bot and its hooks share it."""
    for module in list(sys.modules.values()):
        place = str(getattr(module, "__dict__", {}).get("__file__"))
        if place.endswith(file.name) and os.path.realpath(place) == str(file):
            return module
    if file.parent not in _roots:
        _roots.append(file.parent)
        sys.path.append(str(file.parent))
    if names := list(_names_of(file)):
        module = importlib.import_module(names[0])
    else:
        # No import reaches a file that is named like a library, so that one goes by its path.
        names, spec = [str(file)], spec_from_file_location(str(file), file)
        assert spec and spec.loader
        module = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(module)
    sys.modules.update(dict.fromkeys(names, module))
    return module


def _names_of(file: Path) -> Iterator[str]:
    for root in filter(file.is_relative_to, _roots):
        name = ".".join(file.relative_to(root).with_suffix("").parts)
        with suppress(ImportError, ValueError):
            if (spec := find_spec(name)) and spec.origin == str(file):
                yield name
