"""Where a store is: a folder, or a PostgreSQL database with a cache folder on this machine."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from dejaqa.errors import StoreError, UsageError
from dejaqa.history.folder import own_folder

DEFAULT_FOLDER = "chroma_db"
_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_PASSWORD = re.compile(r"(?<=://)([^:/@]*):.*(?=@)|(?<=[?&])(?:ssl)?password=[^&]*&?")


def without_password(url: str) -> str:
    return _PASSWORD.sub(lambda found: found[1] or "", url).rstrip("?&")


@dataclass(frozen=True)
class Location:
    folder: Path
    url: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, written: Path | str | None) -> Location:
        text = str(written or os.environ.get("DEJAQA_STORE") or DEFAULT_FOLDER)
        if scheme := _POSTGRES.match(text):
            from platformdirs import user_cache_path

            url = f"postgresql://{text[scheme.end() :]}"
            name = hashlib.sha256(without_password(url).encode(errors="replace")).hexdigest()[:16]
            return cls(user_cache_path("dejaqa") / name, url)
        if other := re.match(r"[A-Za-z][\w+.-]*://", text):
            raise UsageError(
                f"a store cannot be at {other[0]}. Name a folder, or a postgresql:// URL."
            )
        if re.search(r"\b(dbname|password)=", text):
            raise UsageError("write the store's connection string as a postgresql:// URL.")
        try:
            return cls(own_folder(Path(text).expanduser()))
        except OSError as error:
            raise StoreError(
                f"the folder {text} cannot be used: {error.strerror}. Pass another --store."
            ) from None

    def __str__(self) -> str:
        return without_password(self.url) if self.url else str(self.folder)
