"""From texts to vectors."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from dejaqa.errors import DejaqaError, ModelError, UsageError, cause_of
from dejaqa.history.search.embeddings import HashedFeatures
from dejaqa.recall.local_models import load_model
from dejaqa.recall.vectors import Vectors, unit

Embed = Callable[[list[str]], Any]
NGRAM = "ngram"
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|([^\W{_UNSPACED}]+)")


@dataclass
class Embedder:
    """Embeds each text once. `embed_queries` is for a model that treats queries differently."""

    name: str
    embed: Embed
    embed_queries: Embed | None = None
    query_prefix: str = ""
    document_prefix: str = ""
    normalize: bool = False
    _known: dict[tuple[int, str], Vectors] = field(default_factory=dict, init=False, repr=False)

    def documents(self, texts: Sequence[str]) -> Vectors:
        return self._vectors(self.embed, [self.document_prefix + text for text in texts])

    def queries(self, texts: Sequence[str]) -> Vectors:
        embed = self.embed_queries or self.embed
        return self._vectors(embed, [self.query_prefix + text for text in texts])

    def _vectors(self, embed: Embed, texts: list[str]) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if (id(embed), text) not in self._known]:
            made = self._checked(embed, new)
            self._known.update(zip(((id(embed), text) for text in new), made, strict=True))
        vectors = np.array([self._known[id(embed), text] for text in texts], np.float32)
        return unit(vectors) if self.normalize else vectors

    def _checked(self, embed: Embed, texts: list[str]) -> Vectors:
        try:
            vectors = np.asarray(embed(texts), np.float32)
        except DejaqaError:
            raise
        except Exception as error:
            # A provider's refusal may quote the key.
            is_refusal = getattr(error, "status_code", None) in (401, 403)
            cause = "its key was refused" if is_refusal else cause_of(error)
            raise ModelError(
                f"the embedder {self.name} failed ({cause}). Check it and its settings."
            ) from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ModelError(
                f"the embedder {self.name} did not give one vector of finite numbers for each "
                "text. Correct it."
            )
        return vectors


def _ngrams(text: str) -> Iterator[str]:
    """One or two characters are a word in Chinese and Japanese, and mere letters elsewhere."""
    for unspaced, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()) or [
        (text, "")
    ]:
        run, sizes = (unspaced, (1, 2)) if unspaced else (f" {word} ", (3, 4))
        yield from (run[at : at + n] for n in sizes for at in range(len(run) - n + 1))


def ngram_embedder(dimensions: int | None = None) -> Embedder:
    """Deterministic and offline. It sees shared spelling, and no meaning."""
    return Embedder(NGRAM, HashedFeatures(_ngrams, dimensions or 1024).embed_documents)


def model_embedder(model: str, folder: Path = Path(), dimensions: int | None = None) -> Embedder:
    """A sentence-transformers model by its name or folder. `dimensions` cuts its vectors short."""
    if model == NGRAM:
        return ngram_embedder(dimensions)
    embed = load_model(model, folder)
    return Embedder(model, lambda texts: embed(texts)[:, :dimensions])


def openai_embedder(model: str, url: str, api_key: str, dimensions: int | None = None) -> Embedder:
    from langchain_openai import OpenAIEmbeddings

    settings: dict[str, Any] = {"base_url": url, "api_key": api_key, "timeout": 60}
    # Other servers take text and not tokens, and fewer texts at once.
    client = OpenAIEmbeddings(
        model=model,
        dimensions=dimensions,
        check_embedding_ctx_length=False,
        chunk_size=32,
        **settings,
    )
    return Embedder(model, client.embed_documents)


def as_embedder(source: Any, name: str | None = None) -> Embedder:
    """From a model's name, a LangChain, LlamaIndex or sentence-transformers one, or a function."""
    if isinstance(source, Embedder):
        return source
    if isinstance(source, str):
        return model_embedder(source)
    name = name or getattr(source, "__name__", type(source).__name__)
    if hasattr(source, "embed_documents"):
        return Embedder(
            str(name), source.embed_documents, lambda texts: list(map(source.embed_query, texts))
        )
    if hasattr(source, "get_text_embedding_batch"):
        queries = source.get_query_embedding
        name = source.model_name if source.model_name != "unknown" else name
        return Embedder(str(name), source.get_text_embedding_batch, lambda t: [*map(queries, t)])
    source = getattr(source, "encode", source)
    if not callable(source):
        raise UsageError(f"{name} is no embedder. Name LangChain Embeddings, or a function.")
    return Embedder(str(name), source)
