"""`header.X-Build`: how findings and rules name a header."""

HEADER = "header."
_SPELLINGS = {"etag": "ETag", "www": "WWW", "xss": "XSS"}


def header_path(name: str) -> str:
    """One spelling, whatever the letter case of the name."""
    return HEADER + "-".join(_SPELLINGS.get(w, w.capitalize()) for w in name.lower().split("-"))


def header_at(path: str | None) -> str | None:
    """The header that a path names, in lower case. None for a place in the body."""
    is_header = path and path[: len(HEADER)].lower() == HEADER
    return path[len(HEADER) :].lower() if path and is_header else None
