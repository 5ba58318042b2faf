"""What a suite's queries are called in findings, with its personal data hidden."""

from collections.abc import Callable

from dejaqa.api.builder import Builder
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.personal.text import Fields, hide_in_text
from dejaqa.api.sender import Sender
from dejaqa.suite.model import Suite
from dejaqa.suite.recall import Recall


def redaction(sender: Sender) -> Callable[[str], str]:
    """With no key, so that a query has the same name on every machine."""
    fields = Fields.of(tuple(sender.builder.suite.redact))
    return lambda text: hide_in_text(sender.redactor.text(text), fields)


def query_labels(suite: Suite, entry: Recall, environment: str) -> list[str]:
    """Each query as its findings name it. Nothing is searched."""
    from dejaqa.recall.names import Names
    from dejaqa.recall.opener import Opener

    sender = Sender(Builder(suite, environment), Pseudonyms(str))
    names = Names(redact=redaction(sender))
    return list(dict.fromkeys(map(names.query, Opener(entry, sender).queries())))
