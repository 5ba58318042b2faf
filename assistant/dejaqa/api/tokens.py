"""Getting a bearer token from an OAuth2 server or from a command."""

from __future__ import annotations

import asyncio
import math
import shlex
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from urllib.parse import quote

from dejaqa.api.bodies import url_encoded, utf8
from dejaqa.api.client import Client, Outgoing
from dejaqa.api.routes import Route
from dejaqa.api.secrets import basic_credential
from dejaqa.compare.response import Response
from dejaqa.compare.values import as_text, brief
from dejaqa.errors import CallError
from dejaqa.suite.auth import OAuth2

_TIMEOUT = 60


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    good_until: float = math.inf
    refresh_token: str | None = field(default=None, repr=False)


async def request_token(grant: OAuth2, route: Route, newest: str | None = None) -> Token:
    """Servers differ on where they want the client's secret, so both places are tried.

    The grant's own refresh token is tried after the `newest`, which a reset server has forgotten.
    """
    tokens = dict.fromkeys([newest or grant.refresh_token, grant.refresh_token])
    places = [grant.client_auth] if grant.client_auth else ["basic", "body"]
    async with aclosing(Client(max_body_mb=1)) as client:
        for token, place in product(tokens, places if grant.client_secret else ["body"]):
            asking = _token_request(grant.model_copy(update={"refresh_token": token}), place)
            try:
                response = await client.send(replace(asking, route=route), False)
            except CallError as error:
                raise CallError(f"no OAuth2 token: {error}") from None
            if response.status not in (400, 401, 403, 422):
                break
    return _read_token(response)


def _token_request(grant: OAuth2, place: str) -> Outgoing:
    fields = {
        "grant_type": "refresh_token" if grant.refresh_token else "client_credentials",
        "refresh_token": grant.refresh_token,
        "scope": " ".join(grant.scope),
        "audience": grant.audience,
    }
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if place == "body":
        fields |= {"client_id": grant.client_id, "client_secret": grant.client_secret}
    else:
        pair = (quote(utf8(text or ""), safe="") for text in (grant.client_id, grant.client_secret))
        headers["Authorization"] = f"Basic {basic_credential(*pair)}"
    form = url_encoded([(name, value) for name, value in fields.items() if value])
    return Outgoing("POST", grant.token_url, headers, utf8(form), _TIMEOUT)


def _read_token(response: Response) -> Token:
    body = response.body.value if isinstance(response.body.value, dict) else {}
    value, renewal = body.get("access_token"), body.get("refresh_token")
    if response.status >= 300 or not (value and isinstance(value, str)):
        said = ": ".join(
            as_text(body[key]) for key in ("error", "error_description") if key in body
        )
        raise CallError(
            f"no OAuth2 token: the token URL answered {response.status} "
            f"({' '.join(said.split())[:1000] or 'with no access_token'}). Check the auth profile."
        )
    lifetime = as_text(body.get("expires_in"))
    seconds = float(lifetime) if lifetime.replace(".", "", 1).isdecimal() else math.inf
    good_until = time.monotonic() + seconds - min(seconds / 5, 30)
    return Token(value, good_until, renewal if isinstance(renewal, str) else None)


def command_words(command: str | list[str], what: str = "the token command") -> list[str]:
    """Split before any slot is filled, and run with no shell, so that a value stays one word."""
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise CallError(f"{what} cannot be read ({error}). Correct its quotes.") from None
    if not words or (isinstance(command, str) and {"|", "&&", "||"} & {*words}):
        raise CallError(f'{what} is empty or needs a shell. For a pipe, write [sh, -c, "a | b"].')
    return words


async def run_token_command(words: list[str], folder: Path) -> Token:
    """Its output may hold a secret in any form, so an error never quotes it."""
    what, pipe = f"the token command {brief(words[0])}", asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *words, cwd=folder, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except (OSError, ValueError):
        raise CallError(f"{what} cannot be started. Install it, or correct `command`.") from None
    try:
        printed, _ = await asyncio.wait_for(process.communicate(), _TIMEOUT)
    except TimeoutError:
        raise CallError(f"{what} took over {_TIMEOUT} s. Run it yourself to see why.") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        raise CallError(f"{what} exited with {process.returncode}. Run it yourself to see why.")
    token = printed.decode("utf-8-sig", errors="replace").strip().removeprefix("Bearer ")
    if len(token.split()) != 1:
        raise CallError(f"{what} must print the token and nothing else. Correct it.")
    return Token(token)
