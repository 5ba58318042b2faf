"""The model that judges meaning, without loading LangChain until a check asks for it."""

from typing import Any


def chat_model() -> Any:
    from dejaqa.agent.settings import Settings

    return Settings.load().chat_model()
