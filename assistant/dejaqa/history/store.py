"""A store: one ledger, and the index over it."""

import os
import secrets

from dejaqa.errors import StoreError, WriteError
from dejaqa.history.database import Database, store_id
from dejaqa.history.folder import CACHE_FOLDER, KEY_FILE, ledger_lock
from dejaqa.history.search.embedded_index import EmbeddedIndex
from dejaqa.history.search.index import Index
from dejaqa.history.search.served_index import URL_VARIABLE, ServedIndex
from dejaqa.location import Location
from dejaqa.writing import PRIVATE, write_whole


class Store:
    """`folder` is on this machine. Where the ledger is in PostgreSQL, it is only a cache."""

    def __init__(self, location: Location, must_exist: bool = False) -> None:
        self.location = location
        self.folder = location.folder
        url = os.environ.get(URL_VARIABLE, "").strip()
        self.index: Index = (
            ServedIndex(url, self.folder / CACHE_FOLDER, self.identity)
            if url
            else EmbeddedIndex(self.folder / CACHE_FOLDER, self.identity)
        )
        self.database = Database(location, must_exist)

    def identity(self) -> str:
        with self.database.read() as connection:
            return store_id(connection)

    def close(self) -> None:
        self.database.close()

    def own_key(self) -> str:
        """Random, and in a file apart from the ledger, so that a copy of that does not hold it."""
        file = self.folder / KEY_FILE
        try:
            with ledger_lock(self.folder):
                if not (file.exists() and file.stat().st_size):
                    write_whole(file, secrets.token_hex(32).encode(), PRIVATE)
                return file.read_text(encoding="ascii").strip()
        except (OSError, WriteError) as error:
            raise StoreError(
                f"{file} cannot be used: {error.strerror}. Set DEJAQA_REDACT_KEY instead."
            ) from None
