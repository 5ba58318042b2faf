"""The kinds of record that can be made, and those that discovery made. It changes no other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dejaqa.discovery.addresses import is_person, parent_of
from dejaqa.discovery.harm import is_search
from dejaqa.discovery.operations import (
    CREATING,
    PARAMETER,
    Api,
    Operation,
    Place,
    noun_of,
)
from dejaqa.importers.documents import Table
from dejaqa.importers.linking import Source
from dejaqa.wording import singular


@dataclass(eq=False)
class Resource:
    creator: Operation
    # Where its records may be found, each with an operation there. Its own path comes first.
    homes: dict[Place, Operation]

    @property
    def is_keyed(self) -> bool:
        """The client names the record, as in PUT /flags/{key}."""
        return not self.creator.tail

    @property
    def parent(self) -> Place:
        op = self.creator
        return parent_of(op, op.home) if self.is_keyed else op.home

    @property
    def collection(self) -> Place:
        place = self.creator.place
        return place[:-1] if self.is_keyed or place[-1] in CREATING else place

    @property
    def name(self) -> str:
        return singular(" ".join(w for w in self.creator.title.split() if w not in CREATING))


@dataclass(eq=False)
class Record:
    resource: Resource
    source: Source
    body: Any
    parent_path: str
    paths: dict[Place, str] = field(default_factory=dict)
    # The request that made it.
    creation: Table = field(default_factory=dict)
    is_gone: bool = False

    @property
    def name(self) -> str:
        return self.source.name


def _homes(api: Api, creator: Operation) -> dict[Place, Operation]:
    found: dict[Place, Operation] = {}
    for op in api.operations:
        for home in op.homes:
            link = op.links.get("".join(PARAMETER.findall(op.segments[len(home) - 1])[-1:]))
            # A link may also lead to a record that the new one only refers to.
            is_linked = link and link.source is creator and not api.at("POST", home[:-1])
            is_linked = is_linked and not creator.has_rows
            is_within = parent_of(op, home) in ((), *creator.homes) and home not in creator.homes
            if is_within and (noun_of(home) == creator.noun or is_linked):
                found.setdefault(home, op)
    return dict(sorted(found.items(), key=lambda pair: pair[0][:-1] != creator.place))


def _posted(api: Api, op: Operation) -> Resource | None:
    is_adding = op.method == "POST" or (op.method == "PUT" and op.verb == "create")
    if not (is_adding and op.tail) or is_search(op):
        return None
    is_plural = singular(op.tail[-1]) != op.tail[-1]
    is_job = "202" in op.responses and bool({"export", "report"} & set(op.title.split()))
    is_stated = "201" in op.responses or "202" in op.responses or api.at("GET", op.place)
    homes = _homes(api, op)
    return Resource(op, homes) if homes or (is_plural and is_stated) or is_job else None


def _is_keyed(op: Operation) -> bool:
    """A number would be some other record's id."""
    if op.method not in ("POST", "PUT") or op.tail or not op.home or "{}" in op.place[-2:-1]:
        return False
    name = PARAMETER.findall(op.segments[-1])[-1]
    schema = op.inputs("path")[name]["schema"]
    is_free = schema["type"] in ("string", "") and "enum" not in schema and not is_person(name)
    return is_free and bool(op.encoding or "201" in op.responses)


def resources_in(api: Api) -> dict[Operation, Resource]:
    found = {op: resource for op in api.operations if (resource := _posted(api, op))}
    taken = {home for resource in found.values() for home in resource.homes}
    for op in sorted(filter(_is_keyed, api.operations), key=lambda op: op.method):
        is_removable = api.at("DELETE", op.home) or op.homes[1:]
        if is_removable and (op.home not in taken or "201" in op.responses):
            taken.add(op.home)
            found[op] = Resource(op, {op.home: op})
    return found


class Records:
    def __init__(self, api: Api, resources: list[Resource], allowed: set[Operation]) -> None:
        self._api, self._allowed = api, allowed
        self.operations = [op for op in api.operations if op in allowed]
        self.resources = [resource for resource in resources if resource.creator in allowed]
        # The operations that a flow has sent, or is about to.
        self.begun: set[Operation] = set()
        self.made: list[Record] = []
        # Those that are in the suite, and that it has not yet tried to delete.
        self.open: list[Record] = []
        # The record that stands for each place.
        self.owned: dict[Place, Record] = {}

    def at(self, method: str, place: Place) -> Operation | None:
        op = self._api.at(method, place)
        return op if op in self._allowed else None

    def can_delete(self, resource: Resource) -> bool:
        return any(self.at("DELETE", home) for home in resource.homes)

    def is_removable(self, resource: Resource) -> bool:
        """By itself, or with its parent."""
        return self.can_delete(resource) or resource.parent in self.owned

    def deletions(self, record: Record) -> list[tuple[Operation, str]]:
        found = ((self.at("DELETE", home), path) for home, path in record.paths.items())
        return [(op, path) for op, path in found if op]

    def homes_of(self, record: Record) -> list[Place]:
        """The places that it stands for."""
        return [home for home in record.paths if self.owned.get(home) is record]

    def spares_of(self, record: Record) -> list[Record]:
        return [r for r in self.open if r.resource is record.resource and r is not record]

    def leftovers(self) -> list[Record]:
        """A copy outlives what it was made from, and a child does not."""
        gone = tuple(f"{path}/" for r in self.made if r.is_gone for path in r.paths.values())
        return [
            record
            for record in self.made
            if not record.is_gone
            if record.resource.parent in record.paths
            or not f"{record.parent_path}/".startswith(gone)
        ]
