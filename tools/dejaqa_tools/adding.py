"""Adding one test to a suite: a request, or the refusal of one to another user.

Without `approved` each gives its question. With it, each acts only if the question is the same.
"""

from __future__ import annotations

import re

from dejaqa.api.redaction import Redactor
from dejaqa.compare.values import Json, brief, dump, parse
from dejaqa.context.calls import INHERITED, with_request
from dejaqa.context.targets import is_url
from dejaqa.errors import AmbiguousError, UsageError, did_you_mean
from dejaqa.findings import Verdict
from dejaqa.importers.documents import Table
from dejaqa.importers.slots import map_texts, unused_name
from dejaqa.importers.yaml_text import key_lines
from dejaqa.reports.wording import place
from dejaqa.suite.auth import NO_AUTH
from dejaqa.suite.model import Suite
from dejaqa.suite.request import READS, Repeat, Request, names_of, written_name
from dejaqa.suite.templates import literal
from dejaqa.wording import listing
from dejaqa_tools import additions
from dejaqa_tools.additions import Addition, draft_of, outcome_of, outcomes, where
from dejaqa_tools.context import ToolContext
from dejaqa_tools.evidence import Evidence, Proposal
from dejaqa_tools.facts import Claim, Fact

_STRANGERS = (NO_AUTH, "stranger", "a stranger", "anonymous", "guest", "nobody")


def _resolve(
    ctx: ToolContext, method: str, address: str, body: str | None, environment: str
) -> tuple[Suite, Request]:
    """The suite whose service it is, and the request as a call would send it."""
    suites = [suite for suite in ctx.suites().values() if suite and suite.path]
    if is_url(address):
        suites = [s for s in suites if f"{address}/".startswith(f"{ctx.base_url(s, environment)}/")]
        if not suites:
            shown = Redactor().url(address)
            raise UsageError(f"That URL is outside the suite. Watch it with: dejaqa record {shown}")
    suite = suites[0] if is_url(address) else ctx.suite()
    base_url = ctx.base_url(suite, environment)
    request = with_request(suite, base_url, method, address, body)[1]
    url = f"{base_url}/{request.address.lstrip('/')}"
    if ctx.is_marked_unsafe(url, environment):
        raise UsageError(
            "The suite marks that endpoint `safe: false`, and a recording calls it several times. "
            "Add it to the suite yourself, and run `dejaqa record`."
        )
    return suite, request


def _entry(ctx: ToolContext, suite: Suite, request: Request, body: str | None) -> Table:
    """It keeps what it took from the suite's request for the same endpoint."""
    entry: Table = {"method": request.method, "path": request.path}
    entry |= request.model_dump(include={*INHERITED} - {"variables"}, exclude_defaults=True)
    headers = dict(request.headers)
    if body is not None and headers.get("Content-Type") == "application/json":
        del headers["Content-Type"]
    entry |= {"headers": headers, "variables": request.variables}
    entry = {key: value for key, value in entry.items() if value not in ({}, "GET")}
    sent: Json = None if body is None else parse(body)
    redactor = Redactor(ctx.secrets(), suite.not_secret)
    if "<redacted" in redactor.url(request.address) + dump(redactor.value(sent)):
        raise UsageError(
            f"That request holds a secret. Add it to {suite.path} yourself, with {{{{env.NAME}}}}."
        )
    return entry | ({} if body is None else {"json": map_texts(sent, literal)})


def _name(ctx: ToolContext, suite: Suite, request: Request, status: int | None) -> str:
    taken = {*ctx.catalog().requests, *(step.name for step in suite.steps)}
    name = re.sub(r"\W+", "_", request.address).strip("_")[:60] or "root"
    if request.method not in READS or name in taken:
        name = f"{request.method.lower()}_{name}"
    return unused_name(f"{name}_{status}" if status and status >= 300 else name, taken)


def _twin(suite: Suite, request: Request, entry: Table, status: int | None) -> Request | None:
    for other in (r for r in suite.requests if not (isinstance(r, Repeat) or r.skip)):
        is_same = (other.method, other.path, other.query) == (request.method, request.path, {})
        has_body = "json" not in entry or (other.has_json and other.json_body == entry["json"])
        if is_same and has_body and status in (None, *other.expect.status):
            return other
    return None


def add(
    ctx: ToolContext,
    environment: str,
    address: str,
    method: str,
    body: str | None,
    status: int | None,
    approved: str | None = None,
) -> Evidence | Proposal:
    if status is not None and not 100 <= status <= 599:
        raise UsageError(f"{status} is no HTTP status. Give one from 100 to 599.")
    suite, request = _resolve(ctx, method, address, body, environment)
    workspace, old = ctx.caller(suite, environment), draft_of(suite)
    entry, call = _entry(ctx, suite, request, body), f"{request.method} {request.address}"
    if twin := _twin(suite, request, entry, status):
        if workspace.history.baselines(suite.name, [twin.name]):
            line = (
                f"{twin.name} ({call}) is watched already{place(environment)}. "
                "Its baseline is unchanged."
            )
            fact = Fact(
                text=line,
                claims={Claim.COVERED: True},
                environment=environment,
                requests=[twin.name],
                values=[call],
            )
            return Evidence.of([line], facts=[fact], requests=[twin.name], environment=environment)
        name, addition = twin.name, Addition(ctx, environment, old, old, [twin.name], [])
        lead = f"Record {name} ({call})"
    else:
        name = _name(ctx, suite, request, status)
        entry = {"name": name, **entry, **({"expect": {"status": status}} if status else {})}
        new = additions.with_entries(old, [entry])
        names, yaml = additions.new_names(old, new), additions.yaml_of([entry])
        addition = Addition(ctx, environment, old, new, names, yaml)
        lead = f"Add {call} to {old.path.name}, and record it"
    lead += f"{where(ctx, suite, environment)} from up to {additions.SAMPLING.samples + 1} calls?"
    asked = addition.question(lead + " Each may change data." * (twin or request).is_write)
    pin = {"address": address, "method": method, "body": body, "status": status}
    if waiting := additions.proposal(asked, approved, environment=environment, **pin):
        return waiting
    first = None if twin else workspace.fetch(addition.suite, name).status
    if first and first != status and (first == 404 or (first >= 400 and not status)):
        raise UsageError(
            f"{brief(call, 200)} answers {first}, so it was not added. Check it, or if that is "
            f"right, ask for a test that expects {first}."
        )
    with addition.tried() as report:
        (own,) = (result for result in report.results if result.name == name)
        # A write that works only once would fail in every later run.
        if not own.is_judged or (status and first == status and not own.recorded):
            once = f"answered {first} at first, but then " if first else ""
            raise UsageError(
                f"{name} {once}{outcome_of(own)}. {old.path.name} is as it was."
                + " What the calls changed in the service stays." * request.is_write
            )
    done = f"Ran {name}" if twin else f'Added {brief(call, 100)} to {old.path.name} as "{name}"'
    lines = [f"{done}. Every check{place(environment)} includes it.", *outcomes(report.results)]
    return addition.evidence(lines, report, [])


def _profile(suite: Suite, request: Request, user: str | None, environment: str) -> str:
    stated = suite.environments.get(environment)
    auth = request.auth or (stated and stated.auth) or suite.auth
    others = [name for name in suite.auth_profiles if name != (auth and auth.use)]
    if named := [name for name in suite.auth_profiles if name.lower() == (user or "").lower()]:
        if named[0] not in others:
            raise UsageError(f"{request.name} is sent as {named[0]}. Name another user.")
        return named[0]
    if user and user.lower() in _STRANGERS:
        if auth and auth.use == NO_AUTH:
            raise UsageError(f"{request.name} is sent as a stranger, so it is open to all.")
        return NO_AUTH
    if not others:
        raise UsageError(
            "The suite has no second user. Add one, as in `auth_profiles: {bob: {bearer: "
            '"{{env.BOB_TOKEN}}"}}`, and ask again. A test with a stranger needs none.'
        )
    if user:
        choices = did_you_mean(user, others) or f" Name {listing(others, 8)}, or a stranger."
        raise UsageError(f'The suite has no user "{brief(user)}".{choices}')
    if others[1:]:
        raise AmbiguousError(f"As which user: {listing(others, 8)}, or a stranger?")
    return others[0]


def _owned(ctx: ToolContext, request: str, environment: str) -> tuple[Suite, list[Request]]:
    """The rows of one entry. A refusal proves nothing unless the owner gets in."""
    subject = ctx.find(ctx.catalog().groups.get(request, [request])[0], environment)
    suite = ctx.suite(subject.suite)
    written = {written_name(r) for r in suite.requests if subject.name in names_of(r)}
    rows = [r for r in suite.requests if written_name(r) in written and not isinstance(r, Repeat)]
    if not rows or rows[0].skip or rows[0].is_login:
        raise UsageError(f"{subject.name} is no request that can be sent as another user.")
    latest = [s.result for s in ctx.current(environment) if s.run.suite == suite.name]
    own = [result for result in latest if result.name in {row.name for row in rows}]
    if not any((result.status or 400) < 400 and not result.is_uncovered for result in own):
        raise UsageError(
            f"{subject.name} did not succeed for its own user in the last run{place(environment)}, "
            "so a refusal would prove nothing. Check it first."
        )
    return suite, rows


def deny(
    ctx: ToolContext, environment: str, request: str, user: str | None, approved: str | None = None
) -> Evidence | Proposal:
    suite, (owned, *_) = _owned(ctx, request, environment)
    profile, name = _profile(suite, owned, user, environment), written_name(owned)
    who = "a stranger" if profile == NO_AUTH else profile
    if profile in owned.denied_to:
        raise UsageError(f"The suite tests already that {name} is refused to {who}.")
    old = draft_of(suite)
    new = old.with_rule(owned.name, "denied_to", profile)
    repeats = [r for r in new.suite.requests if isinstance(r, Repeat) and r.written == name]
    names = [r.name for r in repeats if r.auth and r.auth.use == profile]
    yaml = [*additions.yaml_of([{"name": name}]), *key_lines("denied_to", [profile], 2)]
    addition = Addition(ctx, environment, old, new, names, yaml)
    asked = addition.question(
        f"Add a test to {old.path.name} that {name} is refused to {who}, and run it"
        f"{where(ctx, suite, environment)}?"
        + f" That holds for all {len(names)} rows of its table." * (len(names) > 1)
        + f" If the service lets {who} in, that changes data." * owned.is_write
    )
    if waiting := additions.proposal(
        asked, approved, environment=environment, request=request, user=profile
    ):
        return waiting
    with addition.tried() as report:
        if not any(result.is_judged for result in report.results):
            raise UsageError(f"{outcomes(report.results)[0]} {old.path.name} is as it was.")
    lines = [f"Added a test to {old.path.name} that {name} is refused to {who}."]
    lines += outcomes(report.results)
    if any(r.verdict is Verdict.REGRESSED and (r.status or 0) < 400 for r in report.results):
        lines.append(
            f"The service lets {who} in, and that was not recorded. If each user only gets their "
            "own data there, change `denied_to` to `also_as`."
        )
    elif profile != NO_AUTH and all(result.status == 401 for result in report.results):
        lines.append(f"A stranger would get a 401 too, so check the credential of {who}.")
    fact = Fact(
        text=lines[0],
        claims={Claim.DONE: True, Claim.ADDED: True},
        environment=environment,
        requests=[name],
        people=[who],
        values=[old.path.name],
    )
    return addition.evidence(lines, report, [fact])
