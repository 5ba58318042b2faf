"""The assistant's settings, from the environment, and the models that they choose.

LangChain loads only once a model is asked for.
"""

from __future__ import annotations

from hashlib import sha256
from typing import TYPE_CHECKING

from pydantic import AliasChoices, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from dejaqa.agent.model_failures import explain_failure
from dejaqa.api.redaction import Redactor
from dejaqa.errors import UsageError
from dejaqa.records import Embedder
from dejaqa.suite.validation import complaint

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseChatModel

BUILT_IN = "built-in"
HOW_TO_USE_A_MODEL = "To use a model, set DEJAQA_MODEL to its name."
NO_LLM = f"The built-in planner answers, which is not an LLM. {HOW_TO_USE_A_MODEL}"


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

    @property
    def allowed_hosts(self) -> tuple[str, ...]:
        return tuple(self.allow_hosts.replace(",", " ").split())

    @property
    def model_id(self) -> str:
        """Tells one server's model from another's of that name. A URL may hold a password."""
        return sha256(f"{self.model} {self.openai_base_url}".encode()).hexdigest()[:12]

    def chat_model(self) -> BaseChatModel | None:
        """None stands for the built-in planner."""
        if self.model_name == BUILT_IN:
            return None
        from dejaqa.agent.providers import chat_model

        return chat_model(self)

    def explain(self, error: BaseException) -> str:
        """Why the chat model failed, as the rest of a sentence that starts with it."""
        from dejaqa.agent.providers import split_model

        return explain_failure(error, split_model(self.model_name)[0])

    def embedder(self) -> Embedder:
        if not (model := self.embedding_model):
            return Embedder()

        def load() -> Embeddings:
            from dejaqa.agent.providers import ProviderEmbeddings

            return ProviderEmbeddings(model, self)

        return Embedder(f"{model} at {Redactor().url(self.openai_base_url or 'OpenAI')}", load)
