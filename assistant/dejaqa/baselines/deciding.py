"""Making new versions of baselines out of the present ones, without holding up other writers."""

from __future__ import annotations

from collections.abc import Callable, Collection

from sqlalchemy import Connection

from dejaqa.context.context import Context
from dejaqa.history.baselines import NewVersions, standing, versions_with
from dejaqa.history.database import Planned
from dejaqa.history.records import Address
from dejaqa.history.runs import last_result_ids
from dejaqa.records import Version


def make_versions(
    context: Context,
    address: Address,
    names: Collection[str],
    decide: Callable[[Connection, NewVersions], None],
    reads_results: bool = False,
) -> list[Version]:
    """`decide` only reads, and adds the versions.

    It is called again if these requests' baselines, or the results that it reads, change meanwhile.
    """
    database = context.store.database

    def basis(connection: Connection) -> object:
        results = last_result_ids(connection, address, names if reads_results else ())
        return standing(connection, address.suite, names), results

    def plan(connection: Connection) -> Planned[list[int]] | None:
        new = NewVersions(address, context.provenance.author, context.options.clock())
        decide(connection, new)
        return new.planned()

    ids = database.change(basis, plan) or []
    with database.read() as connection:
        return versions_with(connection, ids)
