"""Who gets in: a refusal that has ended, and a list that has begun to show another's rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from dejaqa.api.sender import Outcome
from dejaqa.compare.baseline import Variant
from dejaqa.compare.judge import describe_status
from dejaqa.compare.ownership import Overlap, overlaps
from dejaqa.compare.refusals import DENIED, NOT_FOUND, is_allowed, leads_to_login
from dejaqa.compare.response import Response
from dejaqa.findings import Finding, Kind
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Repeat, Request
from dejaqa.wording import count


def with_access(
    found: list[Finding],
    suite: Suite,
    request: Request | None,
    variants: Sequence[Variant],
    response: Response,
) -> list[Finding]:
    """Where a caller who was refused gets in, that takes the place of the change of status."""
    if not (found and is_allowed(response)):
        return found
    is_other = bool(request and request.auth and request.auth != suite.auth)
    # For the usual user, a 404 means that there was no such thing.
    refusals = (*DENIED, NOT_FOUND) if is_other else DENIED
    olds = [variant.latest for variant in variants]
    if request and is_other and olds and all(has_graphql_errors(request, old) for old in olds):
        if has_graphql_errors(request, response):
            return found
        message = f"{caller_of(request)} was refused with errors, and now gets none"
        return [Finding(Kind.ACCESS, None, None, None, message), *found]
    if olds and all(
        old.status in refusals or ((is_other or not suite.auth) and leads_to_login(old))
        for old in olds
    ):
        was = olds[-1].status
    elif request and request.expect.status and {*request.expect.status} <= {*refusals}:
        was = request.expect.status[0]
    else:
        return found
    how = "sent to the login" if was < 400 else f"refused with {describe_status(was)}"
    message = f"{caller_of(request)} was {how}, and now gets {describe_status(response.status)}"
    finding = Finding(Kind.ACCESS, None, str(was), str(response.status), message)
    return [finding, *(other for other in found if other.kind is not Kind.STATUS)]


def has_graphql_errors(request: Request, response: Response) -> bool:
    """That is how GraphQL refuses, under a 200."""
    body = response.body.value if request.is_graphql and response.status == 200 else None
    return isinstance(body, dict) and bool(body.get("errors"))


def is_uncovered(request: Request, response: Response) -> bool:
    """It was meant to succeed, and never reached what it was written to check."""
    if isinstance(request, Repeat) or response.status in request.expect.status:
        return False
    return response.status == NOT_FOUND or leads_to_login(response)


def caller_of(request: Request | None) -> str:
    name = request.auth.use if request and request.auth else None
    return "a stranger" if name == NO_AUTH else name or "the caller"


def answers(repeat: Repeat, outcomes: Mapping[str, Outcome]) -> tuple[Response, Response] | None:
    """The owner's response and the repeat's in one pass, where both were let in."""
    owners, own = (outcomes.get(n, Outcome()).response for n in (repeat.original, repeat.name))
    return (owners, own) if owners and own and is_allowed(owners) and is_allowed(own) else None


def _overlaps(pair: tuple[Response, Response]) -> dict[str, Overlap]:
    found = overlaps(pair[0].body.value, pair[1].body.value)
    for response in pair:
        response.forget_body()
    return found


def private_lists(request: Request, passes: Iterable[Mapping[str, Outcome]]) -> dict[str, Overlap]:
    """The lists in which, in every pass, one of the two users had rows that the other had not.

    Only counts are kept, since the ids may be others in the next run.
    """
    if not isinstance(request, Repeat) or not request.is_safe:
        return {}
    seen = [_overlaps(pair) if (pair := answers(request, one)) else {} for one in passes]
    found = {}
    for path, first in seen[0].items() if seen else ():
        each = [one.get(path, Overlap()) for one in seen]
        least = Overlap(first.shared, min(o.owners for o in each), min(o.others for o in each))
        if (least.owners or least.others) and all(o.shared == first.shared for o in each):
            found[path] = least
    return found


def private_in(variants: Iterable[Variant]) -> dict[str, Overlap]:
    return {path: rows for variant in variants for path, rows in variant.carried.private.items()}


def leaked_rows(
    repeat: Repeat, private: Mapping[str, Overlap], outcomes: Mapping[str, Outcome]
) -> list[Finding]:
    """A row that is new to both is nobody's. One that only one of them had is theirs."""
    firsts = {n: o.first or o for n in (repeat.original, repeat.name) if (o := outcomes.get(n))}
    pairs = [answers(repeat, look) for look in (outcomes, firsts)]
    who, found = caller_of(repeat), dict[str, Finding]()
    for pair in filter(None, pairs[:1] if pairs[0] == pairs[1] else pairs):
        for path, now in _overlaps(pair).items():
            old = private.get(path)
            if old is None or now.shared <= old.shared:
                continue
            ways = [f"{who} sees the owner's"] * (now.owners < old.owners)
            ways += [f"the owner sees those of {who}"] * (now.others < old.others)
            if ways:
                message = (
                    f"each saw their own rows, and now {', or '.join(ways)}: "
                    f'{count(now.shared, "row")} in common with "{repeat.original}", '
                    f"where there were {old.shared}"
                )
                found[path] = Finding(Kind.ACCESS, path, str(old.shared), str(now.shared), message)
    return list(found.values())
