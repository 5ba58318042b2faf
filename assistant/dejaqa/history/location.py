"""From what a user wrote for --store to where the store is."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

from dejaqa.errors import StoreError, UsageError
from dejaqa.history.folder import own_folder
from dejaqa.location import DEFAULT_FOLDER, Location, without_password

_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)


def locate(written: Path | str | None) -> Location:
    text = str(written or os.environ.get("DEJAQA_STORE") or DEFAULT_FOLDER)
    if scheme := _POSTGRES.match(text):
        from platformdirs import user_cache_path

        url = f"postgresql://{text[scheme.end() :]}"
        name = hashlib.sha256(without_password(url).encode(errors="replace")).hexdigest()[:16]
        return Location(user_cache_path("dejaqa") / name, url)
    if other := re.match(r"[A-Za-z][\w+.-]*://", text):
        raise UsageError(f"a store cannot be at {other[0]}. Name a folder, or a postgresql:// URL.")
    if re.search(r"\b(dbname|password)=", text):
        raise UsageError("write the store's connection string as a postgresql:// URL.")
    try:
        return Location(own_folder(Path(text).expanduser()))
    except OSError as error:
        raise StoreError(
            f"the folder {text} cannot be used: {error.strerror}. Pass another --store."
        ) from None
