"""Where a suite lies in its project, which is what tells two files of one name apart."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

_SUFFIXES = (".yaml", ".yml", ".json")


def repository_of(file: Path) -> Path | None:
    return next((folder for folder in file.parents if (folder / ".git").exists()), None)


def project_of(file: Path) -> Path:
    """Its repository, or else the working folder. `file` is resolved."""
    here = Path.cwd()
    return repository_of(file) or (here if here in file.parents else file.parent)


def name_in_project(file: Path) -> str:
    file = file.resolve()
    return file.relative_to(project_of(file)).with_suffix("").as_posix()


def tails_of(file: Path) -> list[str]:
    """`api`, `users/api` and so on, for users/api.yaml."""
    parts = (*file.parent.parts[1:], file.stem)
    return ["/".join(parts[-length:]) for length in range(1, len(parts) + 1)]


def namesakes(file: Path) -> Iterator[Path]:
    """The project's other files that differ from this one only in folder or extension."""
    names = {file.stem + suffix for suffix in _SUFFIXES}
    for folder, folders, files in os.walk(project_of(file)):
        folders[:] = [name for name in folders if name[0] != "." and name != "node_modules"]
        found = (Path(os.path.realpath(Path(folder, name))) for name in names.intersection(files))
        yield from (other for other in found if other != file)
