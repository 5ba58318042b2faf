"""Getting a bearer token from an OAuth2 server or from a command."""

from __future__ import annotations

import asyncio
import math
import os
import re
import shlex
import shutil
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass, field, replace
from itertools import count, product
from pathlib import Path
from urllib.parse import quote

from dejaqa.api.bodies import url_encoded, utf8
from dejaqa.api.client import Client, Outgoing
from dejaqa.api.pacing import GATEWAY_ERRORS, wait_before_retry
from dejaqa.api.routes import Route
from dejaqa.api.secrets import basic_credential
from dejaqa.compare.response import Response
from dejaqa.compare.values import Json, as_text, brief
from dejaqa.errors import CallError, NoResponseError
from dejaqa.suite.auth import OAuth2

_TIMEOUT = 60
_RETRIES = 2
# A drive, a share, or the folder at hand.
_WINDOWS = r"(?:[A-Za-z]:|\.{1,2})\\|\\\\\w"
_BACKSLASHES = re.compile(
    rf"""'[^']*'
    | "(?P<quoted>(?:{_WINDOWS})[^"]*)"
    | "(?:\\.|[^"\\])*"
    | (?<![^\s=])(?P<bare>(?:{_WINDOWS})[^\s"]*)
    | (?P<step>\\)(?=[\w.{{])
    | \\.""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Token:
    value: str = field(repr=False)
    good_until: float = math.inf
    refresh_token: str | None = field(default=None, repr=False)


class TokenOutage(CallError):
    """The token URL failed as a network does, so a later request may ask again."""


async def request_token(grant: OAuth2, route: Route, newest: str | None = None) -> Token:
    """Servers differ on where they want the client's secret, so both places are tried.

    The grant's own refresh token is tried after the `newest`, which a reset server has forgotten.
    """
    tokens = dict.fromkeys([newest or grant.refresh_token, grant.refresh_token])
    places = [grant.client_auth] if grant.client_auth else ["basic", "body"]
    refusals = []
    async with aclosing(Client(max_body_mb=1)) as client:
        for token, place in product(tokens, places if grant.client_secret else ["body"]):
            asking = _token_request(grant.model_copy(update={"refresh_token": token}), place)
            response = await _answer(client, replace(asking, route=route), token is not None)
            if response.status < 300:
                return _read_token(response)
            refusals.append(response)
            # A second wrong password brings the account closer to being locked.
            is_wrong = grant.password and _fields_of(response).get("error") == "invalid_grant"
            if is_wrong or response.status not in (400, 401, 403, 422):
                break
    # The place that the server does not read only makes it say that the client is unknown.
    telling = [r for r in refusals if _fields_of(r).get("error") != "invalid_client"]
    raise _refusal(*telling or refusals)


async def _answer(client: Client, asking: Outgoing, is_spent: bool) -> Response:
    """A refresh token `is_spent` by a request whose answer was lost, so that is not repeated."""
    for done in count():
        started, response = time.monotonic(), None
        try:
            response = await client.send(asking, False)
        except NoResponseError as error:
            failure = f"no OAuth2 token: {error}"
            if is_spent:
                raise CallError(failure) from None
        except CallError as error:
            raise CallError(f"no OAuth2 token: {error}") from None
        if response and response.status not in (429, 500, *GATEWAY_ERRORS):
            return response
        wait = wait_before_retry(response and replace(response, status=503), done, _RETRIES)
        if wait is None or time.monotonic() + wait > started + _TIMEOUT:
            break
        await asyncio.sleep(wait)
    raise TokenOutage(str(_refusal(response, remedy="Check that server")) if response else failure)


def _token_request(grant: OAuth2, place: str) -> Outgoing:
    fields, client = grant.fields(), (grant.client_id or "", grant.client_secret or "")
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if place == "body":
        fields += [
            pair for pair in zip(("client_id", "client_secret"), client, strict=True) if pair[1]
        ]
    else:
        pair = (quote(utf8(text), safe="") for text in client)
        headers["Authorization"] = f"Basic {basic_credential(*pair)}"
    return Outgoing("POST", grant.token_url, headers, utf8(url_encoded(fields)), _TIMEOUT)


def _fields_of(response: Response) -> dict[str, Json]:
    return response.body.value if isinstance(response.body.value, dict) else {}


def _refusal(*responses: Response, remedy: str = "Check the auth profile") -> CallError:
    def told(response: Response) -> str:
        body = _fields_of(response)
        said = ": ".join(
            as_text(body[key]) for key in ("error", "error_description") if key in body
        )
        return f"{response.status} ({' '.join(said.split())[:1000] or 'with no access_token'})"

    answers = ", then ".join(dict.fromkeys(map(told, responses)))
    return CallError(f"no OAuth2 token: the token URL answered {answers}. {remedy}.")


def _read_token(response: Response) -> Token:
    body = _fields_of(response)
    value, renewal = body.get("access_token"), body.get("refresh_token")
    if not (value and isinstance(value, str)):
        raise _refusal(response)
    lifetime = as_text(body.get("expires_in"))
    seconds = float(lifetime) if lifetime.replace(".", "", 1).isdecimal() else math.inf
    good_until = time.monotonic() + seconds - min(seconds / 5, 30)
    return Token(value, good_until, renewal if isinstance(renewal, str) else None)


def _split(command: str) -> list[str]:
    """As a POSIX shell does, but a backslash in a Windows path, or before a name, is kept."""

    def keep(found: re.Match[str]) -> str:
        return shlex.quote(found[found.lastgroup]) if found.lastgroup else found[0]

    return shlex.split(_BACKSLASHES.sub(keep, command))


def program_of(word: str, folder: Path) -> str:
    """Windows would look in this process's folder, and would not find a `.cmd` by its name."""
    if os.name != "nt":
        return word
    return shutil.which(word if Path(word).name == word else str(folder.absolute() / word)) or word


def command_words(command: str | list[str], what: str = "the token command") -> list[str]:
    """Split before any slot is filled, and run with no shell, so that a value stays one word."""
    try:
        words = _split(command) if isinstance(command, str) else command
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
            program_of(words[0], folder),
            *words[1:],
            cwd=folder,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=pipe,
            stderr=pipe,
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
