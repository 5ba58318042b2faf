"""Which branch a pull request came from. A run keeps the number at the end of its CI link."""

from __future__ import annotations

from sqlalchemy import Connection, select

from dejaqa.history.schema import runs


def link_with_number(ci_url: str, number: str) -> str:
    return f"{ci_url}#pr-{number}"


def branch_of(connection: Connection, ci_url: str, number: str) -> str | None:
    """By its last run. Links of one repository differ only in the digits that they end in."""
    query = select(runs.c.branch).where(
        runs.c.ci_url.startswith(ci_url.rstrip("0123456789"), autoescape=True),
        runs.c.ci_url.endswith(link_with_number("", number), autoescape=True),
    )
    return next(map(str, connection.scalars(query.order_by(runs.c.id.desc()).limit(1))), None)
