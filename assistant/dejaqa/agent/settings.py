"""The assistant's settings, from the environment, and the models that they choose."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from langchain_core.embeddings import Embeddings
from pydantic import AliasChoices, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from dejaqa.agent.planner.model import BUILT_IN
from dejaqa.errors import ModelError, UsageError
from dejaqa.records import Embedder
from dejaqa.suite.validation import complaint

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

HOW_TO_USE_A_MODEL = "To use a model, set DEJAQA_MODEL to its name."
_OPENAI = "https://api.openai.com/v1"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DEJAQA_", env_ignore_empty=True, validate_by_name=True
    )

    model: str | None = None
    embedding_model: str | None = None
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY")
    openai_base_url: str | None = Field(
        None, validation_alias=AliasChoices("OPENAI_BASE_URL", "OPENAI_API_BASE")
    )
    model_timeout: PositiveFloat = 60
    model_retries: int = Field(2, ge=0)
    model_stream: bool = False
    max_steps: PositiveInt = 8
    context_characters: PositiveInt = 40_000
    allow_hosts: str = ""
    allow_suite_writes: bool = False
    allow_any_read: bool = False

    @classmethod
    def load(cls) -> Settings:
        try:
            return cls()
        except ValidationError as error:
            first = error.errors()[0]
            name = f"DEJAQA_{first['loc'][0]}".upper()
            raise UsageError(f"{complaint(first, name)} Correct or unset it.") from None

    @property
    def model_name(self) -> str:
        """A key alone chooses no model, since it may be there for the service under test."""
        return self.model or BUILT_IN

    def _connection(self) -> dict[str, Any]:
        if not (self.openai_api_key or self.openai_base_url):
            raise UsageError(
                "a model is named, but not where it runs. "
                "Set OPENAI_BASE_URL to its server, or OPENAI_API_KEY to use OpenAI."
            )
        # A local server needs no key, but the client insists on one.
        key = self.openai_api_key or SecretStr("none")
        return {
            "api_key": key,
            # Left open, it would follow LANGSMITH_GATEWAY.
            "base_url": self.openai_base_url or _OPENAI,
            "timeout": self.model_timeout,
            "max_retries": self.model_retries,
        }

    def chat_model(self) -> BaseChatModel | None:
        """None stands for the built-in planner."""
        if self.model_name == BUILT_IN:
            return None
        from langchain_openai import ChatOpenAI

        # Chat Completions is the one API that every compatible server has.
        return ChatOpenAI(
            model=self.model_name,
            streaming=self.model_stream,
            use_responses_api=False,
            **self._connection(),
        )

    def embedder(self) -> Embedder:
        if not (model := self.embedding_model):
            return Embedder()
        name = f"{model} at {self.openai_base_url or 'OpenAI'}"
        return Embedder(name, lambda: _ProviderEmbeddings(model, self._connection()))


def explain_failure(error: BaseException) -> str:
    """Without the provider's own message, which may quote the key."""
    status = getattr(error, "status_code", None)
    if status in (401, 403):
        return f"refused the key ({status}); check OPENAI_API_KEY"
    if status == 404:
        return "was not found (404); check its name and OPENAI_BASE_URL"
    if status:
        return "is rate-limited (429)" if status == 429 else f"answered {status}"
    kind = type(error).__name__
    if "Timeout" in kind:
        return "timed out; DEJAQA_MODEL_TIMEOUT sets the limit"
    if "Connect" in kind:
        return "cannot be reached; check OPENAI_BASE_URL"
    return f"gave a reply that cannot be read ({kind})"


class _ProviderEmbeddings(Embeddings):
    """Turns a provider's failure into a ModelError, so the index does not take it for damage."""

    def __init__(self, model: str, connection: dict[str, Any]) -> None:
        from langchain_openai import OpenAIEmbeddings

        self._client = OpenAIEmbeddings(
            model=model, check_embedding_ctx_length=False, chunk_size=100, **connection
        )

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        try:
            return self._client.embed_documents(texts)
        except Exception as error:
            raise ModelError(f"The embedding model {explain_failure(error)}.") from error

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]
