"""Where a store is: a folder, or a PostgreSQL database with a cache folder on this machine."""

import re
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_FOLDER = "chroma_db"
_PASSWORD = re.compile(r"(?<=://)([^:/@]*):.*(?=@)|(?<=[?&])(?:ssl)?password=[^&]*&?")


def without_password(url: str) -> str:
    return _PASSWORD.sub(lambda found: found[1] or "", url).rstrip("?&")


@dataclass(frozen=True)
class Location:
    folder: Path
    url: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return without_password(self.url) if self.url else str(self.folder)
