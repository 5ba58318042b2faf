"""Shapes that would be new at every run, for the keys of a map or a part of the address.

No look tells such a key from a field's name, so a request's last responses have to show it. The
keys then stand as `*`, as ids do. Only the index and the lives of fields go by shapes, no verdict.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence

from sqlalchemy import Connection, bindparam, select

from dejaqa.compare.names import endpoint_of, is_entry_key
from dejaqa.compare.response import Response
from dejaqa.compare.values import Json, field_path, type_of
from dejaqa.history.contents import UNNAMED_KEYS, Shape, shape_ids
from dejaqa.history.records import Address
from dejaqa.history.responses import Added, NewResponses, load_responses, request_ids
from dejaqa.history.schema import responses, results, shape_fields

_LOOK_BACK = 7
# So many different sets of keys are no service's development: in those runs, or in one.
_OVER_RUNS, _IN_ONE_RUN = 6, 3
_THIS_RUN = 0

_LAST = (
    select(results.c.response_id, results.c.request_id, results.c.run_id)
    .where(results.c.request_id == bindparam("request"), results.c.line == bindparam("line"))
    .order_by(results.c.id.desc())
    .limit(_LOOK_BACK)
    .subquery()
)
# A result names the last of its samples, and the others were stored just before that.
_RECENT = (
    select(*responses.c["id", "run_id", "shape_id", "url", "body_hash"])
    .join(_LAST, responses.c.id.between(_LAST.c.response_id - _IN_ONE_RUN, _LAST.c.response_id))
    .where(responses.c.request_id == _LAST.c.request_id, responses.c.run_id == _LAST.c.run_id)
    .where(responses.c.status == bindparam("status"))
    .order_by(responses.c.id)
)


def settle_shapes(connection: Connection, address: Address, new: NewResponses) -> None:
    """Gives those whose shape is new one that leaves out what keeps changing, if anything does."""
    contents = new.contents
    unknown = contents.shapes.keys() - shape_ids(connection, list(contents.shapes))
    if not unknown:
        return
    groups: dict[tuple[str, int], list[Added]] = {}
    for added in (added for added in new.added if added.row["shape"]):
        groups.setdefault((added.name, added.response.status), []).append(added)
    ids, settled = request_ids(connection, address), dict[str, str]()
    for (name, status), group in groups.items():
        own = {added.row["shape"] for added in group}
        if not own & unknown - settled.keys():
            continue
        asked = {"request": ids.get(name), "line": address.line, "status": status}
        past = connection.execute(_RECENT, asked).all() if name in ids else []
        settled |= {key: key for key in own}
        if len({(row.url, row.body_hash) for row in past}) + len(own) < _IN_ONE_RUN:
            continue
        stored = load_responses(connection, (row.id for row in past))
        seen = [(row.run_id, stored[row.id]) for row in past if row.id in stored]
        last = select(shape_fields.c.path).filter_by(shape_id=past[-1].shape_id) if past else None
        recent = _Recent(
            [*seen, *((_THIS_RUN, added.response) for added in group)],
            None if last is None else set(connection.scalars(last)),
        )
        for added, shape in zip(group, recent.shapes()[len(seen) :], strict=True):
            if added.row["shape"] in unknown:
                settled[added.row["shape"]] = contents.add_shape(shape, added.row["body_hash"])
            added.response.forget_body()
    for added in new.added:
        added.row["shape"] = settled.get(added.row["shape"], added.row["shape"])
    used = {added.row["shape"] for added in new.added}
    contents.shapes = {key: shape for key, shape in contents.shapes.items() if key in used}


class _Recent:
    """A request's last responses, each with its run. `named` has the paths of its last shape."""

    def __init__(self, seen: Sequence[tuple[int, Response]], named: set[str] | None) -> None:
        self._runs, self._responses = zip(*seen, strict=True)
        self._named = named
        self._fields: list[set[tuple[str, str, str]]] = [set() for _ in seen]

    def shapes(self) -> list[Shape]:
        bodies = [response.body for response in self._responses]
        self._walk({at: [b.value] for at, b in enumerate(bodies) if b.kind == "json"}, "$", "")
        return [
            Shape(endpoint, r.status, r.body.kind, sorted(fields) or Shape.of(r).fields)
            for r, endpoint, fields in zip(
                self._responses, self._endpoints(), self._fields, strict=True
            )
        ]

    def _keeps_changing(self, values: Mapping[int, Hashable]) -> bool:
        by_run: dict[int, set[Hashable]] = {}
        for at, value in values.items():
            by_run.setdefault(self._runs[at], set()).add(value)
        in_one = max(map(len, by_run.values()), default=0)
        return in_one >= _IN_ONE_RUN or len({*values.values()}) >= _OVER_RUNS

    def _endpoints(self) -> list[str]:
        split = [endpoint_of(r.method, r.url).split("/") for r in self._responses]
        for place in range(1, max(map(len, split))):
            segments = {at: own[place] for at, own in enumerate(split) if own[place:]}
            for at in segments if self._keeps_changing(segments) else ():
                split[at][place] = "{id}"
        return ["/".join(own) for own in split]

    def _walk(self, held: dict[int, list[Json]], path: str, name: str) -> None:
        """`held` has what each response holds at this path."""
        objects = {at: [v for v in own if isinstance(v, dict)] for at, own in held.items()}
        keys = {
            at: frozenset(key for one in own for key in one if not is_entry_key(key))
            for at, own in objects.items()
            if own
        }
        fields = frozenset[str]().union(*keys.values())
        if self._keeps_changing(keys):
            fields = frozenset(key for key in fields if self._stays(path, key, keys))
            for at in keys:
                self._fields[at].add((path, "", UNNAMED_KEYS))
        below: dict[tuple[str, str], dict[int, list[Json]]] = {}
        for at, own in held.items():
            for value in own:
                self._fields[at].add((path, name, type_of(value)))
                for key, child in value.items() if isinstance(value, dict) else ():
                    step = (field_path(path, key), key) if key in fields else (f"{path}.*", "")
                    below.setdefault(step, {}).setdefault(at, []).append(child)
                if value and isinstance(value, list):
                    below.setdefault((f"{path}[*]", ""), {}).setdefault(at, []).extend(value)
        for step, children in below.items():
            self._walk(children, *step)

    def _stays(self, path: str, key: str, keys: Mapping[int, frozenset[str]]) -> bool:
        """But for the last shape, a map that only grows would have one more name at each run."""
        is_named = self._named is None or field_path(path, key) in self._named
        return is_named and all(key in own for own in keys.values())
