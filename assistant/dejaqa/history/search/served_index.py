"""The search index on a Chroma server, which any number of machines may fill at once."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import httpx

from dejaqa.errors import DejaqaError, StoreError, UsageError
from dejaqa.history.folder import make_private
from dejaqa.history.search.index import Source
from dejaqa.telemetry import chroma_settings, load_chromadb

if TYPE_CHECKING:
    from langchain_chroma import Chroma

T = TypeVar("T")
URL_VARIABLE = "DEJAQA_CHROMA_URL"
_ANSWER_SECONDS = 5
_WORK_SECONDS = 60


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _prefix(store_id: str) -> str:
    return f"dejaqa-{_digest(store_id)}-"


class ServedIndex:
    """A collection's name says whose it is and how it is embedded. Its metadata says how far."""

    def __init__(self, url: str, folder: Path, store_id: Callable[[], str]) -> None:
        try:
            parsed = httpx.URL(url)
        except httpx.InvalidURL:
            parsed = httpx.URL()
        if parsed.scheme not in ("http", "https") or not parsed.host:
            raise UsageError(
                f"{URL_VARIABLE} is no URL. Write it like http://chroma.internal:8000."
            )
        self.url = str(parsed.copy_with(userinfo=b"", query=None)).rstrip("/")
        self._headers = _credentials(parsed)
        self._mark = folder / "served.json"
        self._store_id = store_id

    def _name(self, source: Source) -> str:
        return f"{_prefix(self._store_id())}{source.collection}-{_digest(source.embedder_name)}"

    def catch_up(self, source: Source) -> None:
        """The mark on this machine only saves a call. A search asks the server itself."""
        state = json.dumps([self.url, self._name(source), newest := source.newest()])
        with suppress(OSError):
            if self._mark.read_text(encoding="utf-8") == state:
                return
        if newest:
            self.use(source, lambda _: None)
            with suppress(OSError):
                make_private(self._mark).write_text(state, encoding="utf-8")

    def use(self, source: Source, action: Callable[[Chroma], T]) -> T:
        with self._client() as client:
            name = self._name(source)
            vectors = source.open(client, name)
            collection = client.get_collection(name, embedding_function=None)
            position = (collection.metadata or {}).get("position", 0)
            if position > source.newest():
                # The ledger was restored from a backup, and will give these ids out again.
                client.delete_collection(name)
                return self.use(source, action)
            for reached in source.add_to(vectors, position):
                collection.modify(metadata={"position": reached})
            return action(vectors)

    def discard(self, earlier: Collection[str] = ()) -> None:
        with self._client() as client:
            prefixes = tuple(map(_prefix, {*earlier, self._store_id()}))
            for collection in client.list_collections():
                if collection.name.startswith(prefixes):
                    client.delete_collection(collection.name)
        self._mark.unlink(missing_ok=True)

    def require_answer(self) -> None:
        try:
            beat = httpx.get(
                f"{self.url}/api/v2/heartbeat", headers=self._headers, timeout=_ANSWER_SECONDS
            )
        except httpx.HTTPError:
            raise self._failure("does not answer") from None
        if beat.status_code != 200:
            raise self._failure(f"answered {beat.status_code}")

    def _failure(self, what: str) -> StoreError:
        return StoreError(
            f"the Chroma server at {self.url} {what}. "
            f"Start it, or unset {URL_VARIABLE} to use an index on this machine."
        )

    @contextmanager
    def _client(self) -> Iterator[Any]:
        self.require_answer()
        chromadb = load_chromadb()
        try:
            client: Any = chromadb.HttpClient(
                self.url,
                urlsplit(self.url).port or (443 if self.url.startswith("https") else 80),
                self.url.startswith("https"),
                self._headers,
                chroma_settings(),
            )
            # Chroma's client has no timeout, and no setting for one.
            client._server._session.timeout = _WORK_SECONDS
            try:
                yield client
            finally:
                client.close()
        except DejaqaError:
            raise
        # Chroma's errors share no base class.
        except Exception as error:
            raise self._failure(f"failed ({str(error).partition(chr(10))[0][:200]})") from error


def _credentials(url: httpx.URL) -> dict[str, str]:
    """A user and password in the URL are sent as Basic auth, and a user alone as a bearer token."""
    if not url.password:
        return {"Authorization": f"Bearer {url.username}"} if url.username else {}
    request = next(httpx.BasicAuth(url.username, url.password).auth_flow(httpx.Request("GET", url)))
    return {"Authorization": request.headers["Authorization"]}
