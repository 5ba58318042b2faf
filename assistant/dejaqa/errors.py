"""Every error that dejaqa raises on purpose. Each message names a cause and a remedy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike


class DejaqaError(Exception):
    """The root of the tree. `exit_code` is what the command line exits with."""

    exit_code = 2


class UsageError(DejaqaError):
    """A wrong argument, name or setting."""


class SuiteError(UsageError):
    """A suite file that cannot be used."""


class EntangledError(UsageError):
    """A change cannot be accepted without another."""


class StaleError(UsageError):
    """The baseline has moved on since the response was judged."""


class AmbiguousError(UsageError):
    """A question back, such as "Which one?"."""


class WriteError(UsageError):
    """A file that could not be written, and is as it was."""

    def __init__(self, path: PathLike[str], error: OSError) -> None:
        super().__init__(
            f"{path} cannot be written ({error.strerror}). "
            "Make it writable, free some disk space, or name another."
        )
        self.strerror = error.strerror


class StoreError(DejaqaError):
    """The store cannot be read or written."""

    exit_code = 3


class CallError(DejaqaError):
    """A request that gave no response to judge."""

    exit_code = 3


class NoResponseError(CallError):
    """A connection that failed or timed out, and might not the next time."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause}. {remedy}")
        self.cause = cause


class ForeignError(CallError):
    """It quotes what someone else's code or server said."""

    def __init__(self, what: str, said: str, remedy: str) -> None:
        super().__init__(f"{what} ({said}). {remedy}.")
        self.said = said


class ModelError(DejaqaError):
    """A language or embedding model did not answer."""

    exit_code = 3


class CancelledError(DejaqaError):
    """The user stopped the work. Nothing of it was stored."""

    exit_code = 3


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no choice is close."""
    close = get_close_matches(word, list(choices), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def closest_or_all(word: str, choices: list[str]) -> str:
    return did_you_mean(word, choices) or f" It has: {', '.join(choices[:12]) or 'none'}."


def cause_of(error: BaseException) -> str:
    """One line of a foreign error."""
    line = " ".join(str(error).split())
    return f"{type(error).__name__}: {line.rstrip('.')}" if line else type(error).__name__


@contextmanager
def translating(subject: str, remedy: str) -> Iterator[None]:
    """Other people's code raises what it likes."""
    try:
        yield
    except DejaqaError:
        raise
    except (Exception, SystemExit) as error:
        raise ForeignError(f"{subject} failed", cause_of(error), remedy) from error
